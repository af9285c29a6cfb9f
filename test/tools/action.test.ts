// action.yml's own steps, run as GitHub's runner would run them after actions/checkout, against local remotes.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import vm from "node:vm";
import { execa } from "execa";
import { afterAll, beforeAll, expect } from "vitest";
import { parse, stringify } from "yaml";
import { LINE, PASSES, trustOwnKey, vouch } from "../receipt/support.ts";
import { HAS_SANDBOX, MENDED, TASK, test } from "../support/project.ts";
import { locate } from "./install.ts";

const PACKAGE = path.resolve(import.meta.dirname, "../..");
const read = (file: string) => fs.readFileSync(path.join(PACKAGE, file), "utf8");
const ACTION = parse(read("action.yml"));
const [BUILD, ...STEPS] = ACTION.runs.steps;

const action_path = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "csa-action-")));

/** An action arrives as its repository's files, with nothing installed or built. */
beforeAll(async () => {
  const { stdout } = await execa({ cwd: PACKAGE })`git ls-files -z --cached --others --exclude-standard`;
  for (const file of stdout.split("\0").filter((name) => name && fs.existsSync(path.join(PACKAGE, name))))
    fs.cpSync(path.join(PACKAGE, file), path.join(action_path, file));
  const built = await runStep(
    BUILD,
    { github: { action_path } },
    { env: { ...process.env, npm_config_prefer_offline: "true" } },
  );
  expect(built.exitCode, built.all).toBe(0);
}, 300_000);

afterAll(() => fs.rmSync(action_path, { recursive: true, force: true }), 300_000);

/** The action's expressions are also JavaScript, once a missing property gives nothing instead of an error. */
function expand(text, contexts) {
  const evaluate = (expression) => vm.runInNewContext(expression.replaceAll(".", "?."), { ...contexts }) ?? "";
  return text.replace(/\$\{\{(.*?)\}\}/g, (_all, expression) => evaluate(expression));
}

function runStep(step, contexts, { cwd, env }) {
  const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, expand(value, contexts)]);
  return execa("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", expand(step.run, contexts)], {
    cwd: step["working-directory"] ? expand(step["working-directory"], contexts) : cwd,
    env: { ...env, ...Object.fromEntries(own) },
    extendEnv: false,
    reject: false,
    all: true,
  });
}

/** Opens a pull request for the project's HEAD in ../hub, checks out its merge at depth 1, and runs the action there. */
async function runAction(p, { inputs: given = {}, fork, event } = {}) {
  const head = await p.sh("git rev-parse HEAD");
  await p.sh(`git push -qf ../hub HEAD:refs/pull/1/head
    merge=$(git -C ../hub commit-tree -m Merge -p main -p ${head} $(git -C ../hub merge-tree --write-tree main ${head}))
    git -C ../hub update-ref refs/pull/1/merge $merge
    rm -rf ../runner; mkdir -p ../runner/home; git init -q ../runner/work; cd ../runner/work
    git remote add origin 'file://${p.top}/hub'
    git -c protocol.version=2 fetch -q --no-tags --prune --no-recurse-submodules --depth=1 origin +$merge:refs/remotes/pull/1/merge
    git checkout -q --force refs/remotes/pull/1/merge`);
  const repo = fork
    ? { full_name: "fork/project", clone_url: `file://${fork}` }
    : { full_name: "team/project", clone_url: "unused" };
  const pull_request = { base: { ref: "main" }, head: { sha: head, repo } };
  const github = { action_path, repository: "team/project", event: event ?? { pull_request } };
  const defaults = Object.entries(ACTION.inputs).map(([name, input]) => [name, expand(input.default, { github })]);
  const contexts = { github, inputs: { ...Object.fromEntries(defaults), ...given } };
  const env = { ...p.env, HOME: `${p.top}/runner/home`, GITHUB_STEP_SUMMARY: p.write("../runner/summary.md", "") };
  let result;
  for (const step of STEPS) {
    result = await runStep(step, contexts, { cwd: `${p.top}/runner/work`, env });
    if (result.exitCode !== 0) break;
  }
  return { exitCode: result.exitCode, log: result.all, summary: p.read("../runner/summary.md") };
}

async function withHub(project) {
  const p = await project();
  await trustOwnKey(p);
  await p.sh('git clone -q --bare . ../hub; git remote add origin "$PWD/../hub"; git switch -qc work');
  return p;
}

