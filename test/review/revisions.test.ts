import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { execaSync } from "execa";
import { afterAll, expect, test } from "vitest";
import { branchSpan, commitSpan, rangeSpan } from "../../src/flows/review/revisions.ts";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "csa-test-"));
afterAll(() => fs.rmSync(root, { recursive: true }));
const sh = (script) =>
  execaSync("sh", ["-ec", script], { cwd: root, env: { HOME: root, PATH: process.env.PATH }, extendEnv: false }).stdout;

// one - two - three (main)      two - side (topic) - merge of three (merged)      two - other (rival)      lone (apart)
sh(`git init -q -b main; git config user.name Test; git config user.email test@example.com
  make() { git commit -q --allow-empty -m $1; }
  make one; git tag -a v1 -m v1; make two; git branch topic; git branch rival; make three
  git checkout -q topic; make side; git checkout -qb merged; git merge -q main -m merge
  git checkout -q rival; make other; git checkout -q --orphan apart; make lone; git checkout -q main
  git clone -q --depth 1 "file://$PWD" shallow`);
const names = new Map(
  sh("git log --all --format='%H %s'")
    .split("\n")
    .map((line) => line.split(" ")),
);
const told = async (span) => {
  const { base, tip } = await span;
  return [names.get(base), names.get(tip)].join("..");
};

test.for([
  ["HEAD", "two..three"],
  ["v1", "..one"],
  ["merged", "side..merge"],
  [":/side", "two..side"],
])("--commit %s is %s", async ([name, expected]) => {
  expect(await told(commitSpan({ root }, name))).toBe(expected);
});

test.for([
  ["v1..main", "one..three"],
  ["v1..", "one..three"],
  ["main...topic", "two..side"],
  ["main..topic", "two..side"],
  ["main..v1", "one..one"],
])("--range %s is %s", async ([range, expected]) => {
  expect(await told(rangeSpan({ root }, range))).toBe(expected);
});

test.for([
  ["topic", "main", "two..side"],
  ["topic", "topic", "two..side"],
  ["topic", "rival", "two..side"],
  ["topic", "merged", "side..merge"],
  ["main", "topic", "two..side"],
  ["main", "v1", "one..three"],
])("on %s, --branch %s is %s", async ([current, name, expected]) => {
  sh(`git checkout -q ${current}`);
  expect(await told(branchSpan({ root }, name, `refs/heads/${current}`))).toBe(expected);
});

test.for([
  [commitSpan, "nowhere", /names no commit/],
  [commitSpan, "--output=x", /names no commit/],
  [commitSpan, "^main", /names no commit/],
  [commitSpan, "main^{tree}", /names no commit/],
  [commitSpan, "v1..main", /names no commit/],
  [rangeSpan, "main", /not a range/],
  [rangeSpan, "--all..main", /names no commit/],
  [rangeSpan, "main..apart", /no commit in common/],
])("a bad revision is refused by name: %$", async ([span, text, error]) => {
  await expect(span({ root }, text)).rejects.toThrow(error);
});

test("the end of a shallow clone is not taken for a root commit", async () => {
  await expect(commitSpan({ root: `${root}/shallow` }, "HEAD")).rejects.toThrow(/parent .* is not in this repository/);
});
