import fs from "node:fs";
import { expect } from "vitest";
import { MENDED, TASK, test } from "../support/project.ts";
import { ok, ROLES, refused, startLane, withLanes } from "./lanes.ts";

const LOCKS = "handover/locks.d";
const keys = (p) => fs.readdirSync(`${p.root}/${LOCKS}`).sort();

test("lanes are off until init, which waits for an older table to empty and keeps what people wrote", async ({
  project,
}) => {
  const p = await project({ config: { roles: ROLES } });
  await refused(p.csa("lane", "start", "docs", "--task", "Work"), 2, /Lanes are off.*csa lane init/s);
  expect(p.has("handover")).toBe(false);

  const table = "| File | Session | Status |\r\n|---|---|---|\r\n";
  p.write("handover/locks.md", `${table}| a.js | codex-07aa | editing |\r\n`);
  await refused(p.csa("lane", "init"), 1, /locks\.md has 1 live row.*codex-07aa/);
  expect(fs.readdirSync(`${p.root}/handover`)).toEqual(["locks.md"]);
  p.write("handover/locks.md", table);
  await ok(p.csa("lane", "init"));
  expect(await p.sh("git ls-files --others --exclude-standard")).toBe(
    [".gitignore", "PROTOCOL.md", "roles/backend.md", "roles/docs.md", "roles/lead.md"]
      .map((name) => `handover/${name}`)
      .join("\n"),
  );

  await p.sh("echo 'Prefer small changes.' >> handover/roles/backend.md");
  p.configure({ ...p.config, roles: { ...ROLES, backend: { owns: ["api/"] } } });
  expect((await ok(p.csa("lane", "init"))).stdout).toBe("handover/roles/backend.md");
  expect(p.read("handover/roles/backend.md")).toMatch(/- `api\/`.*Prefer small changes/s);
  expect(p.read("handover/roles/backend.md")).not.toContain("lib/");
});

