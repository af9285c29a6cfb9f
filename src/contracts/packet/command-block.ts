import { isBareCommand, isCodeCommand } from "./command-words.ts";
import { LONGEST_SENTENCE } from "./phrases.ts";
import { readSentence } from "./sentence.ts";
import { predicateOf } from "./statement.ts";
import type { Criterion, Surroundings } from "./types.ts";

const SHELL = /^(?:sh|bash|zsh|shell|console|shell-session|text|)$/;
const COMPOUND = /^(?:for|if|while|until|case) .*(?:;|\bin\b)|^(?:do|then)$|<<|\{$/;
const SETS_STATE = /(?:^|[;&] ?)(?:cd|export|source|set|unset|umask|\.) |^\w+=(?:\S*|"[^"]*"|\$\(.*\))$/;
const COMMENT = /(?:^| )#(?!!)/;

/** Reads a fenced block as commands that must each exit 0. What it may ask beyond that goes to a reviewer. */
export function readBlock(block: string, language: string, around: Surroundings): Criterion[] {
  const prose: Criterion = { kind: "prose", text: block.trim() };
  if (!SHELL.test(language) || block.length > LONGEST_SENTENCE) return [prose];
  const rows = block
    .replaceAll("\\\n", "")
    .split("\n")
    .map((row) => row.trim())
    .filter(Boolean);
  const comments = rows.map((row) => row.split(COMMENT).slice(1).join(" ")).join("\n");
  if (/\bfail|\berror|non-?zero|\bexit\D{0,12}[1-9]|\b(?:not|optional|or)\b/i.test(comments)) return [prose];

  const prompted = rows.filter((row) => row.startsWith("$ ")).map((row) => row.slice(2));
  const lines = prompted.length > 0 ? prompted : rows.filter((row) => !row.startsWith("#"));
  const asksMore =
    (prompted.length > 0 && prompted.length < rows.length) || /should|must|expect|print|output|[-=]>/i.test(comments);
  const extra = asksMore ? [prose] : [];
  const command = (text: string, script = text): Criterion => ({ kind: "command", text, command: script, exitCode: 0 });

  // `set -e` misses a failure on the left of `&&`, so a script's exit code is not the whole answer.
  if (/sh$|^shell$/.test(language) && lines.some((line) => COMPOUND.test(line))) {
    return [command(prose.text, `set -e\n${prose.text}`), prose];
  }
  const isStatement = (line: string): boolean =>
    !COMMENT.test(line) && !/[;&|] exit \d+$/.test(line) && predicateOf(line) !== undefined;
  const isCommand = (line: string): boolean =>
    SETS_STATE.test(line) ||
    (/^(?:text)?$/.test(language) && prompted.length === 0
      ? isBareCommand(line.split(COMMENT, 1)[0]?.trim() ?? "", around)
      : isCodeCommand(line, "passes", around));
  if (lines.length === 0 || !lines.every((line) => isStatement(line) || isCommand(line))) return [prose];
  if (lines.slice(0, -1).some((line) => SETS_STATE.test(line))) {
    const script = lines.map((line) => (/[#;|&]/.test(line) ? `{ ${line}\n}` : line)).join(" && ");
    return lines.some(isStatement) ? [prose] : [command(lines.join("\n"), script), ...extra];
  }
  return [
    ...lines.flatMap((line) => (isStatement(line) ? readSentence(line, false, around) : command(line))),
    ...extra,
  ];
}
