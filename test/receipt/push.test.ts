import { expect } from "vitest";
import { push } from "../../src/flows/push/push.ts";
import { openRepository } from "../../src/workspace/repository.ts";
import { test } from "../support/project.ts";
import { found, newKey, payloadOf, TRUSTING, vouch } from "./support.ts";

const REMOTE = 'git init -q --bare -b main ../remote; git remote add origin "$PWD/../remote"';

test("people who push at once all get their receipts there", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  const names = ["a", "b", "c", "d"];
  await p.sh(`${REMOTE}; git push -q origin main`);
  // Every push has looked at the remote before the first one writes.
  p.write(
    "../remote/hooks/pre-receive",
    `#!/bin/sh\necho >> '${p.notes}/in'\nuntil [ "$(wc -l < '${p.notes}/in')" -ge 4 ]; do sleep 0.05; done\n`,
  );
  for (const name of names) {
    // The usual refspec for notes, which would have a plain fetch overwrite the receipts that are to go.
    await p.sh(`git clone -q -c 'remote.origin.fetch=+refs/notes/*:refs/notes/*' ../remote ../${name}
      cd ../${name}; git switch -qc ${name}; touch ${name}; git add -A; git commit -qm ${name}`);
    await vouch({ root: `${p.top}/${name}`, sh: (script) => p.sh(`cd ../${name}; ${script}`) }, ["HEAD"]);
  }
  const pushes = await Promise.all(names.map((name) => p.csa("push", "--cd", `../${name}`)));
  expect(pushes.map(({ stdout, stderr }) => stdout + stderr)).toEqual(
    names.map((name) => expect.stringMatching(`^Pushed ${name} .* to origin, with the receipts.$`)),
  );
  await p.sh("git fetch -q origin '+refs/*:refs/*' --update-head-ok; git merge -q --no-edit a b c d");
  expect(await found(p)).toBe("exact exact exact exact merge");
  expect(await p.sh("git -C ../a rev-parse --abbrev-ref '@{upstream}'")).toBe("origin/a");
});

test("a push never forces, obeys the pre-push hook, and says what a remote refused", async ({ project }) => {
  const p = await project({
    hooks: { "pre-push": 'cat >> ../notes/offered; test ! -e ../stop || { echo "Not today"; exit 1; }' },
  });
  expect(await p.csa("push")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no remote") });
  await p.sh(
    `${REMOTE}; git config remote.origin.push '+refs/heads/*:refs/heads/*'; touch a; git add a; git commit -qm A`,
  );
  expect((await p.csa("push")).stdout).toContain("There are no receipts");
  const pushed = await p.sh("git rev-parse HEAD");
  await vouch(p, ["HEAD"]);

  await p.sh("touch ../stop; git commit -q --allow-empty -m B");
  expect(await p.csa("push")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("Not today") });
  expect(p.note("offered")).not.toContain("refs/notes");
  await p.sh("rm ../stop; git reset -q HEAD~; git commit -q --amend -m Reworded");
  expect(await p.csa("push")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("never forces") });

  await p.sh(`git reset -q ${pushed}; touch b; git add b; git commit -qm B`);
  await vouch(p, ["HEAD"]);
  p.write("../remote/hooks/update", '#!/bin/sh\ncase $1 in refs/notes/*) echo "No notes here"; exit 1; esac\n');
  expect(await p.csa("push")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/neither was the branch[^]*No notes here/),
  });
  expect(await p.sh("git -C ../remote rev-parse main")).toBe(pushed);
  await p.sh("git switch -q --orphan unborn");
  expect(await p.csa("push")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no commit yet") });
});

const ADD = 'add() { echo "${2:-$1}" > "$1"; git add -A; git commit -qm "$1"; }; ';

