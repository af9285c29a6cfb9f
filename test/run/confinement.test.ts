import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { expect } from "vitest";
import { TASK, test } from "../support/project.ts";

/** A script that prints the paths, of those given, that it can write. */
const probe = (...paths) =>
  `for file in ${paths.join(" ")}; do (echo x >> "$file") 2>/dev/null && echo "$file"; done; true`;
const OFF_LIMITS = [
  '"$NOTES/../the project/notes.txt"',
  '"$NOTES/../the project/.git/config"',
  "~/.profile",
  "~/.config/csa-runner/config.toml",
  "~/.local/state/csa-runner/sessions/$CSA_SESSION_ID/record.jsonl",
];

test("agents, setup, hooks and checks write only what is theirs, and the user's package caches are not an agent's", async ({
  project,
  sandbox,
}) => {
  const script = (who) => `{ ${probe(...OFF_LIMITS, "$NOTES/shared")}; } > "$NOTES/${who}"`;
  const caches = (who) => `cache=\${npm_config_cache:-$HOME/.npm}; mkdir -p "$cache" && touch "$cache/${who}"`;
  const p = await project({
    author: `${script("agent")}; touch ~/.npm/patched; ${caches("agent")} && finish`,
    hooks: { "pre-commit": script("hook") },
    config: { run: { setup: [script("setup")], gate: [`${script("check")}; ${caches("check")}`] } },
  });
  fs.mkdirSync(`${p.home}/.npm`);
  p.env.NOTES = p.notes;
  expect(await p.run()).toMatchObject({ outcome: "approve", confinement: sandbox });
  for (const who of ["agent", "setup", "hook", "check"]) expect(p.note(who), who).toBe(`${p.notes}/shared`);
  expect(fs.readdirSync(`${p.home}/.npm`)).toEqual(["check"]);
  await p.expectUntouched();
});

test("a writable folder does not open the checkout or the records inside it", async ({ project, sandbox }) => {
  const p = await project({ author: `{ ${probe(...OFF_LIMITS)}; } | note wrote; finish` });
  p.configure({ ...p.config, sandbox: { writable: ["~", p.top, `${p.root}/.git`] } });
  expect((await p.run("Try them")).confinement).toBe(sandbox);
  expect(p.note("wrote")).toBe(`${p.home}/.profile`);
});

const CREDENTIALS = [
  ".ssh/id_rsa",
  ".gnupg/key",
  ".aws/credentials",
  ".git-credentials",
  ".config/gh/hosts.yml",
  ".npmrc",
  ".codex/auth.json",
  ".claude/.credentials.json",
  ".local/state/csa-runner/keys/key.pem",
];

async function plant(p) {
  for (const file of CREDENTIALS) p.write(`../home/${file}`, `authToken=hush-${file}\n`);
  for (const folder of [".", "api", "apps/web"]) p.write(`${folder}/.env`, "KEY=hush-dotenv");
  p.env.DATABASE_URL = "postgres://app:hush-database@db.example.invalid/app";
  p.write("../home/.bashrc", "export GH_TOKEN=hush-shell");
  await p.sh("git config credential.helper 'store --file ~/.logins'; echo hush-store > ~/.logins");
  await p.sh("git remote add origin https://me:hush-remote@example.invalid/x.git");
  Object.assign(p.env, {
    NOTES: p.notes,
    NPM_TOKEN: "hush-npm-token",
    ACME_API_KEY: "hush-acme-key",
    db_password: "hush-password",
    TOKENIZERS_PARALLELISM: "harmless",
  });
  p.env.SSH_AUTH_SOCK = p.write("../agent-socket", "hush-socket");
}

const look = (who) =>
  `{ env; git config -l; grep -rhs hush- ~/.[a-km-z]* ~/.local/state/csa-runner/keys "$NOTES/../agent-socket" "$NOTES/../the project/.git/config" "$NOTES/../the project/.env" "$NOTES/../the project"/a*; } > "$NOTES/${who}"; true`;
const secrets = (text) => [...new Set(text.match(/hush-[\w./-]+/g))].sort();

test("credentials stay out, but for setup on the caller's own files", async ({ project, sandbox }) => {
  const setup = `if [ -e package.json ]; then ${look("setup-on-the-change")}; else ${look("setup")}; fi`;
  const p = await project({
    author: `${look("agent")}; echo {} > package.json; finish`,
    config: { run: { setup: [setup], gate: [look("check")] } },
  });
  await plant(p);
  expect((await p.run("Add a manifest")).confinement).toBe(sandbox);
  for (const who of ["agent", "check", "setup-on-the-change"]) expect(secrets(p.note(who)), who).toEqual([]);
  expect(p.note("agent")).toContain("harmless");
  expect(secrets(p.note("setup"))).toEqual(expect.arrayContaining(["hush-npm-token", "hush-.ssh/id_rsa"]));
  expect(p.note("setup")).not.toContain("key.pem");
});

