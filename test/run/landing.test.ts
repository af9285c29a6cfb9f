import { expect } from "vitest";
import { MENDED, OPEN_TASK, TASK, test } from "../support/project.ts";

test("the commit that was checked is the one that lands, once", async ({ project }) => {
  const p = await project({
    author: "touch lib/a; git add -A; git commit -qm One; rm lib/a; mend; git commit -qam Two; say success",
  });
  const { session, commit } = await p.run();
  await p.sh("touch lib/double.sh");
  const landings = await Promise.all([p.json("land", session), p.json("land", session)]);
  expect(landings).toMatchObject([
    { landed: true, commit },
    { landed: true, commit },
  ]);
  expect(await p.sh("git log --format='%H %s'; git status --porcelain")).toBe(`${commit} Two\n${p.start} Start`);
});

test("the commit is signed where the user signs, and staged, unstaged and untracked work stays exactly as it was", async ({
  project,
}) => {
  const p = await project({ author: "grep -q unstaged notes.txt && test -f draft && finish" });
  const state = "git diff --cached; git diff; git status --porcelain; git stash list";
  const before = await p.sh(
    `echo staged >> notes.txt; git add notes.txt; echo unstaged >> notes.txt; touch draft; ${state}`,
  );
  const signer = String.raw`cat > /dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\nx\n-----END PGP SIGNATURE-----\n'`;
  await p.sh(
    `git config commit.gpgsign true; git config gpg.program '${p.write("../signer", `#!/bin/sh\n${signer}`)}'`,
  );
  expect(await p.run(TASK, "--land")).toMatchObject({ landed_as: "commit", commit: await p.sh("git rev-parse HEAD") });
  expect(await p.sh("git cat-file commit HEAD")).toContain("gpgsig");
  expect(await p.sh(state)).toBe(before);
  expect(await p.sh("git show --format= --name-only")).toBe("lib/double.sh");
});

test("a change to uncommitted files lands as uncommitted edits, and what it replaces can be had back after a clean", async ({
  project,
}) => {
  const p = await project({ author: "echo agent >> notes.txt; finish" });
  await p.sh("echo mine >> notes.txt; git add notes.txt; echo '# only here' >> lib/double.sh");
  const { stdout } = await p.csa("run", OPEN_TASK, "--land");
  expect(stdout).toMatch(/^APPROVE, landed as uncommitted edits/);
  expect([p.read("notes.txt"), p.read("lib/double.sh")]).toEqual([expect.stringMatching(/mine\nagent\n$/), MENDED]);
  expect(await p.sh("git rev-parse HEAD; git status --porcelain")).toBe(`${p.start}\n M lib/double.sh\nMM notes.txt`);

  const { session, notes } = await p.json("session", "result", /Session (\w+)/.exec(stdout)[1]);
  expect(notes).toEqual([expect.stringContaining(`refs/csa/before/${session}`)]);
  await p.csa("session", "clean", "--days", "0");
  expect(await p.sh(`git gc -q --prune=now; git show refs/csa/before/${session}:lib/double.sh`)).toContain("only here");
});

test("a change that fails without the uncommitted work lands as uncommitted edits", async ({ project }) => {
  const p = await project({ author: "echo 'echo $(($1 * $(cat factor)))' > lib/double.sh; say success" });
  p.write("factor", "2");
  expect(await p.run(TASK, "--land")).toMatchObject({ outcome: "approve", landed_as: "edits" });
  expect(await p.sh("sh verify.sh; git rev-parse HEAD")).toBe(p.start);
});

test("once the uncommitted work is committed, the change lands as a commit on it", async ({ project }) => {
  const p = await project({ author: "echo agent >> notes.txt; finish" });
  await p.sh("echo mine >> notes.txt");
  const { session } = await p.run(OPEN_TASK);
  await p.sh("git commit -qam Mine");
  expect((await p.json("land", session)).landed_as).toBe("commit");
  expect(await p.sh("git log --format=%s; git status --porcelain")).toBe("Double the number\nMine\nStart");
});

