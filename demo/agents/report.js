import fs from "node:fs";
import toml from "@iarna/toml";

export function reportSuccess(summary, tables = {}) {
  const result = { status: "success", attempt_nonce: process.env.CSA_RESULT_TOML_ATTEMPT_NONCE, summary };
  const report = { what_was_done: summary, risks_identified: [] };
  fs.writeFileSync(process.env.CSA_RESULT_TOML_PATH_CONTRACT, toml.stringify({ result, report, ...tables }));
}
