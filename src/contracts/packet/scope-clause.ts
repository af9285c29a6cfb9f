import { type PathWord, pathOf } from "./path-words.ts";
import { masked, quotedOf } from "./phrases.ts";
import * as words from "./scope-words.ts";
import type { Surroundings } from "./types.ts";

export interface Rule {
  effect: words.Effect;
  path: string;
}

export interface Clause {
  /** What is certain. */
  rules: Rule[];
  /** Whether the rules say all that the clause does. */
  complete: boolean;
  /** What it would do to further paths. */
  effect?: words.Effect;
}

const MOST_TURNS = 8;
const SEPARATOR = /^(?:,? (?:and\/or|and|or|nor|plus|&|\+) |, ?| )/i;
const UNREAD: Clause = { rules: [], complete: false };

/** Reads `[lead] PATHS [remark]`. Paths with no lead have the `usual` effect, and with none they are prose. */
export function readClause(text: string, usual: words.Effect | undefined, around: Surroundings, turn = 0): Clause {
  if (turn > MOST_TURNS) return UNREAD;
  if (usual === "allow" && words.EVERYTHING.test(text))
    return { rules: [{ effect: usual, path: "." }], complete: true };
  const lead = words.findLead(text);
  const list = text.replace(lead?.words ?? words.LEAVE, "");
  const { paths, rest } = readPaths(list, around);
  if (paths.length === 0 && lead?.effect === "forbid" && words.PLAIN_ITEM.test(list)) {
    const shorter = text.slice(0, -list.length) + list.replace(words.PLAIN_ITEM, "");
    return { ...readClause(shorter, usual, around, turn + 1), complete: false };
  }
  const remark = rest.replace(/^ ?\((.*)\)$|^(?: [-–—#]{1,2} |[–—]|: )(.*)$/, "$1$2");
  const tail = remark.replace(/^,? ?(?:(?:and|but|or|nor|plus) )?/i, "");
  const forbidden = remark !== "" && words.FORBIDS.test(remark.trim());
  const effect = forbidden ? "forbid" : (lead?.effect ?? (words.LEAVE.test(text) ? undefined : usual));
  if (paths.length === 0 || !effect || (forbidden && lead?.effect === "allow")) return UNREAD;

  // Forbidding too much is safe, but an allow list must not come from words that only look like paths.
  const unsure = paths.filter(({ sure }) => !sure);
  const trusted =
    effect !== "forbid" && unsure.every(({ path }) => path.includes("/") && (!lead || text.includes("`")));
  const complete = unsure.length === 0 || trusted;
  const rules = (as: words.Effect): Rule[] =>
    paths
      .filter(({ path, sure }) => sure || trusted || !path.startsWith("/"))
      .map(({ path, negated }) => ({ effect: negated ? "forbid" : as, path }));
  const read = { rules: rules(complete || effect === "forbid" ? effect : "also"), complete, effect };
  if (paths.some(({ negated }) => negated) && effect === "forbid") return UNREAD;
  if (forbidden || tail === "" || words.HARMLESS.test(tail)) return read;
  if (effect === "forbid" && words.INSISTS.test(tail)) return read;

  const isRemark = remark !== rest;
  const isJoined = /^(?:,| (?:and|but|or|nor|plus) )/i.test(rest);
  const next = readClause(tail, undefined, around, turn + 1);
  if (effect === "forbid" && words.BUT.test(isRemark ? tail : rest) && next.effect !== "allow") return UNREAD;
  if (next.effect) return { ...next, rules: [...read.rules, ...next.rules], complete: complete && next.complete };

  const partly = { ...read, complete: false };
  if (effect === "forbid") return isRemark || isJoined || /^(?:because|since|as) /i.test(tail) ? partly : UNREAD;
  if (isRemark) return words.NOT_FOR_EDITING.test(tail) ? UNREAD : partly;
  if (isJoined && words.NEW_THOUGHT.test(tail)) return partly;
  // "src/ and its tests" allows more than it names, so it cannot be the allow list.
  if (isJoined) return lead || !tail.includes("/") ? { ...partly, rules: rules("also") } : UNREAD;
  return lead?.firm || /^(?:except|excluding) /i.test(tail) ? partly : UNREAD;
}

function readPaths(text: string, around: Surroundings): { paths: (PathWord & { negated: boolean })[]; rest: string } {
  const whole = /^[^`"]* /.test(text) && !text.startsWith("/") && !text.includes("..") && around.isPath(text);
  if (whole) return { paths: [{ path: text, sure: true, negated: false }], rest: "" };
  const visible = masked(text);
  const paths = [];
  let end = 0;
  for (let at = 0; at < text.length; ) {
    const filler = words.BEFORE_PATH.exec(text.slice(at))?.[0] ?? "";
    const start = at + filler.length;
    const length = /^[^ ,–—]*/.exec(visible.slice(start))?.[0].replace(/:$/, "").length ?? 0;
    const written = text.slice(start, start + length);
    const negated = /^[`"']?!/.test(written);
    const found = length > 0 ? pathOf(negated ? written.replace("!", "") : written, around) : undefined;
    const noun = words.AFTER_PATH.exec(text.slice(start + length))?.[0] ?? "";
    // "the tests" and "test files" mean more than the folder that happens to have the name.
    const isWord = /^\p{Ll}+$/u.test(written) && quotedOf(written) === undefined;
    const spaced = paths.length > 0 && at === end + 1 && text[end] === " ";
    if (
      !found ||
      /^\$\{?[A-Z]/.test(found.path) ||
      (isWord && (spaced || (noun ? /file/i.test(noun) : /the $/i.test(filler))))
    )
      break;
    paths.push({ ...found, negated });
    end = start + length + noun.length;
    const separator = SEPARATOR.exec(text.slice(end))?.[0];
    if (!separator) break;
    at = end + separator.length;
  }
  return { paths, rest: text.slice(end) };
}
