import fs from "node:fs";
import path from "node:path";
import toml from "@iarna/toml";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { jsonSchema, SCHEMAS } from "../scripts/json-schemas.js";
import { STATUSES } from "../src/contracts/report.ts";

const CONTRACTS = path.resolve(import.meta.dirname, "../contracts");
const read = (...parts: string[]) => fs.readFileSync(path.join(CONTRACTS, ...parts), "utf8");

/** An example's name starts with its schema's. A Markdown packet has no schema. */
const EXAMPLES = fs
  .readdirSync(path.join(CONTRACTS, "examples"))
  .filter((file) => !file.endsWith(".md"))
  .map((file) => ({ file, name: file.split(/[-.]/)[0] }));

const ajv = new Ajv2020({ strict: true, allowUnionTypes: true });
for (const name of Object.keys(SCHEMAS)) ajv.addSchema(JSON.parse(read(`${name}.schema.json`)), name);

function example(file: string) {
  return (file.endsWith(".json") ? JSON.parse : toml.parse)(read("examples", file));
}

function accepted(name: string, data: unknown) {
  return { zod: SCHEMAS[name].safeParse(data).success, ajv: ajv.validate(name, JSON.parse(JSON.stringify(data))) };
}

const ODD_VALUES = [
  [null, true, -1, 0, 1.5, 11, 101, 257, 3e6, [], [""], ["word"], [1], {}],
  ["", " \n", "word", "ALWAYS", " Partial ", "clean", "LOW", ...STATUSES],
  ["/", "~", "~/a", "~a", ".", "./", "./a", "..", "a/../b", "a..b", ".git/config", ".github"],
].flat();

/** The data with one value replaced, one key removed or one key added, in every possible place. */
function* variants(data: unknown): Generator {
  yield* ODD_VALUES;
  if (Array.isArray(data)) {
    for (const [index, item] of data.entries()) for (const other of variants(item)) yield data.with(index, other);
  } else if (data && typeof data === "object" && !(data instanceof Date)) {
    yield { ...data, unheard_of: 1 };
    for (const [key, value] of Object.entries(data)) {
      yield Object.fromEntries(Object.entries(data).filter(([other]) => other !== key));
      for (const other of variants(value)) yield { ...data, [key]: other };
    }
  }
}

test.each(Object.keys(SCHEMAS))("the %s schema is what zod's gives", (name) => {
  expect(JSON.parse(read(`${name}.schema.json`)), "run `npm run contracts`").toEqual(jsonSchema(name));
});

test("every schema and every status has an example", () => {
  expect(new Set(EXAMPLES.map(({ name }) => name))).toEqual(new Set(Object.keys(SCHEMAS)));
  const reports = EXAMPLES.filter(({ name }) => name === "report").map(({ file }) => example(file));
  expect(new Set(reports.map(({ result }) => result.status))).toEqual(new Set(STATUSES));
});

describe.each(EXAMPLES)("$file", ({ file, name }) => {
  test("is valid, and holds no key that the schema ignores", () => {
    expect(accepted(name, example(file))).toEqual({ zod: true, ajv: true });
    expect(SCHEMAS[name].parse(example(file))).toMatchObject(example(file));
  });

  test("gets the same answer from both validators after any one change", () => {
    const answers = [...variants(example(file))].map((data) => ({ data, ...accepted(name, data) }));
    expect(answers.filter((answer) => answer.zod !== answer.ajv).slice(0, 3)).toEqual([]);
    expect(new Set(answers.map(({ zod }) => zod))).toEqual(new Set([true, false]));
  });
});

const report = (status: string, tables = {}) => ({ result: { status, attempt_nonce: "n", summary: "s" }, ...tables });

test.each([
  ["report", "an unknown status", report("done")],
  ["report", "success without what_was_done", report("success")],
  ["report", "PARTIAL with a blank what_was_done", report("PARTIAL", { report: { what_was_done: " " } })],
  [
    "report",
    "needs_clarification with no question",
    report("needs_clarification", { clarification: { questions: [] } }),
  ],
  ["config", "an unknown key", { run: { atempts: 2 } }],
  ["config", "a copy from outside the repository", { run: { copy: ["../.env"] } }],
  ["config", "a relative writable folder", { sandbox: { writable: ["cache"] } }],
  ["session", "an unknown decision", { ...example("session.json"), decision: "maybe" }],
  ["packet", "a number for a field", { objective: 1 }],
])("both refuse, in a %s, %s", (name, _why, data) => {
  expect(accepted(name, data)).toEqual({ zod: false, ajv: false });
});
