// A board's trees as rows of cells, before any width is known.
import { describeTally, type Tally } from "../session/progress.ts";
import { clock, dollars } from "../system/figures.ts";
import type { Branch, Judge } from "./board.ts";
import type { Colour } from "./style.ts";

export interface Row {
  /** The tree's lines before the name, and before the lines that go with this row. */
  twig: string;
  stem: string;
  name: string;
  state: string;
  colour?: Colour;
  tool: string;
  time: string;
  quiet: string;
  cost: string;
  title: string;
  tasks?: Tally | null;
  /** What it is doing, or why it was not approved. */
  detail: string | null;
}

type Node = Omit<Row, "twig" | "stem"> & { under?: Node[] };

const COLOURS: Record<string, Colour> = {
  running: "cyan",
  queued: "dim",
  approve: "green",
  reject: "red",
  escalate: "yellow",
  CLEAN: "green",
  HAS_ISSUES: "red",
  APPROVE: "green",
  REVISE: "yellow",
  REJECT: "red",
};

const BLANK = { state: "", tool: "", time: "", quiet: "", cost: "", title: "", detail: null };

export function rowsOf(branch: Branch): Row[] {
  return flatten(branchNode(branch), "", "");
}

function flatten({ under = [], ...cells }: Node, twig: string, stem: string): Row[] {
  const inner = under.flatMap((node, index) =>
    index === under.length - 1 ? flatten(node, `${stem}└ `, `${stem}  `) : flatten(node, `${stem}├ `, `${stem}│ `),
  );
  return [{ ...cells, twig, stem: stem + (under.length > 0 ? "│ " : "  ") }, ...inner];
}

function branchNode(branch: Branch): Node {
  const { session, standing, landing, tasks, title, role, task } = branch;
  // A batch lands its tasks.
  const unlanded = landing === "due" && standing === "approve" && !task;
  return {
    name: session,
    state: stateOf(branch),
    colour: COLOURS[standing],
    tool: branch.tool ?? "",
    ...figures({ ...branch, quiet_seconds: standing === "running" ? branch.quiet_seconds : null }),
    title: [unlanded && "(not landed)", role && `[${role}]`, task && `${task}:`, title].filter(Boolean).join(" "),
    tasks,
    detail: [tasks && describeTally(tasks), branch.action ?? branch.reason].filter(Boolean).join(" · "),
    under: [...branch.children.map(branchNode), ...omittedNode(branch), ...branch.judges.map(judgeNode)],
  };
}

function stateOf({ phase, standing, landing, attempt }: Branch): string {
  if (phase !== "done") return attempt > 1 ? `${phase} #${attempt}` : phase;
  return landing && landing !== "due" && standing === "approve" ? landing : standing;
}

function figures({
  seconds,
  quiet_seconds,
  cost_usd,
}: Pick<Judge, "seconds" | "quiet_seconds" | "cost_usd">): Pick<Row, "time" | "quiet" | "cost"> {
  return {
    time: seconds === null ? "" : clock(seconds),
    quiet: quiet_seconds === null ? "" : clock(quiet_seconds),
    cost: cost_usd === null ? "" : dollars(cost_usd),
  };
}

function judgeNode(judge: Judge): Node {
  const { job, tool, verdict, action } = judge;
  const [name, doing] = job === "debate" ? ["debater", "debating"] : ["reviewer", "reviewing"];
  const state = { state: verdict ?? doing, colour: COLOURS[verdict ?? "running"] };
  return { name, ...state, tool, ...figures(judge), title: "", detail: action };
}

function omittedNode({ omitted }: Branch): Node[] {
  const counts = Object.entries(omitted);
  const total = counts.reduce((sum, [, amount]) => sum + amount, 0);
  const title = counts.map(([standing, amount]) => `${amount} ${standing}`).join(", ");
  return total === 0 ? [] : [{ ...BLANK, name: `${total} more`, title }];
}
