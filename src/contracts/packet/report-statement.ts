import { STATUSES } from "../report.ts";
import { anyOf, pattern } from "./phrases.ts";
import type { ReportCriterion } from "./types.ts";

const FILE =
  /(?<![\w/.-])(?:(?:\$\{?CSA_SESSION_DIR\}?\/)?result\.toml|\$?\{?CSA_RESULT_TOML_PATH_CONTRACT\}?)(?![\w/-]|\.\w)/gi;
const NONCE = /\$?\{?CSA_RESULT_TOML_ATTEMPT_NONCE\}?|attempt_nonce/gi;
const TABLE = /\[([a-z_]+)\](?!\.)/g;

/** Every accepted report has all that these words can ask for. Any other word may ask for more. */
const KNOWN = pattern`^${anyOf(`
  the a an its it this file report result exists? is are be been must should written present created valid toml parses
  as at to in on with has have contains? includes? carries bears and or either one of equals? equal matches set says
  reports status nonce current attempt s tables? sections? field path
`)}$`;

/** Reads a statement about the report. A bare `status is success` is one only where it cannot mean another status. */
export function readReport(text: string, bareStatus: boolean): ReportCriterion | undefined {
  const unnamed = text.replace(FILE, " ").replace(NONCE, " nonce ");
  const tables = [...new Set([...unnamed.matchAll(TABLE)].map(([, name = ""]) => name))];
  const words = unnamed
    .replace(TABLE, " ")
    .toLowerCase()
    .split(/[ ,.:={}()[\]|/`"'“”‘’]+/)
    .filter(Boolean);
  const statuses = STATUSES.filter((status) => words.includes(status));
  const has = (...wanted: string[]): boolean => wanted.some((word) => words.includes(word));
  if (!words.every((word) => KNOWN.test(word) || statuses.some((status) => status === word))) return undefined;
  if (statuses.length > 0 ? !has("status", "says", "reports") : has("or") && tables.length > 0) return undefined;

  const named = unnamed !== text || (has("report") && (has("status", "nonce", "exists") || tables.length > 0));
  if (!named && !(bareStatus && statuses.length > 0)) return undefined;
  return { kind: "report", text, ...(statuses.length > 0 && { statuses }), ...(tables.length > 0 && { tables }) };
}
