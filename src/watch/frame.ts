// A board as lines of a given width. Pure.
import stringWidth from "string-width";
import wrap from "wrap-ansi";
import { dollars } from "../system/figures.ts";
import { count, oneLine } from "../system/text.ts";
import type { Board, Branch, Question } from "./board.ts";
import type { Staff } from "./roles.ts";
import { type Row, rowsOf } from "./rows.ts";
import { bar, type Paint, truncate } from "./style.ts";

type Column = "state" | "tool" | "time" | "quiet" | "cost";

const HEADINGS = { state: "STATE", tool: "TOOL", time: "TIME", quiet: "QUIET", cost: "COST", title: "TASK" };

/** From the widest to the narrowest. The first that leaves room for a title is taken. */
const LAYOUTS: Column[][] = [
  ["state", "tool", "time", "quiet", "cost"],
  ["state", "time", "quiet", "cost"],
  ["state", "quiet", "cost"],
];
const TITLE_WIDTH = 20;
const MAX_TOOL_WIDTH = 16;

export function frameOf(board: Board & Staff, width: number, paint: Paint): string[] {
  const running = board.running.flatMap(rowsOf);
  const finished = board.finished.flatMap(rowsOf);
  const table = tableOf([...running, ...finished], width, paint);
  const more = (amount: number): string[] => (amount > 0 ? [paint("dim", `${amount} more: csa session list`)] : []);
  const sections = [
    table("RUNNING", running),
    board.questions.length === 0
      ? []
      : [
          paint("yellow", "WAITING FOR AN ANSWER"),
          ...board.questions.flatMap((question) => questionLines(question, width, paint)),
          ...more(board.omitted.questions),
        ],
    roleLines(board, paint),
    [...table("FINISHED", finished), ...more(board.omitted.finished)],
  ].filter((lines) => lines.length > 0);
  const lines = [paint("bold", headline(board)), ...sections.flatMap((section) => ["", ...section])];
  return lines.map((line) => truncate(line, width));
}

function headline({ running, finished, questions, omitted }: Board): string {
  if (running.length + finished.length === 0) return "There are no sessions.";
  const costs = running.flatMap(({ cost_usd }) => cost_usd ?? []);
  const asking = questions.length + omitted.questions;
  return [
    running.length > 0 ? `${count(running.length, "session")} running` : "Nothing is running",
    costs.length > 0 && `${dollars(costs.reduce((sum, cost) => sum + cost))} so far`,
    asking > 0 && `${asking} waiting for an answer`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Sizes the columns for all of these rows, so that every section lines up. */
function tableOf(all: Row[], width: number, paint: Paint): (heading: string, rows: Row[]) => string[] {
  const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, stringWidth(text)), 0);
  const nameWidth = widest(all.map(({ twig, name }) => twig + name));
  const sizes = Object.fromEntries(
    LAYOUTS.flat().map((column) => [column, widest([HEADINGS[column], ...all.map((row) => row[column])])]),
  ) as Record<Column, number>;
  sizes.tool = Math.min(sizes.tool, MAX_TOOL_WIDTH);
  const roomy = LAYOUTS.find(
    (layout) => layout.reduce((sum, column) => sum + sizes[column] + 2, nameWidth + 2) + TITLE_WIDTH <= width,
  );
  const gap = roomy ? "  " : " ";

  const line = (row: Omit<Row, "stem" | "detail">): string => {
    const cells = (roomy ?? LAYOUTS.at(-1) ?? []).map((column) => {
      const text = truncate(row[column], sizes[column]);
      const space = " ".repeat(sizes[column] - stringWidth(text));
      if (column === "state") return paint(row.colour, text) + space;
      return column === "tool" ? text + space : space + text;
    });
    const name = paint("dim", row.twig) + row.name.padEnd(nameWidth - row.twig.length);
    return [name, ...cells, roomy ? row.title : ""].join(gap).trimEnd();
  };
  const lines = (row: Row): string[] => {
    const drawn = row.tasks ? `${bar(row.tasks, Math.max(4, Math.min(24, width - 46)), paint)} ` : "";
    const under = [!roomy && row.title, row.detail && drawn + paint("dim", row.detail)].filter(Boolean);
    return [line(row), ...under.map((text) => paint("dim", row.stem) + text)];
  };
  return (name, rows) =>
    rows.length === 0 ? [] : [paint("dim", line({ ...HEADINGS, twig: "", name })), ...rows.flatMap(lines)];
}

/** Who reports to whom. */
function roleLines({ roles, roles_problem, running }: Board & Staff, paint: Paint): string[] {
  if (roles_problem) return [paint("dim", "ROLES"), paint("red", roles_problem)];
  const everyone = (branch: Branch): Branch[] => [branch, ...branch.children.flatMap(everyone)];
  const busy = running.flatMap(everyone).filter(({ standing }) => standing === "running");
  const below = (superior: string | null, indent: string): { label: string; role: Staff["roles"][number] }[] =>
    roles
      .filter(({ reports_to }) => reports_to === superior)
      .flatMap((role) => [{ label: indent + role.name, role }, ...below(role.name, `${indent}  `)]);
  const rows = below(null, "");
  const width = Math.max(...rows.map(({ label }) => label.length));
  const lines = rows.map(({ label, role: { name, unread_signals: unread, unread_documents: documents } }) => {
    const sessions = busy.filter(({ role }) => role === name).length;
    const facts = [
      sessions > 0 ? paint("cyan", `${sessions} running`) : paint("dim", "idle"),
      unread > 0 && paint("yellow", count(unread, "unread signal")),
      documents > 0 && paint("yellow", count(documents, "unread document")),
    ];
    return `${label.padEnd(width)}  ${facts.filter(Boolean).join(" · ")}`;
  });
  return lines.length === 0 ? [] : [paint("dim", "ROLES"), ...lines];
}

/** A question is wrapped and never cut: half of one cannot be answered. */
function questionLines({ session, title, questions, next }: Question, width: number, paint: Paint): string[] {
  const wrapped = (text: string): string[] => wrap(text, Math.max(1, width - 4), { hard: true }).split("\n");
  return [
    `${session}  ${title}`,
    ...questions.flatMap((question) =>
      wrapped(oneLine(question)).map((text, index) => `  ${index === 0 ? paint("yellow", "?") : " "} ${text}`),
    ),
    ...wrapped(next).map((text) => `    ${paint("dim", text)}`),
  ];
}