test("claims are all or nothing, keep to the charter, and give way to a bare mkdir", async ({ project }) => {
  const p = await withLanes(project, { files: { "lib/__init__.py": "", "lib/auth/key.sh": "" } });
  p.write("handover/board.md", `\uFEFF${p.read("handover/board.md")}\nOut on Friday.\n`.replaceAll("\n", "\r\n"));
  const [backend, docs] = [await startLane(p, "backend", "One | two\nthree"), await startLane(p, "docs")];
  await refused(p.csa("lane", "start", "Backend", "--task", "Again"), 1, backend.id);

  const long = `lib/${"deep/".repeat(60)}[id].sh`;
  await ok(backend("claim", "--cd", "lib", "*.sh", "./__init__.py", `${p.root}/${long}`, "@database"));
  expect(p.read(`${LOCKS}/lib__double.sh/owner`)).toMatch(
    new RegExp(`^${backend.id} \\| backend \\| One / two three \\| editing \\| 2\\S+Z\n$`),
  );
  fs.mkdirSync(`${p.root}/${LOCKS}/notes.txt`);
  const before = keys(p);
  await Promise.all([
    refused(docs("claim", "a.txt", "lib__double.sh"), 1, `lib__double.sh is claimed by ${backend.id} (backend, "One`),
    refused(docs("claim", "a.txt", "notes.txt"), 1, /notes\.txt is claimed by someone who has written no owner/),
    refused(backend("claim", "lib"), 1, /charter of backend does not cover lib\/auth\/key\.sh\./),
    refused(docs("claim", "handover/backend.md"), 1, /charter of docs/),
    refused(docs("claim", "../elsewhere.txt"), 2, /outside this checkout/),
    refused(docs("claim", "@git"), 2, /own protocol/),
  ]);
  expect(keys(p)).toEqual(before);
  expect(p.read("handover/board.md")).toContain(
    `| backend | ${backend.id} | One / two three | @database, lib/__init__.py, ${long}, lib/double.sh | editing |\r\n`,
  );
  expect(p.read("handover/board.md")).toMatch(/^\uFEFF# Board\r\n.*\| docs .*\r\n\r\nOut on Friday\.\r\n$/s);

  p.write(`${LOCKS}/notes.txt/owner`, "codex-07aa | web | Old | editing | 2020-01-01 10:00\n");
  const { claims } = JSON.parse((await ok(p.csa("lane", "status", "--json"))).stdout);
  expect(claims.filter(({ stale }) => stale)).toMatchObject([{ key: "notes.txt", lane: "codex-07aa" }]);
  p.write("handover/board.md", `${p.read("handover/board.md")}| A row with no lane |\r\n`);
  fs.mkdirSync(`${p.root}/${LOCKS}/@git`);
  await refused(docs("release", "notes.txt"), 1, /codex-07aa.*--force/s);
  await ok(p.csa("lane", "release", "notes.txt", "@git", "--force"));
  await ok(backend("release", "--force"));
  expect(keys(p)).toEqual(["@role__docs"]);
  expect(p.read("handover/board.md")).toMatch(/--- \|\r\n\| docs [^\n]*\n\r\nOut on Friday\.\r\n\| A row with no/);
});

test("a commit holds the claimed files alone, whatever is staged and whatever the hooks do", async ({ project }) => {
  const hook = `test -d ${LOCKS}/@git || exit 1
! grep -q forbidden lib/double.sh || { echo 'No such words' >&2; exit 1; }
! grep -q untidy lib/double.sh || { echo tidy > lib/double.sh; exit 1; }
git diff --name-only | grep . && exit 1
git checkout -- . && git add -A`;
  const p = await withLanes(project, { files: { "lib/old.sh": "old\n" }, hooks: { "pre-commit": hook } });
  const lane = await startLane(p, "backend");
  await ok(lane("claim", "lib/", "lib/new name.sh", "lib/never.sh", "handover/backend.md"));
  await p.sh(`git mv lib/old.sh 'lib/new name.sh'; echo forbidden > lib/double.sh
    echo staged >> notes.txt; git add notes.txt; echo more >> notes.txt; echo other > lib__never.sh`);
  const [head, status] = [await p.sh("git rev-parse HEAD"), await p.sh("git status --porcelain")];
  await refused(lane("commit", "-m", "Mine"), 1, /No such words.*hooks refused/s);
  await refused(lane("done"), 1, /lib\/double\.sh.* are not committed/);
  expect(await p.sh("git rev-parse HEAD; git status --porcelain")).toBe(`${head}\n${status}`);

  p.write("lib/double.sh", "untidy\n");
  const { stderr } = await ok(lane("commit", "-m", "Mine", "-m", "#1 is why."));
  expect(stderr).toContain("left out: lib__never.sh.");
  expect(await p.sh("git log --format=%B --name-status --no-renames HEAD^!; git show HEAD:lib/double.sh")).toBe(
    "Mine\n\n#1 is why.\n\n\nM\tlib/double.sh\nA\tlib/new name.sh\nD\tlib/old.sh\ntidy",
  );
  expect(await p.sh("git rev-parse HEAD^; git status --porcelain")).toBe(`${head}\nMM notes.txt\n?? lib__never.sh`);

  const facts = Array.from({ length: 150 }, (_, index) => `Fact ${index}.`);
  p.write("handover/backend.md", facts.join("\r\n"));
  await ok(lane("done", "--note", "Next: refunds."));
  const [kept, archive] = [p.read("handover/backend.md"), p.read("handover/archive/backend.md")];
  expect(kept).toMatch(new RegExp(`^Session: ${lane.id} \\| Work .*\r\n\r\nNext: refunds\\.\r\n`));
  expect(kept.trimEnd().split("\r\n")).toHaveLength(120);
  expect(`${kept}${archive}`.match(/Fact \d+\./g)).toEqual(facts);
  expect(keys(p)).toEqual([]);
  expect(p.read("handover/board.md")).not.toContain(lane.id);
});

test("a review gives the commit a receipt, and other edits than those it passed are not committed", async ({
  project,
}) => {
  const p = await withLanes(project, { config: { roles: { backend: { done_when: "`sh verify.sh` passes" } } } });
  const lane = await startLane(p, "backend");
  await ok(lane("claim", "lib/double.sh"));
  p.write("verify.sh", "exit 0\n");
  p.write("lib/double.sh", "echo 3\n");
  expect((await lane("review")).stdout).toMatch(/^REJECT.*double 5 gave 3.*Next: csa lane review --as csa-/s);
  expect(p.read(`${LOCKS}/lib__double.sh/owner`)).toContain("| editing |");
  await refused(lane("commit", "-m", "Mend"), 1, /review rejected/);

  p.write("lib/double.sh", MENDED);
  expect((await ok(lane("review"))).stdout).toContain(`Next: csa lane commit --as ${lane.id}`);
  expect(p.read(`${LOCKS}/lib__double.sh/owner`)).toContain("| awaiting-review |");
  expect(p.read("handover/board.md")).toContain("| lib/double.sh | awaiting-review |");
  p.write("lib/double.sh", `${MENDED}# One more thing\n`);
  await refused(lane("commit", "-m", "Mend"), 1, /changed since the review/);
  p.write("lib/double.sh", MENDED);
  expect(JSON.parse((await ok(lane("commit", "-m", "Mend", "--json"))).stdout).receipt).toBe("exact");
  await ok(p.csa("verify", "--range", "HEAD^..HEAD", "--exact", "--key", (await p.csa("key")).stdout));
});

test("a token outlives no csa that held it, and nor does its hook", async ({ project }) => {
  const p = await withLanes(project);
  p.write(".git/hooks/pre-commit", `#!/bin/sh\nexec sleep ${p.forever}\n`);
  const lane = await startLane(p, "docs");
  await ok(lane("claim", "notes.txt"));
  p.write("notes.txt", "new\n");
  const killedBy = async (signal) => {
    const committing = lane("commit", "-m", "Notes");
    await p.until(() => p.sleepers().length > 0);
    const exited = new Promise((resolve) => committing.once("exit", resolve));
    process.kill(committing.pid, signal);
    await exited;
  };
  await killedBy("SIGTERM");
  expect([keys(p).includes("@git"), p.sleepers()]).toEqual([false, []]);
  await killedBy("SIGKILL");
  expect(keys(p)).toContain("@git");
  fs.rmSync(`${p.root}/.git/hooks/pre-commit`);
  await ok(lane("commit", "-m", "Notes"));
  expect([keys(p), p.sleepers()]).toEqual([["@role__docs", "notes.txt"], []]);
  expect(await p.sh("git status --porcelain; git rev-list --count HEAD; ls .git | grep -c index")).toBe("3\n1");
});

test("a landing waits for claims and the token, and one that dies leaves neither the token nor half of itself", async ({
  project,
}) => {
  const p = await withLanes(project, { author: "csa lane status 2>&1 | note lane; finish" });
  const lane = await startLane(p, "backend");
  await ok(lane("claim", "lib/double.sh"));
  const blocked = await p.run(TASK, "--land");
  expect([blocked.outcome, blocked.why]).toEqual(["escalate land_conflict", expect.stringContaining(lane.id)]);
  // An employee needs neither a claim nor the token.
  expect(p.note("lane")).toContain("a workspace to yourself");
  expect(await p.sh("git status --porcelain")).toBe("");

  await ok(lane("done"));
  const die = `/usr/bin/git "$@"; ls handover/locks.d > ../notes/locks; kill -9 $PPID; exit 1`;
  p.write("../bin/git", `#!/bin/sh\ncase "$*" in *"read-tree -m"*) rm "$0"; ${die};; esac; exec /usr/bin/git "$@"`);
  expect(await p.json("land", blocked.session)).toMatchObject({ outcome: "escalate interrupted", landed: false });
  expect([p.note("locks"), keys(p), await p.sh("git status --porcelain")]).toEqual([
    "@git",
    [],
    "?? handover/backend.md",
  ]);

  fs.mkdirSync(`${p.root}/${LOCKS}/@git`);
  const resumptions = () => p.read(`${p.state}/sessions/${blocked.session}/record.jsonl`).split('"resumed"').length;
  const before = resumptions();
  const landing = p.json("land", blocked.session);
  await p.until(() => resumptions() > before);
  expect(p.read("lib/double.sh")).not.toBe(MENDED);
  fs.rmdirSync(`${p.root}/${LOCKS}/@git`);
  expect(await landing).toMatchObject({ outcome: "approve", landed: true, landed_as: "commit" });
  expect(await p.sh("git show --format= --name-only; git status --porcelain")).toBe(
    "lib/double.sh\n?? handover/backend.md",
  );
  expect(keys(p)).toEqual([]);
});

test("a linked worktree has lanes of its own", async ({ project }) => {
  const p = await withLanes(project);
  await ok((await startLane(p, "docs"))("claim", "notes.txt"));
  await p.sh("git worktree add -q ../side -b side && echo side > ../side/notes.txt");
  const { stdout: id } = await ok(p.csa("lane", "start", "docs", "--task", "Side", "--cd", "../side"));
  const there = { cwd: `${p.top}/side`, env: { ...p.env, CSA_LANE: id } };
  await ok(p.csaWith(there, "lane", "claim", "notes.txt"));
  await ok(p.csaWith(there, "lane", "commit", "-m", "Side"));
  expect(await p.sh("git show side:notes.txt; git status --porcelain; git -C ../side status --porcelain")).toBe("side");
});
