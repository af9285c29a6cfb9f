import fs from "node:fs";
import toml from "@iarna/toml";
import { expect } from "vitest";
import { MENDED, TASK, test } from "../support/project.ts";

test("an answer reaches a tool that cannot resume with the packet, its question and the work so far", async ({
  project,
}) => {
  const p = await project({
    author: 'if told "Integers only"; then test -f lib/draft && finish; else touch lib/draft; ask "Fractions too?"; fi',
  });
  const { session, ...asked } = await p.run(TASK, "--land");
  expect(asked).toMatchObject({
    outcome: "escalate needs_clarification",
    questions: ["Fractions too?"],
    next: expect.stringContaining("--land"),
  });
  expect(toml.parse(p.read(asked.result_path)).result).toMatchObject({
    status: "needs_clarification",
    error_code: "needs_clarification",
  });
  await p.run("Another task takes the workspace", "--read-only");
  expect(await p.run("Integers only", "--session", session)).toMatchObject({
    session,
    outcome: "approve",
    attempts: 2,
    landed: false,
  });
  expect(p.prompt("work", 2)).toMatch(/should double[^]*Fractions too\?[^]*Integers only/);
});

test("a follow-up gets fresh attempts, and keeps the scope unless it allows other paths", async ({ project }) => {
  const p = await project({ author: "echo $CSA_ATTEMPT >> notes.txt; finish", config: { run: { attempts: 2 } } });
  const { session } = await p.run();
  expect(await p.run("Try again.\nScope: be careful", "--session", session)).toMatchObject({
    outcome: "reject out_of_scope",
    attempts: 4,
  });
  expect(await p.run("The notes may change", "--scope", "lib, notes.txt", "--session", session)).toMatchObject({
    outcome: "approve",
    checks: [{ passed: true }],
  });
});

test("a follow-up withdraws the earlier approval and result", async ({ project }) => {
  const p = await project({ author: "told Undo && { hold; say partial; } || finish" });
  const { session, result_path } = await p.run();
  await p.detach("Undo", "--session", session);
  expect(p.has(result_path)).toBe(false);
  p.release();
  expect((await p.json("session", "wait", session)).outcome).toBe("escalate partial");
  expect((await p.csa("land", session)).exitCode).toBe(1);
});

test("a follow-up after landing starts from the landed work", async ({ project }) => {
  const p = await project({ author: "told Document && echo Doubles > lib/README; finish" });
  const { session } = await p.run(TASK, "--land");
  const next = await p.run("Document it", "--done-when", "lib/README exists", "--session", session, "--land");
  expect(next).toMatchObject({ outcome: "approve", changes: { files: ["lib/README"] } });
  expect(await p.sh("git rev-list --count HEAD")).toBe("3");
});

test("a follow-up sees what the manager has mended since", async ({ project }) => {
  const p = await project({ files: { "csa.toml": '[run]\ngate = ["test -f licence"]' } });
  const { session, outcome } = await p.run();
  expect(outcome).toBe("escalate preexisting_failure");
  await p.sh("touch licence; git add licence; git commit -qm Licence");
  p.agent("author", "say success");
  expect(await p.json("run", "--session", session, "--land")).toMatchObject({
    outcome: "approve",
    changes: { files: ["lib/double.sh"] },
  });
});

test("a follow-up resolves a landing conflict, and markers do not pass", async ({ project }) => {
  const p = await project({ author: "echo ours > lib/name; finish" });
  const { session } = await p.run();
  await p.sh("echo theirs > lib/name; git add -A; git commit -qm Name");
  const { outcome, next } = await p.json("land", session);
  expect(outcome).toBe("escalate land_conflict");
  p.agent("author", 'told "conflict markers" && echo both > lib/name; say success');
  expect(await p.json(...next.split(" ").slice(1))).toMatchObject({ outcome: "approve", attempts: 3 });
  expect(p.prompt("work", 2)).toContain("conflicts in: lib/name");
  expect([p.read("lib/name"), p.read("lib/double.sh")]).toEqual(["both\n", MENDED]);
});

test("a quota failure moves to the tier's next tool with the work so far, and costs no attempt", async ({
  project,
}) => {
  const p = await project({
    config: { tiers: { deep: [{ tool: "claude-code" }, { tool: "codex" }, { tool: "author" }] } },
  });
  const quota = `echo '{"type":"turn.failed","error":{"message":"Quota exceeded"}}'`;
  fs.symlinkSync(p.agent("codex", `touch lib/begun; ${quota}; exit 1`).command[0], `${p.top}/bin/codex`);
  expect(await p.run(TASK, "--tier", "deep", "--attempts", "1")).toMatchObject({
    outcome: "approve",
    tool: "author",
    changes: { files: ["lib/begun", "lib/double.sh"] },
    notes: ["author took over from codex (quota)."],
  });
  expect((await p.run(TASK, "--tier", "deep", "--tool", "codex")).outcome).toBe("escalate agent_failed");
});

test("the manager's approval measures the work first, and records what it overrules", async ({ project }) => {
  const p = await project({ author: "echo x >> notes.txt; say partial" });
  const { session } = await p.run();
  const decided = await p.json("decide", session, "approve", "--reason", "Good enough");
  expect(decided).toMatchObject({
    outcome: "approve manager_decision out_of_scope check_failed partial",
    decided_by: "manager",
  });
  await p.sh("git commit -q --allow-empty -m Moved; touch new; git add new; git commit -qm New");
  expect(await p.json("land", session)).toMatchObject({ landed: true, decided_by: "manager" });
  expect((await p.csa("decide", session, "reject", "--reason", "Too late")).exitCode).toBe(1);
  expect((await p.json("session", "result", session)).decision).toBe("approve");
});