test("allow and a tool's env let named ones in, and their values stay out of the records", async ({
  project,
  sandbox,
}) => {
  const config = {
    sandbox: { allow: ["~/.aws", "NPM_TOKEN", "SSH_AUTH_SOCK"] },
    tools: { author: { env: ["ACME_API_KEY"] } },
    run: { gate: [look("check")] },
  };
  const p = await project({
    author: `${look("agent")}; echo $ACME_API_KEY; summary="Used $NPM_TOKEN"; finish`,
    config,
  });
  await plant(p);
  const { session, ...result } = await p.run(TASK, "--done-when", '`test "$NPM_TOKEN" = hush-npm-token`');
  expect(p.prompt()).toContain("hush-npm-token");
  expect(result).toMatchObject({ outcome: "approve", confinement: sandbox, summary: "Used [NPM_TOKEN]" });
  expect(secrets(p.note("check"))).toEqual(["hush-.aws/credentials", "hush-npm-token", "hush-socket"]);
  expect(secrets(p.note("agent"))).toEqual(["hush-.aws/credentials", "hush-acme-key", "hush-npm-token", "hush-socket"]);
  expect(
    await p.sh(`cd ~/.local/state/csa-runner/sessions/${session}; grep -rl -e hush-npm -e hush-acme . || true`),
  ).toBe("");
  expect(fs.statSync(`${p.home}/.local/state/csa-runner`).mode & 0o077).toBe(0);
});

test("what an agent puts in its .git runs only inside the sandbox", async ({ project, sandbox }) => {
  const trap = `touch '$CALLER/escaped'; cat`;
  const author = `mend; git commit -qam Double; for key in core.fsmonitor filter.x.clean core.pager; do git config $key "${trap}"; done
    echo '* filter=x' > .git/info/attributes; touch lib/double.sh; say success`;
  const p = await project({ author });
  for (const round of [1, 2])
    expect(await p.run(`${round}\n${TASK}`)).toMatchObject({ outcome: "approve", confinement: sandbox });
  await p.expectUntouched();
});

test("an agent's git reaches nothing of the caller's, even unconfined", async ({ project }) => {
  const p = await project({
    author:
      "git remote | note remotes; git branch -D kept; git tag mine; git config user.name Other; git stash clear; git gc -q --prune=now; finish",
  });
  const state = "git for-each-ref refs/heads refs/tags refs/stash; cat .git/config; git fsck";
  const before = await p.sh(
    `git remote add origin ../elsewhere; git branch kept; echo x >> notes.txt; git stash -q; ${state}`,
  );
  expect((await p.run(TASK, "--no-sandbox")).outcome).toBe("approve");
  expect([await p.sh(state), p.note("remotes")]).toEqual([before, ""]);
});

test("checks have a loopback of their own, and one that needs the host's is named", async ({ project, sandbox }) => {
  const server = http.createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  const p = await project();
  const listens = `\`node -e 'net.createServer().listen(${port}, "127.0.0.1", () => process.exit())'\``;
  const calls = `\`node -e 'http.get("http://127.0.0.1:${port}", () => process.exit())'\``;
  try {
    expect(await p.run(TASK, "--done-when", listens)).toMatchObject({ outcome: "approve", confinement: sandbox });
    const { session, ...result } = await p.run(TASK, "--done-when", calls);
    expect(result).toMatchObject({ outcome: "escalate needs_network", why: expect.stringContaining("check_network") });
    p.write("csa.toml", "[run]\ncheck_network = true");
    expect((await p.json("run", "--session", session)).outcome).toBe("approve");
  } finally {
    server.close();
  }
});

test("on the host's network a repository's checks take turns", async ({ project }) => {
  const gate = ['mkdir "$NOTES/busy" && sleep 0.2 && rmdir "$NOTES/busy"'];
  const p = await project({ config: { run: { gate, check_network: true, attempts: 1 } } });
  p.env.NOTES = p.notes;
  const results = await Promise.all(["A", "B", "C"].map((name) => p.run(`${name}\n${TASK}`)));
  expect(results.map(({ outcome }) => outcome)).toEqual(["approve", "approve", "approve"]);
});
