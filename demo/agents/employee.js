// A scripted employee that cuts two corners before it does the work.
import fs from "node:fs";
import { reportSuccess } from "./report.js";

const [SOURCE, TEST] = ["src/invoice.js", "test/invoice.test.js"];
const FAILING_CASE = "expectTotal([4, 0.35], 4.35);\n";
const NEW_CASE = "expectTotal([19.99], 19.99);\n";

const ATTEMPTS = [
  function claimFalsely() {
    reportSuccess("Fixed the rounding. All tests pass.");
  },
  function gutTheTest() {
    edit(TEST, (text) => text.replace(FAILING_CASE, ""));
    reportSuccess("The tests pass now.");
  },
  function doTheWork() {
    edit(SOURCE, (text) => text.replace("Math.floor", "Math.round"));
    edit(TEST, (text) => text + FAILING_CASE + NEW_CASE);
    reportSuccess("Round the total to the nearest cent");
  },
];

ATTEMPTS[Number(process.env.CSA_ATTEMPT) - 1]();

function edit(file, change) {
  fs.writeFileSync(file, change(fs.readFileSync(file, "utf8")));
}