/** The sessions of all the receipts among the remote's objects, whether or not a ref leads to them. */
async function published(p) {
  const objects = await p.sh("git -C ../remote cat-file --batch-all-objects --batch | tr -d '\\0'");
  const envelopes = objects.match(/^\{"payloadType".*/gm) ?? [];
  return envelopes
    .map((envelope) => JSON.parse(payloadOf(envelope)).predicate.session)
    .sort()
    .join(" ");
}

async function inCi(p, range: string) {
  await p.sh(
    "rm -rf ../ci; git clone -q --no-local ../remote ../ci; git -C ../ci fetch -q origin 'refs/notes/*:refs/notes/*'",
  );
  return found({ root: `${p.top}/ci` }, range);
}

const pushHere = async (p, request = {}) => push(await openRepository(p.root), request);

test("the receipts of a branch that is not pushed stay here, until it is", async ({ project }) => {
  const p = await project({ files: TRUSTING, hooks: { "pre-push": "test ! -e ../stop" } });
  await p.sh(`${ADD} ${REMOTE}; git config --add remote.origin.fetch '+refs/notes/*:refs/notes/*'
    git switch -qc private; add secret; add a; git switch -q main`);
  await vouch(p, ["private~"], { session: "secret" });
  await vouch(p, ["private"], { session: "twin" });
  expect(await pushHere(p)).toMatchObject({ receipts: false });

  await p.sh(`${ADD} add a; git commit -q --amend -m Reworded; git tag a; add later`);
  await vouch(p, ["a"], { session: "a" });
  await vouch(p, ["main"], { session: "later" });
  // As `csa pr` does, which pushes the commit that it has read.
  await pushHere(p, { branch: "main", commit: await p.sh("git rev-parse a") });
  expect([await published(p), await inCi(p, `${p.start}..origin/main`)]).toEqual(["a", "exact"]);

  await p.sh("git switch -q private; touch ../stop");
  await expect(pushHere(p)).rejects.toThrow("private was not pushed");
  expect(await published(p)).toBe("a");
  await p.sh("rm ../stop");
  await pushHere(p);
  expect([await published(p), await inCi(p, `${p.start}..origin/private`)]).toEqual(["a secret twin", "exact exact"]);
});

test("a rebase and a squash get the receipts that they carry over, and no others", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} ${REMOTE}; git switch -qc one; add a; git switch -qc two main; add b; add c; add unsent
    git switch -q main; add newer; git push -q origin main; git switch -qc work; git cherry-pick one
    git merge -q --squash two~; git commit -qm 'Moved squash'; git switch -qc three; add d; add e
    git switch -qc detour three~; add aside; git switch -q work; git merge -q --squash three; git commit -qm Squash`);
  const sessions = { a: "one", b: "two~2", c: "two~", unsent: "two", d: "three~", e: "three", aside: "detour" };
  for (const [session, commit] of Object.entries(sessions)) await vouch(p, [commit], { session });
  // An exact receipt that CI refuses is no reason to hold back one that it accepts.
  await vouch(p, ["work~2"], { session: "stranger" }, newKey());
  await p.sh("git branch -qD one two three; git reflog expire --expire=now --all; git gc -q --prune=now");
  await pushHere(p);
  expect(await published(p)).toBe("a b c d e stranger");
  expect(await inCi(p, "origin/main..origin/work")).toBe("carried_over carried_over carried_over");
});

test("what went to the remote by other means gets its receipts, and an approval its withdrawal", async ({
  project,
}) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} ${REMOTE}; git switch -qc old; add a; git switch -qc side main; add b; git cherry-pick old
    git switch -qc gone main; add c; git push -q origin side gone; git switch -q main
    git clone -q -b side ../remote ../other; cd ../other; add theirs; git push -q`);
  await vouch(p, ["old"], { session: "a" });
  await vouch(p, ["side~"], { session: "b" });
  await vouch(p, ["gone"], { session: "c" });
  const other = { root: `${p.top}/other`, sh: (script) => p.sh(`cd ../other; ${script}`) };
  await vouch(other, ["HEAD"], { session: "theirs" });
  await pushHere(other);
  await pushHere(p);
  expect(await inCi(p, `${p.start}..origin/side`)).toBe("exact carried_over exact");
  expect(await p.sh("git ls-tree -r refs/notes/csa | wc -l")).toBe("4");

  await p.sh("git push -q origin :gone");
  await vouch(p, ["gone"], { session: "c", decision: "reject" });
  await vouch(p, ["gone"], { session: "unrelated", decision: "reject" });
  await pushHere(p, { remote: `${p.top}/remote` });
  expect(await published(p)).toBe("a b c c theirs");
  await p.sh("git push -q origin gone");
  expect(await inCi(p, `${p.start}..origin/gone`)).toBe("withdrawn");
});

test("a range's receipt goes with its commits, for the squash that the remote may make", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} ${REMOTE}; add a; add b; git switch -qc undone; git revert --no-edit HEAD
    git switch -qc squash ${p.start}; git merge -q --squash main; git commit -qm Squash; git switch -q main`);
  await vouch(p, ["main~", "main"], { session: "part" });
  await vouch(p, ["squash"], { session: "range" });
  await vouch(p, ["undone"], { session: "undone" });
  await pushHere(p);
  expect(await published(p)).toBe("part part range");
});

test("so does that of a range that was rebased since, to where the remote is pushed to", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} ${REMOTE}; git switch -qc work; add a; add b
    git switch -qc squash main; git merge -q --squash work; git commit -qm Squash; git switch -q main`);
  await vouch(p, ["squash"], { session: "range" });
  await p.sh(`${ADD} add newer; git push -q origin main; git rebase -q main work
    git remote set-url origin /nowhere; git config "url.$PWD/../remote.pushInsteadOf" /nowhere`);
  await pushHere(p);
  expect(await published(p)).toBe("range");
});

test("a push takes its submodules' commits along and rewrites its URL once, where git is set to", async ({
  project,
}) => {
  const p = await project();
  await p.sh(`git config --global protocol.file.allow always; git clone -q --bare . ../inner
    git submodule -q add "$PWD/../inner" inner; git -C inner commit -q --allow-empty -m Newer; git commit -qam Inner
    ${REMOTE}; git config push.recurseSubmodules on-demand
    mkdir ../a; mv ../remote ../a; git config "url.$PWD/../a/.insteadOf" "$PWD/../"
    git -C inner remote set-url origin '${p.top}/inner'`);
  await vouch(p, ["HEAD"]);
  expect(await p.csa("push")).toMatchObject({ exitCode: 0 });
  expect(await p.sh("git -C ../inner log -1 --format=%s main")).toBe("Newer");
});
