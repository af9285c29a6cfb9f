// The zod schemas as JSON Schemas of what people and agents write, with the rules that zod cannot export by itself.

import * as z from "zod";
import { batchSchema } from "../src/contracts/batch/tasks.ts";
import { configSchema } from "../src/contracts/config.ts";
import { DURATION } from "../src/contracts/duration.ts";
import { MAX_SECONDS } from "../src/contracts/limits.ts";
import { packetSchema } from "../src/contracts/packet/toml.ts";
import { receiptSchema } from "../src/contracts/receipt.ts";
import { reportSchema } from "../src/contracts/report.ts";
import { sessionJsonSchema } from "../src/contracts/session-json.ts";
import { verificationSchema } from "../src/contracts/verification.ts";

export const SCHEMAS = {
  report: reportSchema,
  config: configSchema,
  session: sessionJsonSchema,
  receipt: receiptSchema,
  verification: verificationSchema,
  packet: packetSchema,
  batch: batchSchema,
};

const NOT_BLANK = { type: "string", pattern: "\\S" };

const A_DURATION = {
  anyOf: [
    { type: "string", pattern: DURATION.source },
    { type: "number", exclusiveMinimum: 0, maximum: MAX_SECONDS },
  ],
};

/** A refinement is code, so each is stated again here, under its place in the schema. */
const REFINEMENTS = {
  report: {
    allOf: [
      requiredFor(["success", "partial"], "report", "what_was_done", NOT_BLANK),
      requiredFor(["needs_clarification"], "clarification", "questions", { type: "array", minItems: 1 }),
    ],
  },
  "config.run.deadline": A_DURATION,
  "config.pr.wait": A_DURATION,
  "config.pr.ci_wait": A_DURATION,
  "config.pr.poll": A_DURATION,
  "config.run.copy.items": { not: { pattern: String.raw`^[/~]|(^|/)(\.\.|\.git)(/|$)|^\./?$` } },
  "config.sandbox.writable.items": { pattern: "^~?/|^~$" },
  "config.receipt.key": { pattern: "^~?/|^~$" },
};

export function jsonSchema(name) {
  const override = ({ zodSchema, jsonSchema: node, path }) => {
    const place = [name, ...path.filter((step) => step !== "properties")].join(".");
    complete(node, zodSchema.def, place);
  };
  const { $schema, title, description, ...rest } = z.toJSONSchema(SCHEMAS[name], {
    io: "input",
    unrepresentable: "any",
    override,
  });
  return { $schema, title, description, ...rest };
}

function complete(node, { type, checks = [] }, place) {
  const has = (kind) => checks.some((check) => check._zod.def.check === kind);
  // TOML has dates and JSON has none, so validators see one as a string.
  if (type === "date") node.type = "string";
  // Trimmed before its length is taken.
  if (has("overwrite") && node.minLength === 1) Object.assign(node, NOT_BLANK);
  // Respelled before it is compared. The plain words stay, for editors to suggest.
  if (type === "pipe" && node.enum) {
    node.anyOf = [{ enum: node.enum }, { pattern: inAnyCase(node.enum) }];
    delete node.enum;
  }
  if (has("custom")) {
    if (!REFINEMENTS[place]) throw new Error(`State the refinement of ${place} in scripts/json-schemas.js.`);
    Object.assign(node, REFINEMENTS[place]);
  }
}

function requiredFor(statuses, table, key, value) {
  const holding = (name, schema) => ({ type: "object", required: [name], properties: { [name]: schema } });
  return {
    description: `${table}.${key} is required for ${statuses.join(" and ")}`,
    if: holding("result", holding("status", { type: "string", pattern: inAnyCase(statuses) })),
    // oxlint-disable-next-line unicorn/no-thenable -- a keyword of JSON Schema
    then: holding(table, holding(key, value)),
  };
}

/** JSON Schema's patterns take no flags. */
function inAnyCase(words) {
  const either = (letter) => `[${letter.toUpperCase()}${letter.toLowerCase()}]`;
  return `^\\s*(${words.map((word) => word.replace(/[a-z]/gi, either)).join("|")})\\s*$`;
}
