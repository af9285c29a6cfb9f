import { anyOf, HEDGE, masked, type Piece, pattern, quotedOf, split } from "./phrases.ts";
import { readReport } from "./report-statement.ts";
import { predicateOf, readStatement } from "./statement.ts";
import type { Criterion, Surroundings } from "./types.ts";

const JOINT = /[,;]? (?:and(?: then| also)?|AND) |[,;] /g;
const MOST_PIECES = 40;
/** What may follow a check without undoing it. A reviewer still reads the whole. */
const REMARK = /(?: \([^()]*\)| [-–—]{1,2} [^`]{1,200}| with(?:out| no| zero) (?:any )?(?:errors|warnings|failures))$/i;
const SETS_THE_SCENE = /^(?:in|on|with|without|for|once|under|no|not|from)\b/i;
const OWN_CLAUSE = pattern`^(?!${anyOf("it its they their this that is are has have does")} )\S+ (?:\S+ ){0,12}${anyOf("is are has have must should")} `;

/** Reads `A and B` as checks where it can. Whatever is left stays prose, in one piece. */
export function readSentence(text: string, lone: boolean, around: Surroundings): Criterion[] {
  const whole = readReport(text, true) ?? readStatement(text, lone, around);
  if (whole) return [whole];
  const prose: Criterion = { kind: "prose", text };
  const visible = masked(text);
  const pieces = split(text, JOINT);
  if (HEDGE.test(visible) || SETS_THE_SCENE.test(text) || pieces.length > MOST_PIECES) return [prose];

  const { checks, left } = readPieces(text, pieces, lone, around);
  if (checks.length === 0 || left.some(offersChoice)) return [prose];
  const [first, second] = left;
  if (!first) return checks;
  // "prints OK" would not tell a reviewer what prints.
  const standsAlone = !second && OWN_CLAUSE.test(first) && !REMARK.test(first);
  return [...checks, standsAlone ? { kind: "prose", text: first } : prose];
}

function offersChoice(text: string): boolean {
  return /^(?:or |\d+(?: or |$))/i.test(text) || (/ or /i.test(masked(text)) && predicateOf(text) !== undefined);
}

function readPieces(
  text: string,
  pieces: Piece[],
  lone: boolean,
  around: Surroundings,
): { checks: Criterion[]; left: string[] } {
  const checks: Criterion[] = [];
  const left: string[] = [];
  let proseBefore: string | undefined;
  for (let at = 0, piece = pieces[0]; piece; piece = pieces[at]) {
    // After "Run twice," a check may hold only in that case.
    const isBound = proseBefore !== undefined && !/and/i.test(piece.joint) && !OWN_CLAUSE.test(proseBefore);
    const found = isBound
      ? undefined
      : (readReportRun(text, pieces.slice(at), !proseBefore) ??
        readShared(pieces.slice(at), lone && !proseBefore, around) ??
        readFurther(piece.text, proseBefore ? undefined : checks.at(-1), around));
    checks.push(...new Set(found ?? (isBound ? [] : readRemarked(piece.text, around))));
    proseBefore = found ? undefined : piece.text;
    if (proseBefore) left.push(proseBefore);
    at += found?.length ?? 1;
  }
  return { checks, left };
}

/** The longest run that is one statement about the report, given once for each of its pieces. */
function readReportRun(text: string, pieces: Piece[], bareStatus: boolean): Criterion[] | undefined {
  if (!/result|report|status|nonce/i.test(pieces[0]?.text ?? "")) return undefined;
  let run: Criterion[] | undefined;
  for (const [at, { end }] of pieces.entries()) {
    const report = readReport(text.slice(pieces[0]?.start, end), bareStatus);
    if (!report) break;
    run = Array.from({ length: at + 1 }, () => report);
  }
  return run;
}

/** One statement, or subjects that share what is said of the last: "`a`, `b` and `c` pass". */
function readShared(pieces: Piece[], lone: boolean, around: Surroundings): Criterion[] | undefined {
  const found: Criterion[] = [];
  const last = pieces.findIndex(({ text }) => predicateOf(text));
  const predicate = predicateOf(pieces[last]?.text ?? "")?.replace(/^ (?:all|each)\b/, "") ?? "";
  for (const [at, { text, joint }] of (last < 0 ? pieces : pieces.slice(0, last + 1)).entries()) {
    const criterion = readStatement(at === last ? text : text + predicate, lone, around);
    if (!criterion || (at > 0 && joint.startsWith(";"))) return undefined;
    found.push(criterion);
  }
  return found;
}

/** More about the file just named: `a.txt exists and contains "x" and "y"`. */
function readFurther(text: string, before: Criterion | undefined, around: Surroundings): Criterion[] | undefined {
  if (before?.kind !== "file") return undefined;
  const said = before.expect === "contains" && quotedOf(text) ? `contains ${text}` : text.replace(/^it /i, "");
  const criterion = readStatement(`the file \`${before.path}\` ${said}`, false, around);
  return criterion && [{ ...criterion, text: `${before.path} ${said}` }];
}

function readRemarked(text: string, around: Surroundings): Criterion[] {
  const at = REMARK.exec(masked(text))?.index;
  const criterion = at && !HEDGE.test(text.slice(at)) && readStatement(text.slice(0, at), false, around);
  return criterion ? [criterion] : [];
}
