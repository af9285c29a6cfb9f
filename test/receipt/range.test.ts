// Histories made with real git, and receipts signed for them directly.
import { createPrivateKey } from "node:crypto";
import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { verifyRange } from "../../src/flows/verify/range.ts";
import { storeReceipts } from "../../src/receipt/store.ts";
import { sha256 } from "../../src/system/digest.ts";
import { openRepository } from "../../src/workspace/repository.ts";
import { test } from "../support/project.ts";
import { found, LINE, newKey, signed, statuses, TRUSTING, vouch } from "./support.ts";

const ADD = 'add() { echo "${2:-$1}" > "$1"; git add -A; git commit -qm "$1"; }; ';

test("no change to a covered commit's files verifies, on its own base or on another", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} git mv notes.txt lib/notes; add a; git switch -qc other HEAD~; add b`);
  await vouch(p, ["main"]);
  const blobs = (await p.sh("git rev-parse main:a main:lib/notes other:b")).split("\n");
  const edit = fc.record({
    file: fc.constantFrom(
      "a",
      "A",
      "a/b",
      "b",
      "notes.txt",
      "lib/notes",
      "verify.sh",
      "csa.toml",
      '"\\377"',
      ".gitmodules",
    ),
    mode: fc.constantFrom("100644", "100755", "120000", "160000", "deleted"),
    blob: fc.constantFrom(...blobs),
  });
  const cases = fc.sample(fc.tuple(fc.boolean(), fc.array(edit, { maxLength: 2 })), { seed: 5, numRuns: 300 });

  // Each case is one commit on one of two bases. All hang under one merge, so that a single range holds them.
  const approved = `D notes.txt\nM 100644 ${blobs[0]} a\nM 100644 ${blobs[1]} lib/notes\n`;
  const line = ({ file, mode, blob }) =>
    mode === "deleted" ? `D ${file}\n` : `M ${mode} ${mode === "160000" ? p.start : blob} ${file}\n`;
  const commit = (mark, name, rest) =>
    `commit refs/heads/cases\nmark :${mark}\ncommitter T <t> 1 +0000\ndata ${name.length}\n${name}\n${rest}`;
  const stream = [[false, []], [true, []], ...cases].map(([rebased, edits], index) =>
    commit(
      index + 1,
      `${+rebased} ${index}`,
      `from ${rebased ? "other" : p.start}\n${approved}${edits.map(line).join("")}`,
    ),
  );
  const all = commit(1000, "all", `from other\n${stream.map((_, index) => `merge :${index + 1}\n`).join("")}`);
  p.write("../stream", stream.join("") + all);
  const trees = new Map(
    (await p.sh("git fast-import --quiet < ../stream; git log --format=%s,%T cases"))
      .split("\n")
      .map((row) => row.split(",")),
  );

  const { commits } = await verifyRange(p, { range: "other..cases" });
  const judged = commits.filter(({ subject }) => subject !== "all");
  const untouched = (subject) => trees.get(subject) === trees.get(subject[0] === "1" ? "1 1" : "0 0");
  expect(judged).toHaveLength(302);
  expect(judged.filter(({ subject, covered, status }) => status !== "empty" && covered !== untouched(subject))).toEqual(
    [],
  );
  expect(judged.filter(({ covered }) => !covered).length).toBeGreaterThan(150);
});

test("a rebase and a squash are carried over, but not a squash with a gap or an addition", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} add a; add b; add a again; git commit -q --allow-empty -m Nothing; git tag all`);
  await vouch(p, ["all~3", "all~1"]);
  expect(await found(p)).toBe("exact no_receipt exact empty");
  await p.sh(`git reset -q --soft ${p.start}; git commit -qm Squash`);
  expect(await found(p)).toBe("changed");
  await vouch(p, ["all~2"], { decided_by: "manager" });
  expect(await found(p)).toBe("override");
  await vouch(p, ["all~2"]);
  expect((await verifyRange(p, { range: "HEAD~.." })).commits).toMatchObject([
    { status: "carried_over", receipts: { length: 3 }, message: "Carried over: it squashes 3 approved changes." },
  ]);
  expect(await found(p, undefined, { exact: true })).toBe("not_exact");
  await p.sh("chmod +x a; git commit -qa --amend --no-edit");
  expect(await found(p)).toBe("changed");
  await p.sh(`${ADD} git switch -qc trunk ${p.start}; add c; git rebase -q trunk all`);
  expect(await found(p, "trunk...HEAD")).toBe("carried_over carried_over carried_over empty");
  expect((await verifyRange(p, { range: "HEAD~2..HEAD~" })).commits[0].message).toContain(
    "have not run on these files",
  );
  expect(await found(p, "trunk..", { exact: true })).toBe("not_exact not_exact not_exact empty");
});