/** Each has its name, what sets it up, what clears it, and the reason that it gives. */
const OBSTACLES = {
  "a file of the user's": [
    ["an edit made meanwhile", "echo mine >> notes.txt", "git checkout -q notes.txt", /notes.txt changed after/],
    ["an untracked file", "mkdir new; echo mine > new/file", "rm -r new", /new\/file changed after/],
    [
      "an ignored file",
      "echo new >> .git/info/exclude; mkdir new; echo mine > new/file",
      "rm -r new",
      /overwrite new\/file,/,
    ],
    ["an ignored file where a folder goes", "echo mine > new", "rm new", /overwrite new,/],
    [
      "an ignored folder where a file goes",
      "mkdir -p new/file; echo mine > new/file/inner",
      "rm -r new",
      /overwrite new\/file\/inner,/,
    ],
  ],
  "the state of the repository": [
    [
      "a merge in progress",
      "git switch -qc side; git commit -q --allow-empty -m Side; git switch -q main; git merge -q --no-ff --no-commit side",
      "git merge --abort",
      /merge is in progress/,
    ],
    [
      "a conflicting commit",
      "sed -i s/one/uno/ notes.txt; git commit -qam Uno",
      "git reset -q --hard HEAD~",
      /notes.txt.*resolve/,
    ],
    [
      "signing that fails",
      "git config commit.gpgsign true; git config gpg.program false",
      "git config commit.gpgsign false",
      /commit could not be made/,
    ],
    [
      "an edit that is only staged",
      "echo mine >> notes.txt; git add notes.txt; git show HEAD:notes.txt > notes.txt",
      "git reset -q",
      /git refused.*notes.txt/,
    ],
    ["a locked branch", "touch .git/refs/heads/main.lock", "rm .git/refs/heads/main.lock", /main.lock/],
  ],
};

test.for(Object.entries(OBSTACLES))(
  "%s stops the landing with nothing changed, until it is out of the way",
  async ([, obstacles], { project }) => {
    const added = String.raw`mkdir new; echo x > new/file; echo x > "$(printf 'lib/caf\351')"`;
    const p = await project({ author: `sed -i s/one/eins/ notes.txt; ${added}; finish`, reviewer: "pass" });
    const { session } = await p.run(OPEN_TASK);
    const state = "git rev-parse HEAD; git ls-files -s; find . -name .git -prune -o -type f -exec cksum {} + | sort";
    for (const [what, obstruct, clear, why] of obstacles) {
      const before = await p.sh(`${obstruct}; ${state}`);
      expect(await p.json("land", session), what).toMatchObject({
        outcome: "escalate land_conflict",
        why: expect.stringMatching(why),
        next: what === "a conflicting commit" ? `csa run --session ${session} --land` : `csa land ${session}`,
      });
      expect(await p.sh(state), what).toBe(before);
      await p.sh(clear);
    }
    expect(await p.json("land", session)).toMatchObject({ outcome: "approve", landed: true });
  },
);

test("on a branch that moved, the merged tree is checked, hooks and all", async ({ project }) => {
  const p = await project({ hooks: { "pre-commit": "test ! -e frozen" } });
  const { session } = await p.run();
  await p.sh("echo 'exit 1' >> verify.sh; git commit -qam Stricter");
  expect((await p.json("land", session)).outcome).toBe("escalate check_failed");
  await p.sh("git revert --no-edit HEAD; touch frozen; git add frozen; git commit -qnm Freeze");
  expect((await p.json("land", session)).decision).toBe("escalate");
  await p.sh("git mv frozen thawed; git commit -qm Thaw");
  const { commit } = await p.json("land", session);
  expect(await p.sh("git log -2 --format=%s; git rev-parse HEAD")).toBe(`Double the number\nThaw\n${commit}`);
});

