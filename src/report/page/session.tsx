import type { ComponentChildren, VNode } from "preact";
import type { SessionJson } from "../../contracts/session-json.ts";
import { outcomeOf } from "../../decision/brief.ts";
import { dollars } from "../../system/figures.ts";
import { count, some } from "../../system/text.ts";
import type { Dossier, Text } from "../dossier.ts";
import { TONES } from "../timeline.ts";
import { changeOf } from "./change.tsx";
import { claimsOf } from "./claims.tsx";
import { debateOf } from "./debate.tsx";
import { Badge, documentOf, duration, Facts, Fold, listOf, Output, Reasons } from "./frame.tsx";
import { partsOf } from "./parts.tsx";
import { timelineOf } from "./timeline.tsx";

const HEADLINES = {
  approve: "Approved",
  reject: "Rejected",
  escalate: "Escalated",
  running: "Running",
  queued: "Queued",
};

export function sessionPage(dossier: Dossier): string {
  const { view } = dossier;
  const sections = Object.entries({
    "Claims and measurements": claimsOf(dossier),
    [view.kind === "batch" ? "Tasks" : "Children"]: partsOf(dossier.parts),
    Plan: dossier.plan && (
      <div class="card">
        <Output label="The plan" text={dossier.plan} />
      </div>
    ),
    Debate: debateOf(dossier.statements),
    Checks: checksOf(dossier),
    Change: changeOf(dossier),
    Timeline: timelineOf(dossier.timeline),
    "Packet and logs": textsOf(dossier),
  })
    .filter(([, content]) => content)
    .map(([name, content]) => ({ name, content, id: name.toLowerCase().replace(/ .*/, "") }));
  return documentOf(
    `${HEADLINES[standing(view)]}: ${view.title}`,
    <>
      <Decision {...dossier} />
      <nav aria-label="Sections">
        {sections.map(({ name, id }) => (
          <a href={`#${id}`}>{name}</a>
        ))}
      </nav>
      {sections.map(({ name, id, content }) => (
        <section id={id}>
          <h2>{name}</h2>
          {content}
        </section>
      ))}
    </>,
  );
}

function standing({ decision, state }: SessionJson): keyof typeof HEADLINES {
  return decision ?? (state === "queued" ? state : "running");
}

function Decision({ view, project, cost, timeline }: Dossier): VNode {
  const { reasons, questions, usage, pull_request: pull } = view;
  const tokens = (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0);
  return (
    <header class={TONES[standing(view)]}>
      <h1>
        {HEADLINES[standing(view)]}
        {view.decided_by === "manager" && " by the manager"} <small>{view.decision && outcomeOf(view)}</small>
      </h1>
      <p class="title">{view.title}</p>
      <Facts
        look="pairs"
        of={{
          Why: reasons.length > 0 && <Reasons of={reasons} bytes={4000} />,
          Questions: listOf(questions),
          "Pull request": pull?.url && `${pull.url} into ${pull.base}`,
          "Reviewed by": pull?.reviewed_by && [pull.reviewed_by, pull.fallback].filter(Boolean).join(": "),
          CI: pull?.ci,
          "Its author said": view.review?.claims?.summary,
          Checks:
            view.decision === "approve" &&
            view.changes.files.length > 0 &&
            isUnchecked(view) &&
            "No command checked this work.",
          Notes: listOf(view.notes),
          Next: !/^csa session list$|"<any further change>"$/.test(view.next) && <code>{view.next}</code>,
        }}
      />
      <Facts
        of={{
          [view.kind === "run" ? "Session" : `Session (${view.kind})`]: view.session,
          Repository: project,
          Role: view.role,
          // Reviewers and debaters are named with their verdicts.
          Tool: view.attempts > 0 && [view.tool, view.model].filter(Boolean).join(" · "),
          Attempts: view.attempts,
          Time: duration(timeline.seconds),
          Tokens: tokens > 0 && tokens.toLocaleString("en"),
          Cost: cost !== null && dollars(cost),
          Sandbox: view.confinement,
          Started: `${view.created_at.slice(0, 16).replace("T", " ")} UTC`,
        }}
      />
    </header>
  );
}

function isUnchecked({ kind, checks }: SessionJson): boolean {
  return (kind === "run" || kind === "check") && !checks.some((check) => check.kind === "command");
}

function checksOf({ checks, view }: Dossier): ComponentChildren {
  if (checks.length === 0 && view.kind !== "run" && view.kind !== "check") return undefined;
  const sources = { done_when: "DONE WHEN", gate: "gate", runner: "the runner's" };
  return (
    <>
      {isUnchecked(view) && <p class="aside">No command checked this work.</p>}
      {checks.map(({ text, source, passed, passedOnBase, failure = "", output }) => {
        const before = passedOnBase === undefined ? "" : ` · ${passedOnBase ? "passed" : "failed"} before the change`;
        const summary = (
          <>
            <Badge tone={passed ? "good" : "bad"}>{passed ? "passed" : "failed"}</Badge>
            <code class="name">{text}</code>
            <span class="aside">{sources[source] + before}</span>
          </>
        );
        // A failure goes on with an excerpt of the output.
        const shown = [output, failure && `It ${output ? failure.replace(/:\n[^]*/, ".") : failure}`].filter(Boolean);
        return (
          <Fold summary={summary} open={!passed || output.split("\n").length <= 10}>
            <Output label={`Output of ${text}`} text={shown.join("\n\n") || "There is no output."} />
          </Fold>
        );
      })}
      {view.original_checks && (
        <p class="aside">
          The change edits the checks' own files: {some(view.original_checks.files)}. With those as they were,{" "}
          {view.original_checks.failed.length > 0
            ? `these fail: ${some(view.original_checks.failed)}`
            : "the checks pass too"}
          .
        </p>
      )}
    </>
  );
}

function textsOf({ messages, logs, omittedLogs, view }: Dossier): VNode {
  const fold = ({ title, text }: Text): VNode => (
    <Fold
      summary={
        <>
          <span class="name capital">{title}</span>
          <code class="aside">{/^\$ (.{0,60})/.exec(text)?.[1]}</code>
        </>
      }
    >
      <Output label={title} text={text} />
    </Fold>
  );
  return (
    <>
      {[...messages, ...logs].filter(({ text }) => text).map(fold)}
      {omittedLogs > 0 && (
        <p class="aside">
          Cut: {count(omittedLogs, "earlier log")}. For all of them: <code>csa session logs {view.session}</code>
        </p>
      )}
    </>
  );
}
