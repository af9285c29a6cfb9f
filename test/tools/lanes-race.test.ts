// Twenty processes contend for six files. A holder appends to a file twice, so two holders would interleave their lines.
import fs from "node:fs";
import { expect } from "vitest";
import { EMPTY_BOARD } from "../../src/org/lanes/board.ts";
import { ok, withLanes } from "../org/lanes.ts";
import { CSA, test } from "../support/project.ts";

const FILES = 6;
const WINS = 3;
const racers = Array.from({ length: 20 }, (_, index) => ({ role: `racer${index}`, bare: index % 3 === 0, index }));

const USE = `use() { for mark in in out; do for file; do echo "$mark $id" >> "$NOTES/\${file#lib/}"; done; sleep 0.1; done; }`;

const WITH_CSA = `id=$(csa lane start "$role" --task "Race | $role")
take() {
  csa lane claim --as "$id" "$@" && return
  [ $? = 1 ] || exit 9
  ! grep -qs "^$id " handover/locks.d/lib__*/owner || exit 8
  return 1
}
give() { csa lane release --as "$id"; }`;

const WITH_MKDIR = `id=bare-$role
key() { echo "handover/locks.d/lib__\${1#lib/}"; }
take() {
  mkdir "$(key $1)" || return 1
  mkdir "$(key $2)" || { rmdir "$(key $1)" || exit 9; return 1; }
  sleep 0.05
  for file; do echo "$id | $role | Race | editing | now" > "$(key $file)/owner" || exit 9; done
}
give() { for file; do rm "$(key $file)/owner"; rmdir "$(key $file)"; done; }`;

/** Each wins a few overlapping pairs, and half of them take a pair in the other order. */
function script(p, { role, bare, index }) {
  const pairs = Array.from({ length: WINS }, (_, round) => {
    const pair = [0, 1].map((step) => `lib/${(index + round + step) % FILES}`);
    return (index % 2 ? pair : pair.toReversed()).join(" ");
  });
  const rounds = pairs.map(
    (pair) => `until take ${pair}; do echo >> "$NOTES/lost"; sleep ${bare ? 0.2 : 1}; done; use ${pair}; give ${pair}`,
  );
  return [`NOTES='${p.notes}' role=${role}`, USE, bare ? WITH_MKDIR : WITH_CSA, ...rounds].join("\n");
}

test("of 20 racing processes no two ever hold a file, and the board stays whole", async ({ project }) => {
  const p = await withLanes(project, { config: { roles: Object.fromEntries(racers.map(({ role }) => [role, {}])) } });
  fs.symlinkSync(CSA, `${p.top}/bin/csa`);
  const footer = "\nA person's own words.\n";
  p.write("handover/board.md", EMPTY_BOARD + footer);
  const boards = new Set();
  const watcher = setInterval(() => boards.add(p.read("handover/board.md")), 2);
  await Promise.all(racers.map((racer) => p.sh(script(p, racer)))).finally(() => clearInterval(watcher));

  const uses = Array.from({ length: FILES }, (_, file) => p.read(`../notes/${file}`)).join("");
  expect(uses).toMatch(/^(in (\S+)\nout \2\n)+$/);
  expect(uses.match(/^in /gm)).toHaveLength(racers.length * WINS * 2);
  expect(p.read("../notes/lost").length).toBeGreaterThan(10);

  const rowsOf = (board) => board.slice(EMPTY_BOARD.length, -footer.length).split("\n").slice(0, -1);
  const row = /^\| (racer\d+) \| csa-\w{4} \| Race \/ \1 \| (-|lib\/\d, lib\/\d) \| editing \|$/;
  for (const board of boards) {
    const rows = rowsOf(board).filter((line) => row.test(line));
    expect(board).toBe(EMPTY_BOARD + rows.map((line) => `${line}\n`).join("") + footer);
  }
  const ids = p.read("handover/board.md").match(/csa-\w{4}/g);
  expect(ids).toHaveLength(racers.filter(({ bare }) => !bare).length);

  // Then all commit and leave at once.
  const start = await p.sh("git rev-parse HEAD");
  const leave = async (id) => {
    await ok(p.csa("lane", "claim", "--as", id, id));
    p.write(id, "Mine\n");
    await ok(p.csa("lane", "commit", "--as", id, "-m", id));
    await ok(p.csa("lane", "done", "--as", id));
  };
  await Promise.all(ids.map(leave));
  const log = await p.sh(`git log --format=%s --name-only ${start}..; git status --porcelain --untracked-files=no`);
  expect(log).toMatch(new RegExp(`^((csa-\\w{4})\n\n\\2\n?){${ids.length}}$`));
  expect([p.read("handover/board.md"), await p.sh("ls -A handover/locks.d")]).toEqual([EMPTY_BOARD + footer, ""]);
});
