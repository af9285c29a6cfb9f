import type { Config } from "../contracts/config.ts";
import type { Evidence } from "../contracts/evidence.ts";
import { SOURCE_FILE } from "../contracts/paths.ts";
import { count, oneLine, some } from "../system/text.ts";

export interface ReviewCase {
  evidence: Evidence;
  asked: boolean;
  settings: Config["review"];
  /** Whether the report has `risks_identified`, be it empty. */
  risksStated: boolean;
  /** For work that had no objective, any passing command is proof: whether one passed. */
  commandPassed?: boolean;
  /** What only a reviewer can judge. */
  criteria: string[];
  /** Whether the task is read-only, or DONE WHEN names an artifact. */
  mayLeaveNoChange: boolean;
  /** Whether the last review had blocking findings. */
  blockedBefore: boolean;
  /** Whether a follow-up asked for more, and left approved work as it was. */
  followUpIgnored: boolean;
  /** Files with uncommitted work of the caller that the change deletes. */
  deletesUncommitted: string[];
  /** Files that the author left behind, and that the change names. */
  leftovers?: string[];
}

/** Why a second agent has to judge the work. Empty if none has to. */
export function reviewTriggers(given: ReviewCase): string[] {
  const { evidence, asked, settings, risksStated, criteria, mayLeaveNoChange, deletesUncommitted } = given;
  const { leftovers = [] } = given;
  const { files, added, removed, binary } = evidence.work.change;
  const changed = files.length > 0;
  const large = files.length > settings.small.files || added + removed > settings.small.lines;
  // Git takes a file for binary if it holds a NUL or is marked so, and a change of any size would then pass for small.
  const uncounted = binary.filter((file) => SOURCE_FILE.test(file));
  const unproven =
    given.commandPassed === undefined ? "no check that fails without it passes with it" : "no command checked it";
  const proven =
    given.commandPassed ?? evidence.checks.some(({ passed, passedOnBase }) => passed && passedOnBase === false);
  const named = (paths: string[]): string => some(paths.map(oneLine), 5);
  const triggers: [holds: boolean, why: string][] = [
    [asked || settings.when === "always", "it was asked for"],
    [given.blockedBefore, "the last review had blocking findings"],
    [evidence.checkFiles.length > 0, `the checks themselves were touched (${named(evidence.checkFiles)})`],
    [evidence.sensitive.length > 0, `a sensitive path changed (${named(evidence.sensitive)})`],
    [changed && !proven, `nothing proves the change, as ${unproven}`],
    [!changed && !mayLeaveNoChange, "the task left no change"],
    [
      criteria.length > 0,
      `${criteria.length === 1 ? "a criterion needs" : `${criteria.length} criteria need`} judging`,
    ],
    [large, `the change is not small (${count(files.length, "file")}, ${count(added + removed, "line")})`],
    [uncounted.length > 0, `the lines of a source file cannot be counted (${named(uncounted)})`],
    [evidence.outwardLinks.length > 0, `a link leads out of the repository (${named(evidence.outwardLinks)})`],
    [
      leftovers.length > 0,
      `the change names a file that its author made outside it, and that no other checkout will have (${named(leftovers)})`,
    ],
    [
      deletesUncommitted.length > 0,
      `it deletes work that the manager has not committed (${named(deletesUncommitted)})`,
    ],
    [given.followUpIgnored && settings.tool !== "none", "the follow-up changed nothing"],
    [!risksStated, "the report leaves out risks_identified"],
  ];
  return triggers.filter(([holds]) => holds).map(([, why]) => why);
}
