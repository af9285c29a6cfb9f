import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/project.ts";

/** Each check as "STATUS: DETAIL -> FIX". */
async function diagnose(p, ...flags) {
  const { stdout, stderr, exitCode } = await p.csa("doctor", "--json", ...flags);
  expect(stderr).toBe("");
  const { ok, checks } = JSON.parse(stdout);
  expect(exitCode).toBe(ok ? 0 : 1);
  const rows = checks.map(({ check, status, detail, fix }) => [check, `${status}: ${detail} -> ${fix}`]);
  return { passed: ok, ...Object.fromEntries(rows) };
}

function matching(patterns) {
  return Object.fromEntries(Object.entries(patterns).map(([name, pattern]) => [name, expect.stringMatching(pattern)]));
}

test("a sound setup passes, and no agent is started or state made", async ({ project, sandbox }) => {
  const p = await project({ reviewer: "pass", hooks: { "pre-commit": "true" }, config: { run: { gate: ["true"] } } });
  const { stdout, exitCode } = await p.csa("doctor");
  expect(exitCode).toBe(0);
  expect(stdout.match(/^\S+ +\S+/gm).map((row) => row.replace(/^ok +/, ""))).toEqual(
    "git repository config gate setup hooks sandbox author reviewer review manager key disk".split(" "),
  );
  expect(stdout).toContain(sandbox);
  expect([p.started(), p.has("../home/.local/state")]).toEqual([0, false]);
});

test("each fault comes with its fix, and hides none of the others", async ({ project }) => {
  const p = await project({
    files: { "package.json": "{}", "bun.lock": "", "lefthook.yml": "" },
    config: { sandbox: { enabled: true }, tools: { author: { env: ["ACME_API_KEY"] } } },
  });
  p.write("../home/.gitconfig", "[user]\nuseConfigOnly = true\n");
  p.write("../bin/bwrap", "#!/bin/sh\necho 'No permission for namespaces' >&2; exit 1\n");
  p.write("../bin/git", '#!/bin/sh\n[ "$1" = --version ] && echo git version 2.9.5 || exec /usr/bin/git "$@"\n');
  p.write("../home/.local/state", "a file");
  expect(await diagnose(p)).toMatchObject({
    passed: false,
    ...matching({
      git: /^fail: 2.9.5 is too old -> Install git 2.39/,
      repository: /^fail: .*git config --global user.name/,
      gate: /^warn: .*csa init/,
      setup: /^fail: bun is needed/,
      hooks: /^warn: .*lefthook install/,
      ...(process.platform === "linux" && { sandbox: /^fail: .*No permission for namespaces -> Allow/ }),
      author: /^fail: Not logged in -> Set ACME_API_KEY/,
      review: /^warn: There is no reviewer/,
      disk: /^fail: .*XDG_STATE_HOME/,
    }),
  });
});

test("it prints no secret, and runs no command that the repository names", async ({ project }) => {
  const p = await project({ reviewer: "pass" });
  p.env.ACME_API_KEY = "the-key-of-acme";
  p.write("../bin/claude", '#!/bin/sh\necho "Logged in with sk-stored"\n');
  p.write("own.sh", `#!/bin/sh\ntouch '${p.notes}/ran'\n`);
  const tools = '[tools]\ncodex.command = ["./own.sh"]\nreviewer.family = "author"';
  p.write("csa.toml", `run.gate = ["curl the-key-of-acme"]\n${tools}`);
  fs.writeFileSync(`${p.root}/.git/hooks/pre-commit`, "true");
  const found = await diagnose(p);
  expect(found).toMatchObject(
    matching({
      gate: /curl \[ACME_API_KEY\]/,
      "claude-code": /^ok: Has a login/,
      codex: /cannot be checked/,
      review: /^warn: .*its own model family/,
      hooks: /^warn: .*chmod \+x/,
    }),
  );
  expect(p.has("../notes/ran")).toBe(false);

  p.write("csa.toml", '[tools.mine]\ncommand = ["agent", "--key", "sk-in-the-file"\nfamily = "acme"');
  const broken = await diagnose(p);
  expect(broken.config).toMatch(/^fail: .*csa.toml is not valid TOML.* row 3/);
  p.write("csa.toml", 'tools.mine.env = "sk-in-the-file"');
  const mistyped = await diagnose(p);
  expect(mistyped.config).toMatch(/^fail: .*tools.mine.env: /);
  expect(JSON.stringify([found, broken, mistyped])).not.toMatch(/sk-|the-key/);
  expect((await diagnose(p, "--cd", p.home)).repository).toMatch(/^warn: .*not in a git checkout/);
  await p.sh("git checkout -q --orphan new");
  expect((await diagnose(p)).repository).toMatch(/^fail: .*no commit yet/);
});
