// The diff, with each finding under the line that it names.
import type { ComponentChildren, VNode } from "preact";
import type { SessionJson } from "../../contracts/session-json.ts";
import { count } from "../../system/text.ts";
import type { FileDiff } from "../diff.ts";
import type { Dossier } from "../dossier.ts";
import { Badge, Facts, Fold, listOf } from "./frame.tsx";

type Finding = SessionJson["reviews"][number]["findings"][number] & { tool: string };

/** Longer files, and those after the first few, start closed unless they have a finding. */
const OPEN = { files: 10, lines: 200 };

const MARKS = { add: "+", del: "−", normal: "", hunk: "" };

export function changeOf({ view, diff }: Dossier): ComponentChildren {
  const { reviews, review_triggers, changes } = view;
  if (changes.files.length === 0 && reviews.length === 0) return undefined;
  const findings = reviews.flatMap(({ tool, findings }) =>
    findings.map((finding) => ({ ...finding, tool, file: finding.file?.replace(/^\.\//, "") })),
  );
  const about = ({ path }: FileDiff): Finding[] => findings.filter(({ file }) => file === path);
  const first = diff.files.filter((file, index) => index < OPEN.files || about(file).length > 0);
  const rest = diff.files.filter((file) => !first.includes(file));
  const verdicts = reviews.map(({ verdict, tool, same_family, findings }) => (
    <>
      <Badge tone={verdict === "CLEAN" ? "good" : "bad"}>{verdict}</Badge> by {tool}
      {same_family !== null && `, of ${same_family ? "the author's" : "another"} model family`}
      {findings.length > 0 && `, with ${count(findings.length, "finding")}`}
    </>
  ));
  return (
    <>
      <Facts
        look="pairs"
        of={{
          Size: `${count(changes.files.length, "file")}, +${changes.added} −${changes.removed}`,
          Review: listOf(verdicts),
          "Why reviewed": reviews.length > 0 && review_triggers.join("; "),
        }}
      />
      {findings.filter(({ file }) => !diff.files.some(({ path }) => path === file)).map(Note)}
      {first.map((file) => (
        <File file={file} findings={about(file)} early />
      ))}
      {rest.length > 0 && (
        <Fold summary={count(rest.length, "more file")}>
          {rest.map((file) => (
            <File file={file} findings={[]} />
          ))}
        </Fold>
      )}
      {diff.note && <p class="aside">{diff.note}</p>}
    </>
  );
}

function File({ file, early, findings }: { file: FileDiff; early?: boolean; findings: Finding[] }): VNode {
  const { path, status, added, removed, lines, note } = file;
  const summary = (
    <>
      <code class="name">{path}</code>
      {findings.length > 0 && <Badge tone="warn">{count(findings.length, "finding")}</Badge>}
      <span class="aside">{[status, `+${added} −${removed}`].filter(Boolean).join(" · ")}</span>
    </>
  );
  const placed = ({ line }: Finding): boolean => line !== undefined && lines.some(({ after }) => after === line);
  return (
    <Fold summary={summary} open={findings.length > 0 || (early && lines.length <= OPEN.lines)}>
      {findings.filter((finding) => !placed(finding)).map(Note)}
      <div class="diff">
        {lines.map(({ kind, before, after, text }) => (
          <>
            <div class={kind}>
              <i>{before}</i>
              <i>{after}</i>
              <b>{MARKS[kind]}</b>
              <span>{text}</span>
            </div>
            {after !== undefined && findings.filter(({ line }) => line === after).map(Note)}
          </>
        ))}
      </div>
      {note && <p class="aside">{note}</p>}
    </Fold>
  );
}

function Note({ severity, tool, file, line, summary }: Finding): VNode {
  const tone = severity === "low" ? "warn" : "bad";
  return (
    <aside class={`finding ${tone}`}>
      <Badge tone={tone}>{severity}</Badge>{" "}
      <span class="aside">{[tool, [file, line].filter(Boolean).join(":")].filter(Boolean).join(" · ")}</span>
      <p class="said">{summary}</p>
    </aside>
  );
}
