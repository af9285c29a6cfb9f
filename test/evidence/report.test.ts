import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { findReport } from "../../src/contracts/read-report.ts";
import { readVerdict } from "../../src/contracts/review.ts";

const top = fs.mkdtempSync(path.join(os.tmpdir(), "csa-test-"));
afterAll(() => fs.rmSync(top, { recursive: true }));

const SOUND = `[result]
status = "success"
attempt_nonce = "nonce"
summary = "Double the number"
[report]
what_was_done = "Multiplied by two."
`;

/** `report` is the file's text, or a function that makes the file. */
function read(report) {
  const file = path.join(fs.mkdtempSync(`${top}/`), "result.toml");
  if (typeof report === "string") fs.writeFileSync(file, report);
  else report(file);
  return findReport([file], "nonce").reading;
}

function link(file) {
  fs.writeFileSync(`${file}.real`, SOUND);
  fs.symlinkSync(`${file}.real`, file);
}

test("a sound report is accepted", () => {
  expect(read(SOUND)).toMatchObject({ report: { result: { status: "success" } }, tables: ["result", "report"] });
});

test.for([
  ["is missing", () => {}, "report_missing", /No report was written at .*result.toml/],
  ["is prose", "Finished.\n", "report_invalid", /not TOML/],
  ["has curly quotes", `${SOUND}note = “done”\n`, "report_invalid", /curly quotes/],
  ["is fenced", `\`\`\`toml\n${SOUND}`, "report_invalid", /Markdown fence/],
  ["has a title", `My report\n${SOUND}`, "report_invalid", /title/],
  ["has an unknown status", SOUND.replace("success", "done"), "report_invalid", /result.status.*"done"/],
  ["lacks what_was_done", SOUND.replace(/what_was_done.*/, ""), "report_invalid", /report.what_was_done is required/],
  [
    "asks no question",
    SOUND.replace("success", "needs_clarification"),
    "report_invalid",
    /clarification.questions is required/,
  ],
  ["has a wrong type", `${SOUND}files_changed = "one"\n`, "report_invalid", /report.files_changed.*number/],
  ["is a link", link, "report_invalid", /not a regular file/],
  ["is too large", SOUND + "# padding\n".repeat(110_000), "report_invalid", /limit/],
  ["has another nonce", SOUND.replace('"nonce"', '"abc"'), "nonce_mismatch", /"abc"/],
])("a report that %s is refused, and the refusal says why", ([, report, code, why]) => {
  expect(read(report)).toEqual({ refusal: { code, message: expect.stringMatching(why) } });
});

test.for([
  ["gives none", "success", undefined, /no \[review\] verdict/],
  [
    "says CLEAN with a blocking finding",
    "success",
    { verdict: "CLEAN", findings: [{ severity: "medium", summary: "Broken" }] },
    /CLEAN beside a blocking finding/,
  ],
  ["says HAS_ISSUES with no finding", "success", { verdict: "HAS_ISSUES" }, /no finding/],
  ["says CLEAN without having finished", "partial", { verdict: "CLEAN" }, /status is partial/],
])("there is no verdict if the reviewer %s", ([, status, review, why]) => {
  expect(readVerdict({ result: { status, summary: "Read it" }, review })).toEqual({
    problem: expect.stringMatching(why),
  });
});
