// From a session to a receipt, with the built `csa`.
import fs from "node:fs";
import { expect } from "vitest";
import { OPEN_TASK, TASK, test } from "../support/project.ts";
import { found, LINE, PASSES, payloadOf, statuses, trustOwnKey } from "./support.ts";

const receiptOf = (p, { receipt_path }) => JSON.parse(payloadOf(p.read(receipt_path))).predicate;

test("a landing on another base signs again, and publishes no secret, path or prose", async ({ project }) => {
  const p = await project({ author: 'touch "$CSA_SESSION_DIR/artifacts/plan"; finish' });
  await trustOwnKey(p, `[run]\ngate = ["sh verify.sh", "test -d '${p.notes}' -a correct-horse"]\ncopy = [".env"]`);
  p.env.DEPLOY_TOKEN = "correct-horse";
  const checks = [
    "`test correct-horse != x` passes",
    `\`test -s '${p.root}/notes.txt' -a ! -e "$HOME/broken"\` passes`,
    "$CSA_SESSION_DIR/artifacts/plan exists",
    'notes.txt contains "seven"',
  ];
  const approved = await p.run(TASK, ...checks.flatMap((text) => ["--done-when", text]));
  expect(await p.sh("git for-each-ref refs/notes")).toBe("");
  const before = receiptOf(p, approved);
  await p.sh("touch newer; git add newer; git commit -qm Newer");
  // The landing signs in a shell that does not know the secret.
  delete p.env.DEPLOY_TOKEN;
  const landed = await p.json("land", approved.session);
  const after = receiptOf(p, landed);

  const trees = (await p.sh("git rev-parse HEAD~2^{tree} HEAD~^{tree} HEAD^{tree}")).split("\n");
  expect([before.base_tree, after.base_tree, after.result_tree]).toEqual(trees);
  const digest = await p.sh("git diff-tree -r -z HEAD~ HEAD | sha256sum | cut -c-64");
  expect(after).toMatchObject({
    signer: LINE,
    decision: "approve",
    change: { digest },
    confinement: landed.confinement,
  });
  expect(payloadOf(p.read(landed.receipt_path))).not.toMatch(/csa-test|correct-horse|#|should double|Multiplied/);
  expect(await statuses(p, "HEAD~..HEAD", "--exact")).toEqual(["exact"]);

  await p.sh("git clone -q --mirror . ../ci/.git; cd ../ci; git config core.bare false; git reset -q --hard");
  const rerun = () => p.csa("verify", "--cd", "../ci", "--range", "HEAD~..HEAD", "--rerun");
  const again = await rerun();
  expect(again.stdout).toMatch(/^VERIFIED[^]*4 checks passed again/);
  expect(again.stdout.match(/Skipped.*/g)).toEqual([
    'Skipped "`test [DEPLOY_TOKEN] != x` passes", as it was redacted.',
    'Skipped "$CSA_SESSION_DIR/artifacts/plan exists", as it uses $CSA_SESSION_DIR.',
  ]);
  p.write("../home/broken", "");
  expect(await rerun()).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/the check "`test -s '\[ROOT].*exited 1/),
  });
  expect(await p.csa("verify", landed.receipt_path, "--rerun")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("exited 1"),
  });
});

test("a landing that git refuses leaves no receipt, and --rerun runs nothing from one that does not verify", async ({
  project,
}) => {
  const p = await project();
  const { session, commit } = await p.run(TASK, "--done-when", '`touch "${RAN:-x}"` passes');
  const { stdout: key } = await p.csa("key");
  const lock = p.write(".git/refs/heads/main.lock", "");
  expect(await p.json("land", session)).toMatchObject({ landed: false, why: expect.stringContaining("git refused") });
  expect(await found(p, `${p.start}..${commit}`, { keys: [key] })).toBe("no_receipt");

  fs.rmSync(lock);
  const { receipt_path } = await p.json("land", session);
  await p.sh("rm -r ../home/.local/state/csa-runner/keys");
  p.env.RAN = `${p.notes}/ran`;
  expect(await statuses(p, "HEAD~..HEAD", "--rerun")).toEqual(["unknown_key"]);
  expect((await p.csa("verify", receipt_path, "--rerun")).stdout).toMatch(/^NOT VERIFIED.*unknown key/);
  expect(p.note("ran")).toBeUndefined();
  expect(await statuses(p, "HEAD~..HEAD", "--rerun", "--key", p.write("../key", `\uFEFF${key}\r\n`))).toEqual([
    "exact",
  ]);
  expect(p.note("ran")).toBe("");
});

