import { MAX_SECONDS } from "./limits.ts";

const AMOUNT = String.raw`(\d{1,9}(?:\.\d{1,9})?)`;
const PARTS = ["[dD]", "[hH]", "[mM](?:in)?", "[sS]"].map((unit) => `(?:${AMOUNT} ?${unit} ?)?`).join("");

/** Only a lone number may go without its unit: "1h30" could mean minutes or seconds. */
export const DURATION = new RegExp(`^(?=.*[1-9])(?:${PARTS}|${AMOUNT})$`);

export const DURATION_FORMS = "a duration such as 90s, 30m or 1h30m, of 23 days at most";

/** Undefined if it is no duration. A bare number is seconds. */
export function secondsOf(duration: string | number): number | undefined {
  const amounts = DURATION.exec(String(duration))?.slice(1) ?? [];
  const seconds = [86_400, 3600, 60, 1, 1].reduce((sum, unit, index) => sum + unit * Number(amounts[index] ?? 0), 0);
  return seconds > 0 && seconds <= MAX_SECONDS ? seconds : undefined;
}