const ended = (exitCode, summary) => ({ exitCode, summary: expect.stringMatching(summary) });

test("the build installs none of Temporal's packages, and leaves the lockfile as it is", () => {
  expect(fs.readdirSync(path.join(action_path, "node_modules"))).not.toContain("@temporalio");
  expect(fs.readFileSync(path.join(action_path, "package-lock.json"), "utf8")).toBe(read("package-lock.json"));
});

test("actionlint accepts the workflow, the action and each of its steps", async ({ project }) => {
  const p = await project();
  const lint = async (workflow) => {
    p.write(".github/workflows/csa.yml", workflow);
    const { exitCode, stdout } = await execa(locate("actionlint"), ["-no-color"], { cwd: p.root, reject: false });
    return { exitCode, stdout };
  };
  const clean = { exitCode: 0, stdout: "" };
  expect(await lint(read("docs/workflow.yml"))).toEqual(clean);

  p.write("action/action.yml", read("action.yml"));
  const local = read("docs/workflow.yml").replace("OWNER/csa-runner@main", "./action");
  expect(await lint(`${local}        with:\n          exact: true\n`)).toEqual(clean);
  expect((await lint(`${local}        with:\n          exakt: true\n`)).stdout).toContain(
    'input "exakt" is not defined',
  );

  // It does not look into an action's steps, so they are given to it as those of a workflow.
  const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: "string" }]));
  const env = Object.fromEntries(Object.entries(ACTION.inputs).map(([name, input]) => [name, input.default]));
  const jobs = { steps: { "runs-on": "ubuntu-latest", env, steps: ACTION.runs.steps } };
  expect(await lint(stringify({ on: { workflow_call: { inputs } }, jobs }))).toEqual(clean);
});

test("it verifies a pull request in a shallow checkout, by the base branch as it is now", async ({ project }) => {
  const p = await withHub(project);
  await p.run(TASK, "--land");
  expect(await runAction(p)).toMatchObject(ended(1, /not verified[^]*none at all/));
  await p.csaWith({ reject: true }, "push");
  await p.sh(`git switch -q main; touch newer; git add newer; git commit -qm Newer; git push -q origin main
    git switch -q work; git merge -q --no-edit main; git push -q origin base:refs/tags/main`);
  const rerun = { rerun: "true", exact: "True", sandbox: `${HAS_SANDBOX}` };
  expect(await runAction(p, { inputs: rerun })).toMatchObject(
    ended(0, /: verified[^]*2 commits[^]*1 check passed again/),
  );

  await p.sh("touch mine; git add mine; git commit -qm '##[error]Mine'");
  const { exitCode, log, summary } = await runAction(p);
  expect({ exitCode, summary }).toMatchObject(ended(1, /Mine.*\*\*no\*\*.*csa check --commit/));
  expect(log).toMatch(/^::stop-commands::(.{36})\n[^]*##\[error]Mine[^]*\n::\1::$/);
  await vouch(p, ["HEAD"]);
  await p.csaWith({ reject: true }, "push");
  expect(await runAction(p, { inputs: { keys: `\n${LINE} another\r\n` } })).toMatchObject(ended(0, /3 commits/));
});

test("it reads a fork's receipts, serves a merge queue, and stops at what it cannot read", async ({ project }) => {
  const p = await withHub(project);
  p.write("lib/double.sh", MENDED);
  await p.json("check", ...PASSES);
  await p.sh("git commit -qam Mend");
  expect(await runAction(p, { fork: p.root.replace(" ", "%20") })).toMatchObject(ended(0, /: verified/));
  expect(await runAction(p, { fork: `${p.top}/deleted` })).toMatchObject(ended(1, /not verified/));

  await p.csaWith({ reject: true }, "push");
  const [base_sha, head_sha] = (await p.sh("git rev-parse main work")).split("\n");
  expect(await runAction(p, { event: { merge_group: { base_sha, head_sha } } })).toMatchObject(ended(0, /1 commit/));
  expect(await runAction(p, { event: {} })).toMatchObject({
    exitCode: 2,
    log: expect.stringContaining("no pull request"),
  });
  expect(await runAction(p, { inputs: { exact: "yes" } })).toMatchObject({
    exitCode: 2,
    log: expect.stringContaining("true or false"),
  });
});