test("work on top of uncommitted work is covered only together with a check of that", async ({ project }) => {
  const p = await project({ author: "echo agent >> notes.txt; finish" });
  await trustOwnKey(p);
  await p.sh("echo mine >> notes.txt");
  expect(await p.run(OPEN_TASK, "--land")).toMatchObject({ landed_as: "edits" });
  await p.sh("git commit -qam Both; git branch both");
  expect(await found(p, "base..both")).toBe("no_receipt");
  await p.sh("git reset -q --hard base; echo mine >> notes.txt");
  await p.json("check", "--done-when", "`true` passes");
  expect(await found(p, "base..both")).toBe("carried_over");
});

test("every decision is signed, and a damaged key costs neither decision nor work", async ({ project }) => {
  const p = await project({ author: '[ "$CSA_ATTEMPT" = 1 ] || mend; say success' });
  const keys = await Promise.all([1, 2, 3].map(() => p.csa("key", "--json")));
  expect(new Set(keys.map(({ stdout }) => stdout)).size).toBe(1);
  const { file } = JSON.parse(keys[0].stdout);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);

  const rejected = await p.run(TASK, "--attempts", "1");
  expect(receiptOf(p, rejected)).toMatchObject({
    decision: "reject",
    reasons: ["check_failed"],
    checks: [{ passed: false }],
  });
  expect(payloadOf(p.read(rejected.receipt_path))).not.toContain("double 5 gave");
  expect(await p.csa("verify", rejected.receipt_path)).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/signature is good.*reject/),
  });

  p.write(file, "half a key");
  const landed = await p.json("run", "--session", rejected.session, "--land");
  expect(landed).toMatchObject({
    outcome: "approve",
    landed: true,
    receipt_path: null,
    notes: [expect.stringMatching(/no receipt.*cannot be used.*csa key/)],
  });
  expect([p.read(file), p.has(rejected.receipt_path)]).toEqual(["half a key", false]);
});

test("a key at a path of the user's signs, and is hidden from setup, agents and checks", async ({
  project,
  sandbox,
}) => {
  const peek = 'cat "$HOME/secrets/csa.pem" >> "$HOME/../notes/seen"';
  const p = await project({
    author: `${peek}; csa key 2> "$NOTES/key"; csa push 2> "$NOTES/push"; finish; csa verify > "$NOTES/own"; csa verify "$CSA_RESULT_TOML_PATH_CONTRACT" --nonce old > "$NOTES/old"`,
    config: { receipt: { key: "~/secrets/csa.pem" }, run: { setup: [peek], gate: [peek] } },
  });
  const { stdout: key } = await p.csa("key");
  expect(p.read("../home/secrets/csa.pem")).toContain("PRIVATE KEY");
  expect(receiptOf(p, await p.run())).toMatchObject({ signer: key, decision: "approve", confinement: sandbox });
  expect(p.note("seen")).toBe("");
  expect(["key", "push", "own", "old"].map((name) => p.note(name))).toEqual(
    [/agent cannot/, /agent cannot/, /^VERIFIED/, /^NOT VERIFIED.*nonce/].map((text) => expect.stringMatching(text)),
  );

  p.write("csa.toml", '[receipt]\nkey = "/tmp/theirs.pem"\n');
  expect(await p.csa("check", ...PASSES)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("cannot choose your signing key"),
  });
  p.write("csa.toml", "");
  p.configure({ ...p.config, receipt: { key: `${p.root}/key.pem` } });
  expect((await p.csa("check", ...PASSES)).stderr).toContain("lies in the repository");
});