test("a merge needs a receipt exactly if it adds, drops or resolves something", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} for b in a b c; do git switch -qc $b main; add $b; done; git switch -qc clash main; add a other`);
  const merged = async (script) => {
    await p.sh(`git switch -qf --detach a; ${script}`);
    return (await found(p)).split(" ").at(-1);
  };
  await vouch(p, ["a"]);
  expect(await merged("git merge -q --no-edit b")).toBe("merge");
  expect(await merged("git merge -q --no-edit b c")).toBe("merge");
  expect(await merged("git merge -q --no-edit b c; git rm -q c; git commit -q --amend --no-edit")).toBe("no_receipt");
  expect(await merged("git merge -q --no-edit -s ours b")).not.toBe("merge");
  expect(await merged("git merge -q --no-edit -s ours clash")).toBe("no_receipt");
  expect(await merged("git merge -q clash || git commit -qam Markers")).toBe("no_receipt");
  expect(await merged("git merge -q --no-commit b; touch evil; git add evil; git commit -qm Evil")).toBe("no_receipt");
  await vouch(p, ["HEAD"], { merged_trees: [await p.sh("git rev-parse b^{tree}")] });
  expect(await found(p, "HEAD^2..HEAD")).toBe("exact exact");

  // With the files of an approved commit, it would take back all that came after that.
  await p.sh(`${ADD} git switch -qc later a; add later`);
  expect(await merged("git switch -q --detach $(git commit-tree -m Back -p main -p later a^{tree})")).toBe(
    "no_receipt",
  );
});

test("a squash on a base that has moved is carried over, if it is the very same change", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} git switch -qc work; git rm -qr lib; add lib; add '"é" b'; add notes.txt mine
    git switch -q main; add newer; git merge -q --squash work; git commit -qm Squash`);
  await vouch(p, ["work~2", "work"]);
  expect(await found(p, "HEAD~..")).toBe("no_receipt");
  await vouch(p, ["work~"]);
  await p.sh("git branch -qD work; git reflog expire --expire=now --all; git gc -q --prune=now");
  const refs = await p.sh("git for-each-ref");
  expect(await found(p)).toBe("changed carried_over");
  expect(await found(p, "HEAD~..", { exact: true })).toBe("not_exact");
  expect(await p.sh("git for-each-ref")).toBe(refs);

  await p.sh("git tag squash; touch more; git add more; git commit -q --amend --no-edit");
  expect(await found(p, "HEAD~..")).toBe("no_receipt");
  await p.sh(`${ADD} git reset -q --hard squash~; add notes.txt theirs; git read-tree -mu squash; git commit -qm Over`);
  expect(await found(p, "HEAD~..")).toBe("no_receipt");
});

test("a range cannot vouch for its own key", async ({ project }) => {
  const p = await project();
  p.write("csa.toml", TRUSTING["csa.toml"]);
  await p.sh(`${ADD} add a`);
  await vouch(p, ["HEAD"]);
  expect(await found(p)).toBe("unknown_key");
});