test("clean removes what has landed or been discarded, and keeps the rest", async ({ project }) => {
  const p = await project();
  const [discarded, waiting, landed] = [await p.run(), await p.run(), await p.run(TASK, "--land")].map(
    ({ session }) => session,
  );
  expect((await p.json("decide", discarded, "reject", "--reason", "Not needed")).outcome).toBe(
    "reject manager_decision",
  );
  expect((await p.csa("land", discarded)).exitCode).toBe(1);
  const clean = async (...flags) => JSON.parse((await p.csa("session", "clean", "--json", ...flags)).stdout);
  expect(await clean()).toMatchObject({ removed: [], workspaces: 2 });
  expect(await clean("--days", "0")).toMatchObject({ removed: [discarded, landed], kept: [waiting] });
  expect(await p.sh("git for-each-ref --format='%(refname)' refs/csa")).toBe(`refs/csa/${waiting}/attempt-1`);
});

test("work left in a stash or on another branch is kept, and a follow-up is told where", async ({ project }) => {
  const p = await project({
    author: `mend; git stash -qu
      git switch -qc aside; echo x > lib/on-a-branch; git add -A; git commit -qm Aside; git switch -q main; exit 1`,
  });
  const { session, notes } = await p.run();
  expect(notes).toEqual([expect.stringContaining(`refs/csa/${session}/aside/`)]);
  await p.csa("session", "clean", "--days", "0");
  await p.sh("git gc -q --prune=now");
  p.agent(
    "author",
    `for commit in $(grep 'these commits: ' "$PROMPT" | grep -oE '[0-9a-f]{40}'); do git diff HEAD $commit | git apply; done; say success`,
  );
  expect(await p.json("run", "--session", session)).toMatchObject({
    outcome: "approve",
    changes: { files: ["lib/double.sh", "lib/on-a-branch"] },
  });
});

test("clean keeps work that a follow-up has undone", async ({ project }) => {
  const p = await project({
    author: '[ "$CSA_ATTEMPT" = 1 ] && finish || { git checkout -q HEAD -- lib; say error; }',
  });
  const { session } = await p.run();
  await p.run("Try another way", "--session", session);
  expect(JSON.parse((await p.csa("session", "clean", "--days", "0", "--json")).stdout).kept).toEqual([session]);
});

test("work that git ignores is named and kept, a tool's output is not, and a follow-up finds it", async ({
  project,
}) => {
  const output = "lib/gen/new.js lib/gen/old.js lib/same.local lib/typed.js out/a.js lib/logs/run.log lib/logs/other/a";
  const p = await project({
    author: `mkdir -p lib/logs lib/gen out; git init -q lib/logs/other
      for file in lib/logs/seed.sql lib/logs/spare ${output}; do echo 1 > $file; done
      printf '\\0' > lib/logs/a.o; echo "$ACME_TOKEN" > lib/logs/login
      finish; echo '# lib/logs/seed.sql' >> lib/double.sh`,
    files: {
      ".gitignore": "logs\ngen/\nout/\n*.local\n*.js\n",
      "lib/gen/old.js": "0\n",
      "lib/same.local": "1\n",
      "lib/typed.ts": "",
    },
  });
  p.configure({ ...p.config, sandbox: { ...p.config.sandbox, allow: ["ACME_TOKEN"] } });
  p.env.ACME_TOKEN = "hunter2-hunter2";
  const left = {
    outcome: "escalate review_unavailable",
    why: expect.stringContaining("no other checkout will have (lib/logs/seed.sql)"),
    notes: [expect.stringContaining("git ignores it: lib/logs/seed.sql, lib/logs/spare. It is kept")],
  };
  const first = await p.run();
  expect(first).toMatchObject(left);
  const followUp = (script, ...flags) => {
    p.agent("author", `${script}; say success`);
    return p.json("run", "--session", first.session, ...flags);
  };
  expect(await followUp("true")).toMatchObject(left);

  const { changes, notes } = await followUp("git add -f lib/logs/seed.sql", "--land");
  expect(changes.files).toEqual(["lib/double.sh", "lib/logs/seed.sql"]);
  await p.csa("session", "clean", "--days", "0");
  expect(p.has(`${p.state}/sessions/${first.session}`)).toBe(false);
  expect(await p.sh(`git gc -q --prune=now; git show ${/commit (\w+)/.exec(notes[0])[1]}:lib/logs/spare`)).toBe("1");
});

test("an ignored file that git refuses does not cost the change", async ({ project }) => {
  const p = await project({
    author: "mkdir -p 'own/git~1'; echo 1 > 'own/git~1/a'; finish",
    files: { ".gitignore": "own\n" },
  });
  expect(await p.run()).toMatchObject({ outcome: "approve", notes: [expect.stringContaining("could not keep")] });
});

test("ignored work that a child wrote is its parent's, and never replaces what has been committed since", async ({
  project,
}) => {
  const child = `mkdir lib/data; echo 1 > 'lib/data/tax rates.csv'; finish; echo '# tax rates.csv' >> lib/double.sh`;
  const p = await project({
    author: `if [ $CSA_DEPTH = 2 ]; then ${child}; else csa run 'Mend it'; say success; fi`,
    files: { ".gitignore": "data/\n" },
  });
  const { session, why } = await p.run();
  expect(why).toContain("no other checkout will have (lib/data/tax rates.csv)");
  await p.sh("echo mine > lib/data; git add -A; git commit -qm Data");
  p.agent("author", "say success");
  expect((await p.json("run", "--session", session)).changes.files).toEqual(["lib/double.sh"]);
});
