// For each attempt, what the agent said beside what the runner found.
import type { ComponentChildren, VNode } from "preact";
import type { Evidence } from "../../contracts/evidence.ts";
import { type Attempt, objections, wasTested } from "../../session/retell.ts";
import { count, ends } from "../../system/text.ts";
import type { Dossier } from "../dossier.ts";
import { Badge, Facts, listOf, Reasons, Table } from "./frame.tsx";

export function claimsOf({ attempts, view }: Dossier): ComponentChildren {
  if (attempts.length === 0) return undefined;
  const rows = attempts.map((attempt) => [
    <>
      Attempt {attempt.number} <span class="aside under">{attempt.tool}</span>
    </>,
    <Claim {...attempt} />,
    <Measured {...attempt} />,
  ]);
  const { report } = attempts.at(-1)?.report ?? {};
  return (
    <>
      <div class="halves">
        <Table head={["", "The agent claimed", "The runner measured"]} rows={rows} />
      </div>
      <Facts
        look="pairs"
        of={{
          "What it did": view.what_was_done !== view.summary && view.what_was_done && (
            <span class="said">{view.what_was_done}</span>
          ),
          "Its decisions": listOf(report?.key_decisions?.slice(0, 50).map((text) => ends(text, 2000))),
          "Its risks": listOf(view.risks),
          Artifacts: listOf(view.artifacts.map((file) => <code>{file}</code>)),
        }}
      />
    </>
  );
}

function Claim({ report: claim, endedAt, ruling }: Attempt): VNode {
  if (!claim) return <Badge>{endedAt || ruling ? "no valid report" : "working"}</Badge>;
  const { files_changed: files, tests_passing: passing, tests_added: tests } = claim.report ?? {};
  const figures = [
    files !== undefined && `${count(files, "file")} changed`,
    passing !== undefined && (passing ? "tests pass" : "tests fail"),
    tests !== undefined && `${count(tests, "test")} added`,
  ];
  return (
    <>
      <Badge>{claim.result.status}</Badge> <span class="aside">{figures.filter(Boolean).join(" · ")}</span>
      <p class="said">{ends(claim.result.summary, 2000)}</p>
    </>
  );
}

function Measured(attempt: Attempt): VNode {
  const { change, evidence, reviews } = attempt;
  const figures = [
    change &&
      (change.files.length > 0
        ? `${count(change.files.length, "file")}, +${change.added} −${change.removed}`
        : "no change"),
    ...(evidence ? tallies(evidence) : []),
  ];
  return (
    <>
      {verdictOn(attempt)} <span class="aside">{figures.filter(Boolean).join(" · ")}</span>
      <Reasons of={objections(attempt)} bytes={600} />
      {reviews
        .filter(({ verdict }) => verdict === "CLEAN")
        .map(({ tool }) => (
          <p>
            <code class="aside">review</code> CLEAN by {tool}
          </p>
        ))}
    </>
  );
}

function verdictOn(attempt: Attempt): VNode {
  if (!wasTested(attempt)) return <Badge>not checked</Badge>;
  if (objections(attempt).length > 0) return <Badge tone="bad">overruled</Badge>;
  return attempt.ruling?.decision === "approve" ? (
    <Badge tone="good">upheld</Badge>
  ) : (
    <Badge tone="warn">unconfirmed</Badge>
  );
}

function tallies({ checks, hooks }: Evidence): string[] {
  const passed = checks.filter((check) => check.passed).length;
  return [
    checks.length > 0 ? `${passed} of ${count(checks.length, "check")} passed` : "no check ran",
    hooks === "passed" ? "hooks passed" : "",
  ];
}
