import { USAGE } from "./model.ts";

export const CHECK = "`grep -qx hello greeting.txt` exits 0";

/** Small and proved by its check, so that it needs no review. */
export const TASK = ["Correct the greeting", "--done-when", CHECK];

export const FIX = "echo hello > greeting.txt";

export function succeeds(...run) {
  const result = { status: "success", summary: "Correct the greeting" };
  return { run, report: { result, report: { what_was_done: "Edited the greeting.", risks_identified: [] } } };
}

export function asks(question) {
  const result = { status: "needs_clarification", summary: "A question" };
  return { report: { result, clarification: { questions: [question] } } };
}

export function findsClean(...run) {
  const result = { status: "success", summary: "No findings" };
  return { run, report: { result, report: { what_was_done: "Read the diff." }, review: { verdict: "CLEAN" } } };
}

/** A command that prints whether another one worked. */
export function tries(command) {
  return `if (${command}) 2>/dev/null; then echo worked; else echo refused; fi`;
}

/** The tokens that these models have served. */
export function tokensOf(...models) {
  const replies = models.reduce((sum, model) => sum + model.replies, 0);
  return {
    input_tokens: replies * USAGE.input,
    cached_tokens: replies * USAGE.cached,
    output_tokens: replies * USAGE.output,
  };
}
