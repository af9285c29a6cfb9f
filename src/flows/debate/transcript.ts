import { authorDir } from "../../session/paths.ts";
import type { Turn } from "../../session/turn.ts";
import { writeWhole } from "../../system/files.ts";
import { redact } from "../../system/secrets.ts";
import { oneLine, printable } from "../../system/text.ts";

/** Written anew after each statement, so that a debate which is cut short leaves what was said. */
export function writeTranscript({ record }: Turn, question: string): void {
  const { id, opinion, artifacts } = record.session;
  // Quoted, so that no argument can pose as a heading.
  const quoted = (text: string): string => printable(text).replace(/^(?=.|\n)/gm, "> ");
  const sections = (opinion?.statements ?? []).flatMap(({ round, side, tool, verdict, argument, keyPoints }) => [
    `## Round ${round}, debater ${side} (${oneLine(tool)}): ${verdict}`,
    quoted(argument),
    keyPoints.map((point) => `- ${oneLine(point)}`).join("\n"),
  ]);
  const file = authorDir(id, "artifacts", "transcript.md");
  writeWhole(file, `${["# Debate", quoted(redact(question)), ...sections].filter(Boolean).join("\n\n")}\n`);
  if (artifacts.length === 0) record.append({ type: "written_up", file });
}
