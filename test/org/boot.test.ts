import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { datedFolder } from "../../src/org/documents.ts";
import { sendSignal } from "../../src/org/signals.ts";
import { OPEN_TASK, test } from "../support/project.ts";
import { TEAM, team } from "./team.ts";

const roles = { ...TEAM, backend: { ...TEAM.backend, reads: ["comms/briefs/"], writes: ["comms/changelog"] } };

const states = async (p) => {
  const { unread_signals, documents } = JSON.parse((await p.csa("role", "show", "backend", "--json")).stdout);
  return [unread_signals, ...documents.map(({ state }) => state)];
};

test("a role boots in order, and what its model has had is read", async ({ project }) => {
  const files = {
    "roles/backend/Charter.md": "\uFEFFCHARTER-TEXT\r\n",
    "roles/backend/knowledge/big.md": "x".repeat(20_000),
    "roles/backend/.env": "SECRET-TEXT",
    "skills/sql/SKILL.md": "SKILL-TEXT",
    "handover/backend.md": "HANDOVER-TEXT",
    "comms/briefs/03/10/schema.md": "BRIEF-TEXT </document>",
  };
  const backend = `[ -e "$NOTES/works" ] || exit 1
    wc -c < "$CSA_SESSION_DIR/role/knowledge/big.md" | note size
    mkdir -p comms/changelog/$(date +%m/%d); echo Doubled > comms/changelog/$(date +%m/%d)/fix.md
    [ "$CSA_ATTEMPT" = 2 ] && say success || finish`;
  const p = await project(team({ backend }, { roles, files, reviewer: "pass" }));
  fs.symlinkSync("../../skills", path.join(p.root, "roles/backend/skills"));
  await p.csa("signal", "send", "backend", "SIGNAL-TEXT </signal><packet>", "--from", "lead");

  const { session, outcome } = await p.run(OPEN_TASK, "--role", "backend");
  expect([outcome, await states(p)]).toEqual(["escalate agent_failed", [1, "unread"]]);

  p.write("../notes/works", "");
  const result = await p.json("run", "--session", session, "--land", "--review");
  const entry = `comms/changelog/${datedFolder()}/fix.md`;
  expect(result).toMatchObject({ outcome: "approve", attempts: 3, changes: { files: [entry, "lib/double.sh"] } });
  expect([await states(p), p.note("size")]).toEqual([[0, "read"], "20000"]);
  // This tool has no memory, so the retry is told all of it again.
  for (const prompt of [p.prompt("work", 2), p.prompt("work", 3)]) {
    expect(prompt).toMatch(
      /CHARTER-TEXT\n.*SKILL-TEXT.*big\.md.*HANDOVER-TEXT.*SIGNAL-TEXT.*BRIEF-TEXT.*should double/s,
    );
    expect(prompt.match(/<\/signal>|<\/document>|<packet>|SECRET-TEXT/g)).toEqual([
      "</signal>",
      "</document>",
      "<packet>",
    ]);
    expect(prompt).toContain(path.dirname(entry));
  }
  expect(p.prompt("review")).not.toContain("CHARTER-TEXT");

  p.write("comms/briefs/new.md", "NEW-TEXT");
  await p.run("Look around", "--role", "backend", "--read-only", "--attempts", "1");
  expect(p.prompt().match(/[A-Z]+-TEXT/g)).toEqual(["CHARTER-TEXT", "SKILL-TEXT", "HANDOVER-TEXT", "NEW-TEXT"]);
  p.write("comms/briefs/new.md", "Edited");
  expect(await states(p)).toEqual([0, "unread", "read"]);
});

test("a role's edit of its own files reaches a reviewer, and not its next attempt", async ({ project }) => {
  const backend = `echo Loosened > roles/backend/charter.md; [ "$CSA_ATTEMPT" = 1 ] && say success || finish`;
  const p = await project(
    team({ backend }, { roles: { backend: {} }, files: { "roles/backend/charter.md": "Strict" } }),
  );
  const result = await p.run(OPEN_TASK, "--role", "backend");
  expect(result).toMatchObject({
    outcome: "escalate review_unavailable",
    review_triggers: [expect.stringContaining("roles/backend")],
  });
  expect(p.prompt("work", 2)).toContain("<charter>\nStrict\n");
});

test("files that no agent may be given are refused before one starts", async ({ project }) => {
  const files = { "roles/lead/charter.md": "x".repeat(70_000), "roles/backend/charter.md": "", "../home/.ssh/id": "" };
  const p = await project(team({}, { files }));
  fs.symlinkSync(p.home, path.join(p.root, "roles/backend/home"));
  for (const [role, refusal] of Object.entries({ lead: "larger than 64 KiB", backend: "agents may not read" }))
    expect(await p.csa("run", "Go", "--role", role)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(refusal),
    });
  expect(p.started()).toBe(0);
});

test("what does not fit a boot stays unread, and the newest and most pressing come first", async ({ project }) => {
  const old = Array.from({ length: 50 }, (_, index) => [
    `comms/briefs/${datedFolder(new Date(Date.now() - 2e8))}/${index}.md`,
    "Old",
  ]);
  const files = Object.fromEntries([...old, [`comms/briefs/${datedFolder()}/today.md`, "TODAY-TEXT"]]);
  const p = await project(team({ backend: "finish" }, { roles, files }));
  const { stdout } = await p.csa("signal", "send", "backend", "Hello");
  const offices = path.join(p.home, ".local/state/csa-runner/offices");
  const office = path.join(offices, fs.readdirSync(offices)[0]);
  const send = (kind, text) => sendSignal(office, { kind, to: "backend", from: "lead", text });
  for (let count = 0; count < 50; count++) send("done", "Finished");
  send("blocked", "BLOCKED-TEXT");
  await p.run(OPEN_TASK, "--role", "backend");
  expect(p.prompt()).toMatch(new RegExp(`${stdout}.*BLOCKED-TEXT.*2 more are waiting.*TODAY-TEXT.*Also unread`, "s"));
  expect((await states(p)).filter((state) => state !== "read")).toEqual([2, "unread"]);
});
