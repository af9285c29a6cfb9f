import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { setStage, TASK } from "../../demo/stage.js";
import manifest from "../../package.json" with { type: "json" };
import { HAS_SANDBOX } from "../support/project.ts";

const PACKAGE = path.resolve(import.meta.dirname, "../..");

const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "csa-install-")));
const source = path.join(top, "source");
const url = `git+${pathToFileURL(source).href}`;
const scratch = (name: string) => fs.mkdtempSync(path.join(top, `${name} `));

/** What `npm run` and vitest add to a user's shell. Their PATH would hide a missing build tool. */
const ADDED = /^(npm_(package|lifecycle)_|npm_config_(\w+_)?prefix$|GIT_|NODE_ENV$)/;
const programs = (process.env.PATH ?? "").split(":").filter((folder) => !folder.endsWith("node_modules/.bin"));
const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !ADDED.test(name)));
const env = { ...inherited, PATH: programs.join(":"), npm_config_prefer_offline: "true", npm_config_audit: "false" };
const shell = execa({ cwd: top, env, extendEnv: false });

/** The working tree, with what is not yet committed, as a repository of its own. */
beforeAll(async () => {
  const { stdout } = await shell({ cwd: PACKAGE })`git ls-files -z --cached --others --exclude-standard`;
  for (const file of stdout.split("\0").filter((name) => name && fs.existsSync(path.join(PACKAGE, name)))) {
    fs.cpSync(path.join(PACKAGE, file), path.join(source, file));
  }
  await shell`git init ${source}`;
  await commit();
});

afterAll(() => fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 }));

async function commit() {
  const git = shell({ cwd: source, env: { GIT_CONFIG_GLOBAL: "/dev/null" } });
  await git`git add --all`;
  await git`git -c user.name=Test -c user.email=test@example.com commit --message Snapshot`;
}

async function freshClone() {
  const clone = scratch("clone");
  await shell`git clone ${source} ${clone}`;
  return clone;
}

async function expectMainJob(csa: string) {
  const run = await setStage(scratch("stage"));
  const flags = ["--land", "--json", ...(HAS_SANDBOX ? [] : ["--no-sandbox"])];
  const { stdout } = await run`${csa} run ${TASK.objective} --done-when ${TASK.doneWhen} ${flags}`;
  const { stdout: head } = await run`git rev-parse HEAD`;
  expect(JSON.parse(stdout)).toMatchObject({ decision: "approve", attempts: 3, landed: true, commit: head });
}

test("`npm ci` in a fresh clone builds a csa that works", async () => {
  const clone = await freshClone();
  expect(fs.existsSync(path.join(clone, "dist"))).toBe(false);
  await shell({ cwd: clone })`npm ci`;
  await expectMainJob(path.join(clone, "bin/csa.js"));
});

test("the tarball installs offline, with no other package, and installs again", async () => {
  const [clone, prefix] = [await freshClone(), scratch("prefix")];
  const { stdout } = await shell({ cwd: clone })`npm pack --json --pack-destination ${top}`;
  const [{ filename, files }] = JSON.parse(stdout);
  fs.rmSync(clone, { recursive: true });
  expect(files.map((file) => file.path)).toEqual(
    expect.arrayContaining([
      "LICENSE",
      "bin/package.json",
      "contracts/report.schema.json",
      "dist/THIRD-PARTY-LICENSES.txt",
    ]),
  );
  for (const _time of ["first", "second"]) {
    await shell`npm install --global --offline --prefix ${prefix} ${path.join(top, filename)}`;
    await expectMainJob(path.join(prefix, "bin/csa"));
  }
  expect(fs.readdirSync(path.join(prefix, "lib/node_modules", manifest.name))).not.toContain("node_modules");
});

test("a git URL installs, and installing it again brings the newer commit", async () => {
  const prefix = scratch("prefix");
  const csa = path.join(prefix, "bin/csa");
  await shell`npm install --global --prefix ${prefix} ${url}`;
  expect((await shell`${csa} --version`).stdout).toBe(manifest.version);
  await expectMainJob(csa);

  await shell({ cwd: source })`npm version 99.0.0 --no-git-tag-version`;
  await commit();
  await shell`npm install --global --prefix ${prefix} ${url}`;
  expect((await shell`${csa} --version`).stdout).toBe("99.0.0");
  await expectMainJob(csa);
});

test("the lockfile names no registry, so that it installs from any", () => {
  const lockfile = fs.readFileSync(path.join(PACKAGE, "package-lock.json"), "utf8");
  expect(lockfile.includes('"resolved"'), "run `npm install --omit-lockfile-registry-resolved`").toBe(false);
});
