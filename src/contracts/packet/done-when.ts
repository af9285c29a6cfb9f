import { readBlock } from "./command-block.ts";
import { type Entry, inContext } from "./entries.ts";
import { labelName } from "./labels.ts";
import { anyOf, HEDGE, LONGEST_SENTENCE, masked, pattern, sentences } from "./phrases.ts";
import { readSentence } from "./sentence.ts";
import type { Criterion, Surroundings } from "./types.ts";

/** What a line makes of those under it. Under `unknown` a lone code span may be any name; under `hedged` all is prose. */
type Context = "checks" | "unknown" | "hedged";

const GROUPING_WORD = anyOf(`
  all both each every of the these this following below and also must should are is be true hold holds met pass passes
  succeeds? exits?_0 run tests? checks? commands? lint build types? typecheck format unit integration e2e automated
  mechanical required verify verification criteria conditions gate files? report
`);
/** A label that only groups its lines, and asks for nothing itself. */
const GROUPING = pattern`^(?:${GROUPING_WORD}(?: |$)){1,8}$`;
/** "All tests pass" asks for more than the lines under it may. */
const CLAIM =
  /^(?!.*\b(?:these|following|below|this)\b).*\b(?:tests?|lint|build|types?|checks?) (?:must |should )?(?:pass|succeed)/i;
const REVERSES =
  /\b(?:not|no|never|none|fail\w*|non-?zero|exits? [1-9]|or|in|inside|from|on|with|reproduc\w+)\b|n['’]t\b/i;

export function readDoneWhen(entries: Entry[], around: Surroundings): Criterion[] {
  const contexts = new Map<Entry | undefined, Context>();
  return entries.flatMap((entry): Criterion[] => {
    const context = entry.origin === "pasted" ? "hedged" : (contexts.get(entry.parent) ?? "checks");
    const label = entry.isParent ? labelName(entry.text.slice(0, 200)) : "";
    if (GROUPING.test(label)) {
      contexts.set(entry, context);
      return CLAIM.test(label) ? [{ kind: "prose", text: label }] : [];
    }
    const read = readEntry(entry, context, around);
    if (entry.isParent) contexts.set(entry, context === "hedged" ? context : contextUnder(entry, read));
    return read.map((criterion) =>
      criterion.kind === "prose" ? { ...criterion, text: inContext(entry, criterion.text) } : criterion,
    );
  });
}

function contextUnder({ text, bullet }: Entry, read: Criterion[]): Context {
  if (read.every(({ kind }) => kind !== "prose")) return bullet ? "unknown" : "checks";
  return HEDGE.test(text) || REVERSES.test(text) ? "hedged" : "unknown";
}

function readEntry({ text, fence }: Entry, context: Context, around: Surroundings): Criterion[] {
  const prose: Criterion[] = text.trim() ? [{ kind: "prose", text: text.trim() }] : [];
  if (context === "hedged" || text.length > LONGEST_SENTENCE || prose.length === 0) return prose;
  if (fence) return context === "checks" ? readBlock(text, fence.language, around) : prose;

  const read: Criterion[] = [];
  let hedged = false;
  for (const sentence of sentences(text)) {
    const found: Criterion[] = hedged
      ? [{ kind: "prose", text: sentence }]
      : readLabelled(sentence, context === "checks", around);
    hedged ||= found.some((criterion) => criterion.kind === "prose" && HEDGE.test(masked(criterion.text)));
    read.push(...found);
  }
  return read.every(({ kind }) => kind === "prose") ? prose : read;
}

/** `Lint: COMMAND passes`. A label that says something of its own also goes to a reviewer. */
function readLabelled(text: string, lone: boolean, around: Surroundings): Criterion[] {
  const plain = readSentence(text, lone, around);
  const [, label, rest] = /^([\p{L}\d -]{1,60}): (.+)$/u.exec(text) ?? [];
  if (!label || !rest || HEDGE.test(label) || REVERSES.test(label) || plain.every(({ kind }) => kind !== "prose"))
    return plain;
  const groups = GROUPING.test(label);
  const read = readSentence(rest, lone && groups, around);
  const checks = read.filter(({ kind }) => kind !== "prose");
  return groups && checks.length === read.length ? checks : [...checks, { kind: "prose", text }];
}