test("a receipt counts for what it binds, and not for what its file's name says", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} add a; add b; add c`);
  const [first, a, b] = (await p.sh("git log --reverse --format=%T")).split("\n");
  const misnamed = (base_tree, result_tree, binds) => ({
    receipt: signed({ base_tree, result_tree }).receipt,
    envelope: signed({ base_tree, result_tree, ...binds }).envelope,
  });
  const start = await p.sh("git diff-tree -r -z HEAD~ HEAD | sha256sum | cut -c-16");
  await storeReceipts(await openRepository(p.root), [
    misnamed(first, a, { base_tree: b }),
    misnamed(a, b, { result_tree: first }),
    signed({ change: { ...signed().receipt.change, digest: start.padEnd(64, "0") } }),
  ]);
  expect(await found(p)).toBe("malformed malformed no_receipt");
});

test("replace refs and grafts hide nothing", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} add a; git tag good; git reset -q --hard HEAD~; add evil; git rm -q evil; add a`);
  await vouch(p, ["good"]);
  await p.sh(`git replace HEAD good; echo "$(git rev-parse HEAD) ${p.start}" > .git/info/grafts`);
  expect(await found(p)).toBe("changed no_receipt");
});

test("SHA-256 repositories and root commits are covered like any other", async ({ project }) => {
  const p = await project();
  await p.sh(
    `${ADD} rm -rf .git; git init -qb main --object-format=sha256; add a; git switch -q --orphan new; add b; add c`,
  );
  expect(await found(p, "main..new", { keys: [LINE] })).toBe("not_fetched not_fetched");
  await vouch(p, ["new~", "new"]);
  expect(await found(p, "main..new", { keys: [LINE] })).toBe("exact exact");
  await p.sh("git switch -q main; git cherry-pick new~");
  expect(await found(p, "main~..main", { keys: [LINE] })).toBe("carried_over");
});

