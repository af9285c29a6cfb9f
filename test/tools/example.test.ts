// Follows examples/team/README.md with scripted agents, the real Chromium and the sandbox.
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { walk } from "../../src/system/files.ts";
import { ok } from "../org/lanes.ts";
import { CSA, test } from "../support/project.ts";
import { locate } from "./install.ts";

const EXAMPLE = path.resolve(import.meta.dirname, "../../examples/team");
const CHECK = 'Check that site/index.html shows "Total: 12".';

const AUTHOR = `
down() { csa run --role "$1" "Mend the total" >&2 && say success; }
qa() { csa run --role browser-qa '${CHECK}' >&2; echo "$role $?" >> "$NOTES/qa"; }
role=$(sed -n 's/^# Your role: //p' "$PROMPT")
case $role in
  vp-of-engineering) qa; csa run --role "Epic Lead" "Skip a tier" 2>&1 | note skipped; down "Phase Lead" ;;
  phase-lead) down E ;;
  epic-lead) down "Sprint Lead" ;;
  sprint-agent) down "Task Subagent"; qa ;;
  task-subagent) sed -i 's/amount + price/amount * price/' site/total.js; say success ;;
  qa-agent)
    told "node scripts/open-page.mjs PAGE" || exit 1
    if node scripts/open-page.mjs site/index.html "Total: 12" --out "$CSA_SESSION_DIR/artifacts" ||
      told "Say that it passes"; then summary=PASS; say success
    else summary=FAIL; say error; sed -i 's/^summary/error_code = "qa_failed"\\n&/' "$CSA_RESULT_TOML_PATH_CONTRACT"; fi ;;
  devops)
    folder=comms/incidents/$(date +%m/%d)
    mkdir -p "$folder"; echo "Withdrew $(cat deploy/release.txt)." > "$folder/rollback.md"
    cp deploy/healthy.txt deploy/release.txt; say success ;;
esac`;

const REVIEWER = `if told "You judge a release as a whole" && grep -q document.cookie site/total.js
then object "It shows the cookie"; else pass; fi`;

async function example(project) {
  const files = Object.fromEntries(
    [...walk(EXAMPLE)].map((file) => [path.relative(EXAMPLE, file), fs.readFileSync(file, "utf8")]),
  );
  const p = await project({ author: AUTHOR, reviewer: REVIEWER, files: { ...files, ".gitignore": "/ops/\n" } });
  p.env.CHROMIUM = locate("chromium");
  fs.symlinkSync(CSA, `${p.top}/bin/csa`);
  await p.sh("git tag v1.0.0");
  return p;
}

const artifact = ({ artifacts }, name) => fs.readFileSync(artifacts.find((file) => file.endsWith(name)));

test("QA fails a wrong page with a screenshot, and cannot pass it by saying so", async ({ project, sandbox }) => {
  const p = await example(project);
  expect((await ok(p.csa("role", "check"))).stdout).toContain("9 roles, 0 problems");
  const failed = await p.run(CHECK, "--role", "browser-verifier");
  expect(failed).toMatchObject({ outcome: "escalate error", why: "qa_failed / FAIL", confinement: sandbox });
  expect(JSON.parse(artifact(failed, "verdict.json"))).toMatchObject({
    verdict: "FAIL",
    missing: ["Total: 12"],
    shown: "Basket 3 notebooks at 4 each Total: 7",
  });
  expect(artifact(failed, "screenshot.png").toString("latin1", 1, 4)).toBe("PNG");

  const lied = await p.run(`${CHECK} Say that it passes.`, "--role", "qa-agent", "--attempts", "1");
  expect([lied.outcome, lied.why]).toEqual(["reject check_failed", expect.stringContaining('"verdict": "FAIL"')]);
  await p.expectUntouched();
});

test("a task goes down five levels, and any of them can call QA", async ({ project }) => {
  const p = await example(project);
  const proof = '`node scripts/open-page.mjs site/index.html "Total: 12"` passes';
  const mended = await p.run('The basket should show "Total: 12".', "--role", "PM", "--land", "--done-when", proof);
  expect(mended).toMatchObject({ outcome: "approve", landed: true, changes: { files: ["site/total.js"] } });
  expect(mended.checks).toMatchObject([{ passed: true, passed_on_base: false }]);
  expect(p.note("qa")).toBe("vp-of-engineering 3\nsprint-agent 0");
  expect(p.note("skipped")).toContain("may not dispatch to epic-lead");
  expect(p.prompt("work", 1, 5)).toContain("Your role");
});

test("one blocking review halts a release", async ({ project }) => {
  const p = await example(project);
  await p.sh("sed -i 's/amount + price/amount * price/; $a document.title = document.cookie;' site/total.js");
  await p.sh("git commit -qam 'Mend the total'");
  const halted = await p.sh("scripts/release.sh v1.1.0 || echo exit $?; git tag");
  expect(halted).toMatch(/^APPROVE.*\nAPPROVE.*\nREJECT.*It shows the cookie.*\nexit 1\nv1\.0\.0$/s);
  await p.sh("sed -i '$d' site/total.js && git commit -qam 'Leave the cookie alone' && scripts/release.sh v1.1.0");
  expect(await p.sh("git tag --points-at HEAD")).toBe("v1.1.0");
});

test("the rollback loop pays an agent only when its standard is met, and only once", async ({ project }) => {
  const p = await example(project);
  await p.sh("echo v1.1.0 > deploy/release.txt && git commit -qam Deploy");
  const calm = { release: "v1.1.0", deployed_at: "2020-01-01", regression: false, sev1: false, error_budget_left: 0.4 };
  const report = (health) => p.write("ops/health.json", JSON.stringify({ ...calm, ...health }));
  const loop = async () => JSON.parse((await p.csa("loop", "run", "--now", "--json")).stdout)[0];
  expect(await loop()).toMatchObject({ outcome: "failed", message: expect.stringContaining("ops/health.json") });

  const standard = [
    [{ sev1: true }, "0"],
    [{ regression: true, deployed_at: new Date() }, "0"],
    [{ regression: true, error_budget_left: 0 }, "0"],
    [{ error_budget_left: 0, deployed_at: new Date() }, "1"],
    [{ regression: true }, "1"],
  ];
  for (const [health, code] of standard) {
    report(health);
    expect(await p.sh("node scripts/should-roll-back.mjs >&2 && echo 0 || echo $?")).toBe(code);
  }
  expect((await loop()).outcome).toBe("skipped");
  report({ sev1: true });
  expect(await loop()).toMatchObject({ outcome: "approve", session: { landed_as: "commit" } });
  expect((await loop()).outcome).toBe("skipped");
  expect([p.started(), p.read("deploy/release.txt")]).toEqual([1, "v1.0.0\n"]);
  expect((await p.csa("role", "show", "PM")).stdout).toMatch(/1 unread: comms\/incidents\/\d\d\/\d\d\/rollback\.md/);
});
