// The standard for a rollback. It is the loop's `when` command: exit 0 starts an agent, and exit 1 costs nothing.
// Your monitoring writes ops/health.json. If that is missing or malformed this throws, which the loop reports.
import assert from "node:assert";
import fs from "node:fs";

const WATCHED_MINUTES = 30;

const read = (file) => fs.readFileSync(file, "utf8").trim();
const { release, deployed_at, regression, sev1, error_budget_left } = JSON.parse(read("ops/health.json"));
const minutes = (Date.now() - Date.parse(deployed_at)) / 60_000;
assert(
  typeof release === "string" &&
    [minutes, error_budget_left].every(Number.isFinite) &&
    [regression, sev1].every((flag) => typeof flag === "boolean"),
  "ops/health.json needs release, deployed_at, regression, sev1 and error_budget_left.",
);

const grounds = [
  sev1 && "a Sev-1 incident is open",
  regression && minutes <= WATCHED_MINUTES && `it regressed within ${WATCHED_MINUTES} minutes of its deployment`,
  regression && error_budget_left <= 0 && "it regressed, and the error budget is spent",
].filter(Boolean);

// Once the rollback has landed, the figures are about a release that is already on its way out.
const withdrawable = release === read("deploy/release.txt") && release !== read("deploy/healthy.txt");
const rollBack = withdrawable && grounds.length > 0;
console.log(rollBack ? `Roll back ${release}: ${grounds.join("; ")}.` : `Nothing to do about ${release}.`);
process.exitCode = rollBack ? 0 : 1;