test("among newer files, the next command lands again if only setup fails, and sends back work that fails", async ({
  project,
}) => {
  const p = await project({
    author: "told 'wants a mark' && touch lib/mark; finish",
    reviewer: "pass",
    config: { run: { setup: ["test ! -e outage.lock"] } },
  });
  const { session } = await p.run();
  await p.sh("touch outage.lock; git add -A; git commit -qm Outage");
  expect(await p.json("land", session)).toMatchObject({ decision: "escalate", next: `csa land ${session}` });

  await p.sh(
    `rm outage.lock; echo 'test -e lib/mark || { echo "wants a mark"; exit 1; }' >> verify.sh; git commit -qam Stricter`,
  );
  const { outcome, next } = await p.json("land", session);
  expect([outcome, next]).toEqual(["escalate check_failed", `csa run --session ${session} --land`]);
  expect(await p.json(...next.split(" ").slice(1))).toMatchObject({ outcome: "approve", landed: true });
  expect(p.has("lib/mark")).toBe(true);
});

test("--land stays off a branch that the user switched to, but csa land goes ahead", async ({ project }) => {
  const p = await project({ author: "hold; finish" });
  const id = await p.detach(TASK, "--land");
  await p.sh("git switch -qc other");
  p.release();
  expect(await p.json("session", "wait", id)).toMatchObject({
    outcome: "escalate land_conflict",
    why: expect.stringMatching(/main.*other/),
  });
  await p.expectUntouched();
  await p.json("land", id);
  expect(await p.sh("git rev-list --count main..other")).toBe("1");
});

/** A `git` that kills the supervisor, or itself, in place of one step of the landing, or just after it. */
function killAt(p, step, when, victim = "$PPID") {
  const script = `case "$*" in *"${step}"*) rm "$0"; ${when === "after" ? '/usr/bin/git "$@";' : ""} kill -9 ${victim}; exit 1;; esac; exec /usr/bin/git "$@"`;
  p.write("../bin/git", `#!/bin/sh\n${script}`);
}

test("a landing whose git is killed is undone at once, and one whose supervisor is killed at any step is whole or undone", async ({
  project,
}) => {
  const p = await project({ author: "rm notes.txt; echo x > lib/new; finish" });
  const { session } = await p.run(OPEN_TASK);
  killAt(p, "read-tree -m", "after", "$$");
  expect(await p.json("land", session)).toMatchObject({ decision: "escalate", landed: false });
  await p.expectUntouched();

  for (const [when, step, landed] of [
    ["after", "fast-import", false],
    ["before", "read-tree -m", false],
    ["after", "read-tree -m", false],
    ["after", "update-ref -m", true],
  ]) {
    const moment = `${when} git ${step}`;
    killAt(p, step, when);
    expect(await p.json("land", session), moment).toMatchObject({
      landed,
      outcome: landed ? "approve" : "escalate interrupted",
    });
    expect(p.has("../bin/git"), moment).toBe(false);
    if (!landed) expect(await p.sh("git rev-parse HEAD; git status --porcelain"), moment).toBe(p.start);
    expect(await p.sh("git ls-tree -r refs/notes/csa | grep -c receipts/ || true"), moment).toBe(landed ? "1" : "0");
  }
  await p.json("land", session);
  expect(await p.sh("git rev-list --count HEAD; git status --porcelain")).toBe("2");
  expect(p.read("lib/double.sh")).toBe(MENDED);
});

test("callers who land at once each get one checked commit", async ({ project }) => {
  const p = await project({ author: 'touch "lib/$(grep -o "piece-[a-z]" "$PROMPT" | head -1)"; say success' });
  const names = ["a", "b", "c", "d", "e"].map((letter) => `piece-${letter}`);
  const results = await Promise.all(
    names.map((name) => p.run(`Add ${name}`, "--done-when", `lib/${name} exists`, "--land")),
  );
  expect(results.map(({ landed_as }) => landed_as)).toEqual(names.map(() => "commit"));
  expect(await p.sh("git rev-list --count HEAD; git status --porcelain; ls lib | wc -l")).toMatch(/^6\s+6$/);
});

test("an ignored file whose name is not UTF-8 is not overwritten", async ({ project }) => {
  const name = String.raw`"$(printf 'lib/caf\351')"`;
  const p = await project({ author: `echo agent > ${name}; finish` });
  const { session } = await p.run();
  await p.sh(`echo 'caf*' >> .git/info/exclude; echo mine > ${name}`);
  expect((await p.json("land", session)).outcome).toBe("escalate land_conflict");
  expect(await p.sh(`cat ${name}`)).toBe("mine");
});
