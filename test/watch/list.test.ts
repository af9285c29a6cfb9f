import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { test } from "../support/project.ts";
import { APPROVED, attempt, closed, writeRecord } from "../support/record.ts";

test("the index never outlives the truth of the records", async ({ project }) => {
  const p = await project();
  const write = (number, events = [attempt(), APPROVED, closed("approve")]) =>
    writeRecord(p.home, { id: `s${number}`, root: p.root, title: `Täsk ${number}\u202e`, start: number }, events);
  const files = Array.from({ length: 30 }, (_, index) => write(index + 10));
  const index = path.join(files[0], "../../.index");
  const list = async () => {
    const { stdout, stderr } = await p.csa("session", "list", "--json");
    expect(stdout).not.toContain("\u202e");
    return Object.assign(JSON.parse(stdout), { stderr });
  };

  const first = await list();
  expect(first.map(({ session }) => session)).toEqual(files.map((_, number) => `s${number + 10}`));
  expect(first[3]).toEqual(JSON.parse((await p.csa("session", "result", "s13", "--json")).stdout));
  // Shows that the index is what answers.
  fs.writeFileSync(index, fs.readFileSync(index, "utf8").replaceAll("Täsk 12", "Cäche12"));
  expect((await list())[2].title).toContain("Cäche12");

  fs.appendFileSync(files[0], `${JSON.stringify({ ...closed("reject", "", "manager"), at: new Date() })}\n`);
  fs.rmSync(path.dirname(files[1]), { recursive: true });
  fs.writeFileSync(files[2], "damaged");
  write(1, [closed("escalate", "interrupted")]);
  const changed = await list();
  expect(changed.slice(0, 3).map(({ session, decision }) => `${session} ${decision}`)).toEqual([
    "s1 escalate",
    "s10 reject",
    "s13 approve",
  ]);
  expect(changed.stderr).toContain("session s12 is missing or damaged");

  const whole = fs.readFileSync(index);
  for (const damaged of [whole.subarray(0, 100), whole.subarray(0, -9), Buffer.from(whole).fill(0, whole.length - 9)]) {
    fs.writeFileSync(index, damaged);
    expect(await list()).toEqual(changed);
  }

  await p.csa("session", "clean");
  expect(p.has(index)).toBe(false);
});

test("a list and watch say what kind of approval each is", async ({ project }) => {
  const p = await project();
  const write = (id, kind, ...events) => writeRecord(p.home, { id, root: p.root, kind, title: "Do it" }, events);
  write("due", "run", attempt(), APPROVED, closed("approve"));
  write("plan", "plan", attempt(), closed("approve"));
  const overruled = closed("approve", "check_failed", "manager");
  write("forced", "run", attempt(), { ...overruled, type: "approved" }, overruled);
  const [list, frame] = [(await p.csa("session", "list")).stdout, (await p.csa("watch")).stdout];
  expect(list).toMatch(/^due .* approve, not landed /m);
  expect(list).toMatch(/^plan .* approve +acme +plan: Do it/m);
  expect(list).toMatch(/^forced .* approve by the manager, not landed /m);
  expect(frame).toMatch(/^due +approve .* \(not landed\) Do it$/m);
  expect(frame).toMatch(/^forced +approve .*\n +check_failed: Because/m);
});
