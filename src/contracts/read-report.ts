import { readUntrusted } from "../system/files.ts";
import { mapStrings } from "../system/json.ts";
import { redact } from "../system/secrets.ts";
import { head, oneLine } from "../system/text.ts";
import { parseToml } from "../system/toml.ts";
import { inLowerCase } from "./keys.ts";
import { MAX_REPORT_BYTES, type Report, reportSchema } from "./report.ts";
import { validate } from "./validate.ts";

export interface AcceptedReport {
  report: Report;
  /** The tables that the file has, those that the schema ignores included. */
  tables: string[];
}

interface RefusedReport {
  refusal: { code: "report_missing" | "report_invalid" | "nonce_mismatch"; message: string };
}

export type ReportReading = AcceptedReport | RefusedReport;

export interface FoundReport {
  reading: ReportReading;
  /** The file as the agent wrote it. */
  source?: { file: string; text: string };
}

/** The first acceptable report at these paths, or else why the first one found is refused. */
export function findReport(files: readonly string[], nonce: string): FoundReport {
  const found = files.flatMap((file): FoundReport[] => {
    const content = readUntrusted(file, MAX_REPORT_BYTES);
    if (!content) return [];
    if ("problem" in content) return [{ reading: invalid(content.problem) }];
    return [{ reading: readReport(content.text, nonce), source: { file, text: content.text } }];
  });
  const missing = {
    reading: { refusal: { code: "report_missing", message: `No report was written at ${files[0]}.` } },
  } as const;
  return found.find(({ reading }) => "report" in reading) ?? found[0] ?? missing;
}

function readReport(text: string, nonce: string): ReportReading {
  const parsed = parseToml(text);
  if (!parsed.ok) return invalid(`it is not TOML. ${parsed.problem}`);
  const tables = inLowerCase(parsed.value, 2) as object;
  const valid = validate(reportSchema, tables);
  if (!valid.ok) return invalid(valid.problem);
  const given = valid.value.result.attempt_nonce;
  if (given === nonce) return { report: mapStrings(valid.value, redact), tables: Object.keys(tables) };
  const message = `The report's attempt_nonce is "${head(oneLine(redact(given)), 80)}", which was not this attempt's nonce.`;
  return { refusal: { code: "nonce_mismatch", message } };
}

function invalid(problem: string): RefusedReport {
  return { refusal: { code: "report_invalid", message: `The report was refused: ${redact(problem)}` } };
}
