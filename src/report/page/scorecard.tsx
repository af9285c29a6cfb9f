import type { ComponentChildren, VNode } from "preact";
import { dollars } from "../../system/figures.ts";
import { count, some } from "../../system/text.ts";
import type { Score } from "../scorecard.ts";
import type { Tone } from "../timeline.ts";
import { documentOf, duration, Facts, Table } from "./frame.tsx";

const MEANINGS = {
  Sessions: "Finished sessions whose last attempt this tool and model made.",
  Approved: "Those whose last attempt the runner approved. A manager's own decision counts for nothing here.",
  Overruled:
    "Attempts that reported success and then failed the scope, a hook, a check, a claim or a review, of all such reports that were measured.",
  "Attempts, time, cost":
    "The author's own, for each session, without checks, reviewers and children. A cost that no tool reported is never guessed.",
};

export function scorecardPage(scores: Score[], { projects, period }: { projects: string[]; period: string[] }): string {
  const total = (figure: "sessions" | "approved" | "claims" | "overruled" | "cost_usd"): number =>
    scores.reduce((sum, score) => sum + (score[figure] ?? 0), 0);
  const head = ["Tool and model", "Sessions", "Approved", "Overruled", "Attempts", "Time", "Cost"];
  return documentOf(
    "Scorecard",
    <>
      <header class="plain">
        <h1>Scorecard</h1>
        <p class="title">
          {scores.length === 0
            ? "No agent has finished a session yet."
            : `${total("approved")} of ${count(total("sessions"), "session")} approved. ${total("overruled")} of ${count(total("claims"), "claim")} of success overruled.`}
        </p>
        <Facts
          of={{
            [projects.length === 1 ? "Repository" : "Repositories"]: some(projects, 5),
            Started: period.join(" to "),
            "Authors' cost": scores.some(({ cost_usd }) => cost_usd !== null) && dollars(total("cost_usd")),
          }}
        />
      </header>
      <section>{scores.length > 0 && <Table head={head} rows={scores.map(cells)} />}</section>
      <section>
        <h2>What is counted</h2>
        <Facts look="pairs" of={MEANINGS} />
      </section>
    </>,
  );
}

function cells(score: Score): ComponentChildren[] {
  const { sessions, attempts, cost_usd: cost, costed_attempts: costed } = score;
  const figure = (total: number, format: (amount: number) => string, note = ""): VNode => (
    <>
      {sessions > 0 ? format(total / sessions) : "–"}
      <span class="aside under whole">{format(total).replace(/\.0$/, "")} in all</span>
      <span class="aside under">{note}</span>
    </>
  );
  const causes = Object.entries(score.overruled_by).sort(([, one], [, other]) => other - one);
  const others = { rejected: score.rejected, escalated: score.escalated };
  return [
    <>
      <span class="whole">{score.tool}</span> <span class="aside under">{score.model ?? "model not reported"}</span>
    </>,
    `${sessions}`,
    <Rate part={score.approved} whole={sessions} tone="good" notes={Object.entries(others)} />,
    <Rate part={score.overruled} whole={score.claims} tone="bad" notes={causes} />,
    figure(attempts, (amount) => amount.toFixed(1)),
    figure(score.seconds, duration),
    cost === null ? (
      <span class="aside">not reported</span>
    ) : (
      figure(cost, dollars, costed < attempts ? `known for ${costed} of ${attempts} attempts` : "")
    ),
  ];
}

function Rate({
  part,
  whole,
  tone,
  notes,
}: {
  part: number;
  whole: number;
  tone: Tone;
  notes: [string, number][];
}): VNode {
  if (whole === 0) return <>–</>;
  // One exception in a thousand is neither none nor all.
  const rounded = Math.round((100 * part) / whole);
  const percent = `${part > 0 && part < whole ? Math.min(99, Math.max(1, rounded)) : rounded}%`;
  return (
    <>
      <span class="whole">
        <b>{percent}</b>{" "}
        <span class="aside">
          {part} of {whole}
        </span>
      </span>
      <span class="track">{part > 0 && <span class={tone} style={{ width: percent }} />}</span>
      {notes
        .filter(([, amount]) => amount > 0)
        .map(([name, amount]) => (
          <span class="aside under whole">
            {amount} {name}
          </span>
        ))}
    </>
  );
}
