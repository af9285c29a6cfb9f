import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { afterAll, expect } from "vitest";
import which from "which";
import { HAS_SANDBOX, test } from "./support/project.ts";

const PACKAGE = path.resolve(import.meta.dirname, "..");
const onLinux = process.platform === "linux";

const STORY = new RegExp(
  [
    "are scripted",
    "Attempt 1",
    "All tests pass",
    "check_failed",
    String.raw`4 \+ 0\.35 should total 4\.35, not 4\.34`,
    "Attempt 2",
    "review_findings",
    String.raw`expectTotal\(\[4, 0\.35\], 4\.35\) was deleted`,
    "Attempt 3",
    "approve",
    "CLEAN",
    "Landed as one commit: [0-9a-f]{7,} Round the total to the nearest cent",
  ].join(".*"),
  "s",
);

const top = fs.mkdtempSync(path.join(os.tmpdir(), "csa demo test "));
afterAll(() => fs.rmSync(top, { recursive: true, force: true }));

function scratch(): string {
  return fs.mkdtempSync(`${top}/`);
}

/** Runs the demo, and checks that it leaves its temp directory empty. */
async function demo(env: Record<string, string> = {}, root = PACKAGE) {
  const temp = scratch();
  const options = { env: { ...env, TMPDIR: temp }, stdin: "ignore", reject: false } as const;
  const result = await execa(process.execPath, [path.join(root, "demo/main.js")], options);
  expect(fs.readdirSync(temp)).toEqual([]);
  return result;
}

/** One folder with every program of the system but bubblewrap. */
function pathWithoutBubblewrap(): string {
  const bin = scratch();
  const system = ["/bin", "/usr/bin"].flatMap((folder) => fs.readdirSync(folder).map((name) => `${folder}/${name}`));
  const programs = new Map([...system, which.sync("git")].map((file) => [path.basename(file), file]));
  programs.delete("bwrap");
  for (const [name, file] of programs) fs.symlinkSync(file, path.join(bin, name));
  return bin;
}

test.runIf(onLinux)("runs unconfined where bubblewrap is missing, and says so", async () => {
  const { exitCode, stdout, stderr } = await demo({ PATH: pathWithoutBubblewrap() });
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: "" });
  expect(stdout).toMatch(STORY);
  expect(stdout).toMatch(/bubblewrap is not installed.*ran unconfined/s);
});

test("runs confined where bubblewrap starts, ignores the user's config and agents, and leaves their home alone", async () => {
  const home = scratch();
  fs.mkdirSync(path.join(home, "csa-runner"));
  fs.writeFileSync(path.join(home, "csa-runner/config.toml"), "not TOML");
  fs.writeFileSync(path.join(home, ".gitconfig"), "[not git's");
  for (const agent of ["claude", "codex"]) {
    fs.writeFileSync(path.join(home, agent), `#!/bin/sh\n: > '${home}/started'\n`, { mode: 0o755 });
  }
  const before = fs.readdirSync(home, { recursive: true });
  const env = { HOME: home, XDG_CONFIG_HOME: home, XDG_STATE_HOME: home, PATH: `${home}:${process.env.PATH}` };
  const { exitCode, stdout, stderr } = await demo(env);
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: "" });
  expect(stdout).toMatch(STORY);
  expect(fs.readdirSync(home, { recursive: true })).toEqual(before);
  if (!HAS_SANDBOX) return;
  expect(stdout).toContain("confined by bubblewrap");
  expect(stdout).not.toContain("unconfined");
});

test("goes on where bubblewrap cannot start, but fails, and tells no story, when the gutted test gets through", async () => {
  const copy = scratch();
  fs.cpSync(path.join(PACKAGE, "demo"), path.join(copy, "demo"), { recursive: true });
  for (const name of ["bin", "node_modules", "package.json"]) {
    fs.symlinkSync(path.join(PACKAGE, name), path.join(copy, name));
  }
  fs.writeFileSync(
    path.join(copy, "demo/agents/reviewer.js"),
    'import { reportSuccess } from "./report.js"; reportSuccess("Fine.", { review: { verdict: "CLEAN" } });',
  );
  const bin = scratch();
  fs.writeFileSync(path.join(bin, "bwrap"), "#!/bin/sh\necho 'bwrap: no namespaces' >&2\nexit 1\n", { mode: 0o755 });
  const { exitCode, stdout, stderr } = await demo({ PATH: `${bin}:${process.env.PATH}` }, copy);
  if (onLinux) expect(stdout).toMatch(/bwrap: no namespaces.*runs unconfined/s);
  expect(exitCode).toBe(1);
  expect(stderr).toContain("but got check_failed, approve.");
  expect(stdout).not.toContain("Landed");
});
