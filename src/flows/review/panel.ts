// Gets the verdicts that a review asks for, and pays only for those that are not kept.
import { fillSeats } from "../../agents/panel.ts";
import type { Tool } from "../../agents/tools.ts";
import type { Ruling } from "../../contracts/decision.ts";
import { findingInFull, type Review } from "../../contracts/review.ts";
import { type Quorum, ruleOnFresh, ruleOnVerdicts } from "../../decision/verdicts.ts";
import { keepAs, keptSession } from "../../session/kept.ts";
import { authorDir } from "../../session/paths.ts";
import type { Session } from "../../session/session.ts";
import type { Turn } from "../../session/turn.ts";
import { digest } from "../../system/digest.ts";
import { writeWhole } from "../../system/files.ts";
import { withLock } from "../../system/lock.ts";
import { count, oneLine, printable } from "../../system/text.ts";
import { sideBySide } from "./consultant.ts";
import type { Matter } from "./material.ts";
import { askReviewer } from "./review.ts";

export interface Panel {
  /** What a verdict is kept for. */
  key: unknown;
  matter: Matter;
  tools: Tool[];
  /** The tool that was asked for by name, for which no other's verdict can stand in. */
  insistsOn?: string;
  quorum: Quorum;
  fresh: boolean;
}

/** How many reviewers have yet to be asked. */
export function vacancies({ quorum, fresh, insistsOn }: Panel, kept: readonly Review[]): number {
  const usable = fresh ? [] : kept.filter(({ tool }) => tool === (insistsOn ?? tool));
  return Math.max(0, quorum.reviewers - usable.length);
}

export function convene(turn: Turn, panel: Panel): Promise<Ruling> {
  const { site, record } = turn;
  const { key, matter, tools, quorum, fresh } = panel;
  // Another request about the same files, say for more reviewers, waits here and then builds on these verdicts.
  return withLock([`verdict-${digest(key)}`], site.signal, async () => {
    const earlier = keptSession(key);
    const kept = earlier?.reviews ?? [];
    if (earlier) inheritVerdicts(turn, earlier);
    // Before any reviewer is asked, so that a verdict also outlasts a kill or a crash.
    keepAs(key, site.session);

    const seats = fillSeats(tools, vacancies(panel, kept), fresh ? [] : kept.map(({ family }) => family));
    const heard = await sideBySide(seats.map((seat) => askReviewer(turn, seat, matter))).finally(() => writeUp(turn));
    const given = heard.filter((each) => "verdict" in each);
    const silent = heard.filter((each) => "problem" in each);
    const problem = [...new Set(silent.map((each) => each.stopped?.message ?? each.problem))].join(" ");
    const ruling = fresh
      ? ruleOnFresh(kept, given, quorum, problem)
      : ruleOnVerdicts([...kept, ...given], { ...quorum, reviewers: kept.length + seats.length }, problem);
    if (ruling.reasons[0]?.code !== "review_unavailable") {
      if (problem) record.append({ type: "noted", note: problem });
      return ruling;
    }
    const stopped = silent.find((each) => each.stopped)?.stopped;
    return stopped ? { ...ruling, reasons: ruling.reasons.with(0, stopped) } : ruling;
  });
}

export function inheritVerdicts({ record }: Turn, { id, reviews }: Session): void {
  if (reviews.length === 0) return;
  for (const review of reviews) record.append({ type: "reviewed", review });
  record.append({ type: "noted", note: `Kept from session ${id}: ${count(reviews.length, "verdict")}.` });
}

/** The brief has room for the first findings only. */
function writeUp({ record }: Turn): void {
  const { id, title, reviews } = record.session;
  if (reviews.length === 0) return;
  const sections = reviews.map(({ tool, verdict, summary = "", findings }) => [
    `## ${oneLine(tool)}: ${verdict}`,
    oneLine(summary),
    findings.map((finding) => `- ${findingInFull(finding)}`).join("\n"),
  ]);
  const file = authorDir(id, "artifacts", "review.md");
  writeWhole(file, printable(`${[`# ${title}`, ...sections.flat()].filter(Boolean).join("\n\n")}\n`));
  record.append({ type: "written_up", file });
}