test("other people's files in the store neither cover a commit nor hide a good receipt", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} add a; add b; add c; add d`);
  await vouch(p, ["HEAD~3"], {}, newKey());
  const trees = (await p.sh("git log --reverse --format=%T")).split("\n");
  const naming = (index) => signed({ base_tree: trees[index], result_tree: trees[index + 1] }).receipt;
  const envelopes = ["{", "x".repeat(2 ** 20 + 1), signed().envelope];
  const repository = await openRepository(p.root);
  await Promise.all(
    envelopes.map((envelope, index) => storeReceipts(repository, [{ receipt: naming(index + 1), envelope }])),
  );
  const { commits } = await verifyRange(p, { range: `${p.start}..` });
  expect(commits.map(({ message }) => message)).toMatchObject(
    [/unknown key/, /no DSSE/, /1 MiB/, /other files/].map((text) => expect.stringMatching(text)),
  );
  await p.sh("git update-ref refs/notes/csa-fork HEAD:a");
  await vouch(p, ["HEAD~3", "HEAD~2", "HEAD~1", "HEAD"]);
  expect(await found(p)).toBe("exact exact exact exact");
});

test("a missing gate is spelled out, and --rerun runs the base's own in place of what a receipt calls it", async ({
  project,
}) => {
  const gate = "test ! -e a";
  const p = await project({ files: { "csa.toml": `${TRUSTING["csa.toml"]}[run]\ngate = ["${gate}"]\n` } });
  await p.sh(`${ADD} add a`);
  await vouch(p, ["HEAD"]);
  expect((await verifyRange(p, { range: "HEAD~.." })).commits).toMatchObject([
    { status: "gate_missing", fix: expect.stringContaining("--done-when '`test ! -e a` passes'") },
  ]);
  await vouch(p, ["HEAD"], { checks: [{ ...signed().receipt.checks[2], command: "true", gate: sha256(gate) }] });
  expect(await found(p)).toBe("exact");
  expect(await statuses(p, "HEAD~..", "--rerun")).toEqual(["check_failed"]);
});

test("--rerun runs every check of every commit, and passes none whose setup fails", async ({ project }) => {
  const p = await project({ files: { "csa.toml": `${TRUSTING["csa.toml"]}[run]\nsetup = ["test ! -e c"]\n` } });
  await p.sh(`${ADD} add a; add b; git reset -q --soft HEAD~2; git tag two HEAD@{1}; git commit -qm Squash; add c`);
  const running = (command) => ({ checks: [{ ...signed().receipt.checks[0], text: command, command }] });
  await vouch(p, ["two~"], running("false"));
  await vouch(p, ["two", "HEAD"], running("true"));
  expect(await found(p, `${p.start}..`)).toBe("carried_over exact");
  expect(await statuses(p, `${p.start}..`, "--rerun")).toEqual(["check_failed", "check_failed"]);
});

test("a receipt's file verifies only for an approval, and with --key not by the user's own key", async ({
  project,
}) => {
  const p = await project();
  const own = createPrivateKey(p.read(JSON.parse((await p.csa("key", "--json")).stdout).file));
  const code = async (fields, ...flags) => {
    const file = p.write("../receipt.json", signed(fields, own).envelope);
    return JSON.parse((await p.csa("verify", "--json", file, ...flags)).stdout).code;
  };
  expect(await code({})).toBe(null);
  expect(await code({ decision: "escalate" })).toBe("not_approved");
  expect(await code({}, "--key", LINE)).toBe("unknown_key");
});

test("a CI clone is told what it lacks, and its advice works", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  await p.sh(`${ADD} git switch -qc work; add a; add '@you | <b>\`x\`'; git clone -q --depth 1 "file://$PWD" ../ci`);
  await vouch(p, ["HEAD~", "HEAD"]);
  await p.sh("rm -r ../home/.gitconfig ../home/.config");
  const inCi = (...flags) => p.csa("verify", "--cd", "../ci", "--range", "origin/main..HEAD", ...flags);
  const follow = (text) => p.sh(`cd ../ci; ${/git fetch.*/.exec(text)[0]}`);

  const shallow = await inCi();
  expect(shallow).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("This clone is shallow") });
  await follow(shallow.stderr);
  const unfetched = await inCi();
  expect(unfetched).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("was not fetched") });
  await follow(unfetched.stdout);
  expect(await inCi("--summary", "../summary")).toMatchObject({
    stdout: "VERIFIED: 2 commits in origin/main..HEAD are covered.",
  });
  expect(p.read("../summary")).toContain("| `` @you \\| <b>`x` `` | yes |");
  expect(fs.readdirSync(p.home)).toEqual([]);

  await p.sh('git clone -q --depth 1 --no-single-branch "file://$PWD" ../tips');
  await expect(found({ root: `${p.top}/tips` }, "origin/main..HEAD")).rejects.toThrow(/shallow, and lacks the history/);
  await expect(found(p, "work..main")).rejects.toThrow("holds no commit");
  await expect(found(p, "--all..work")).rejects.toThrow('There is no commit "--all"');
  await expect(found(p, "work")).rejects.toThrow("is no range");
});

test("the number of processes does not depend on the number of commits", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  const round = (n) =>
    `git switch -qC side main; add s${n}; git switch -q main; add m${n}; git merge -q --no-edit side`;
  await p.sh(`${ADD} ${[1, 2, 3].map(round).join("; ")}`);
  await vouch(p, ["main~", "main~3", "main~5"]);
  p.write("../bin/git", '#!/bin/sh\necho >> "$HOME/started"\nexec /usr/bin/git "$@"\n');
  const started = async (range) => {
    p.write("../home/started", "");
    return [(await statuses(p, range)).length, p.read("../home/started").length];
  };
  const [few, many] = [await started("main~2..main"), await started("main~6..main")];
  expect([few[0], many]).toEqual([3, [9, few[1]]]);
});
