import { UserError } from "../../system/errors.ts";
import { head, oneLine, some } from "../../system/text.ts";
import { type Entry, inContext } from "./entries.ts";
import { labelName } from "./labels.ts";
import { fromRoot, leaves, tidyPath } from "./path-words.ts";
import { HEDGE, LONGEST_SENTENCE, quotedOf, sentences, split } from "./phrases.ts";
import { JUDGED } from "./readings.ts";
import { type Clause, type Rule, readClause } from "./scope-clause.ts";
import { type Effect, labelEffect } from "./scope-words.ts";
import type { Reading, Scope, Surroundings } from "./types.ts";

/** What a line makes of those under it. Under `unknown` bare paths are prose, and under `hedged` all is. */
type Context = Effect | "unknown" | "hedged";

export function readScope(entries: Entry[], around: Surroundings): { scope: Scope; readings: Reading[] } {
  const contexts = new Map<Entry | undefined, Context>();
  const lines = entries.flatMap(unfenced).flatMap((entry) => {
    const context = contexts.get(entry.parent) ?? "allow";
    const isLabel = entry.isParent && context !== "hedged" && entry.text.length < 200;
    const effect = isLabel ? labelEffect(labelName(entry.text).replace(/\.$/, "")) : undefined;
    if (effect) {
      contexts.set(entry, effect === "usual" ? context : effect);
      return [];
    }
    const read = readEntry(entry, context, around);
    if (entry.isParent) contexts.set(entry, context === "hedged" ? context : contextUnder(entry, read));
    const rules = read.rules.map((rule) => placed(rule, around));
    return [{ text: inContext(entry, entry.text), rules, complete: read.complete }];
  });

  const hasList = lines.some(({ rules }) => rules.some(({ effect }) => effect === "allow"));
  const pathsOf = (rules: Rule[], as: "allow" | "forbid"): string[] => {
    const wanted = rules.filter(({ effect }) => effect === as || (effect === "also" && as === "allow" && hasList));
    return [...new Set(wanted.map(({ path }) => path))];
  };
  const readings = lines.flatMap(({ text, rules, complete }): Reading[] => {
    const enforced = (["allow", "forbid"] as const).flatMap((as): Reading[] => {
      const paths = pathsOf(rules, as);
      return paths.length > 0 ? [{ section: "scope", text, as, meaning: `${as}s ${some(paths, 50)}` }] : [];
    });
    if (complete && enforced.length > 0) return enforced;
    return [...enforced, { section: "scope", text, as: "prose", meaning: JUDGED }];
  });
  const rules = lines.flatMap((line) => line.rules);
  const prose = [...new Set(readings.filter(({ as }) => as === "prose").map(({ text }) => text))];
  return { scope: { allow: pathsOf(rules, "allow"), forbid: pathsOf(rules, "forbid"), prose }, readings };
}

function unfenced(entry: Entry): Entry[] {
  if (!entry.fence) return [entry];
  const rows = entry.text.split("\n").map((row) => row.trim().replace(/^[-*] /, ""));
  const paths = rows.filter(Boolean).map((text) => ({ ...entry, text }));
  // A comment or a label in the block may turn the paths after it into anything.
  return rows.some((row) => /^#|:$/.test(row)) ? paths.map((row) => ({ ...row, origin: "pasted" })) : paths;
}

function readEntry({ text, origin }: Entry, context: Context, around: Surroundings): Clause {
  if (context === "hedged" || text.length > LONGEST_SENTENCE) return { rules: [], complete: false };
  let usual = context === "unknown" ? undefined : context;
  const listed = origin === "value" && usual === "allow" ? readList(text, around) : undefined;
  if (listed) return { rules: listed, complete: true, effect: usual };

  // The root may hold spaces, which would cut a path in two.
  const rooted = around.root === "/" ? text : ` ${text}`.replaceAll(` ${around.root}/`, " ./").trim();
  const parts = sentences(rooted.replace(/^\[(["'].*)\]$/, "$1")).flatMap((sentence) => split(sentence, /; ?/g));
  const clauses = parts.map((part) => {
    const clause = readClause(part.text.replace(/^(?:but|and) /i, ""), usual, around);
    usual = clause.effect;
    return clause;
  });
  const rules = clauses.flatMap((clause) => clause.rules).map((rule) => anywhere(rule, around));
  const kept = origin === "pasted" ? rules.filter(({ effect }) => effect === "forbid") : rules;
  return {
    rules: kept,
    complete: kept.length === rules.length && clauses.every(({ complete }) => complete),
    effect: usual,
  };
}

/** In a flag or a TOML key, single words are paths whether or not they exist yet. */
function readList(text: string, around: Surroundings): Rule[] | undefined {
  const rules = split(text, /,/g).map((item): Rule => {
    const written = quotedOf(item.text.trim()) ?? item.text.trim();
    return {
      effect: written.startsWith("!") ? "forbid" : "allow",
      path: fromRoot(written.replace(/^!/, ""), around.root),
    };
  });
  return rules.length > 0 && rules.every(({ path }) => /^[^\s:;]+$/.test(path)) ? rules : undefined;
}

function contextUnder({ text, bullet }: Entry, { complete, effect }: Clause): Context {
  if (complete && effect && !bullet && (effect === "allow" || text.includes(": "))) return effect;
  return HEDGE.test(text) ? "hedged" : "unknown";
}

/** "Do not edit schema.sql" means db/schema.sql when the root has no such file. */
function anywhere(rule: Rule, around: Surroundings): Rule {
  const isName = rule.effect === "forbid" && /^[^/*?]+\/?$/.test(rule.path) && !leaves(rule.path);
  return isName && !around.isPath(rule.path.replace(/\/$/, "")) && !/^\.\/?$/.test(rule.path)
    ? { ...rule, path: `**/${rule.path}` }
    : rule;
}

function placed({ effect, path }: Rule, { root }: Surroundings): Rule {
  if (!leaves(path)) return { effect, path: tidyPath(path) };
  throw new UserError(
    `The scope path ${head(oneLine(path), 200)} is outside the repository.`,
    `Write it relative to ${root}, with no leading slash or "..".`,
  );
}
