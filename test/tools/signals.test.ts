// Ten senders, some killed on the way, and two receivers. Every signal whose send returned arrives exactly once.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { execa } from "execa";
import fc from "fast-check";
import { expect } from "vitest";
import { team } from "../org/team.ts";
import { test } from "../support/project.ts";

const SENDERS = [...Array(10).keys()];

/** A command takes a fifth of a second, so by default it sends fewer. */
const BY_COMMAND = Number(process.env.STRESS_SIGNALS ?? 200);

/** A process that does nothing but send, so that a kill falls in the middle of a write. It prints what has returned. */
const SENDER = `
  import fs from "node:fs";
  import { officeOf } from "./office.ts";
  import { sendSignal } from "./signals.ts";
  const [commonDir, prefix, amount] = process.argv.slice(2);
  for (let number = 0; number < amount; number++) {
    const { text } = sendSignal(officeOf({ commonDir }), { kind: "message", to: "lead", from: null, text: prefix + number });
    fs.writeSync(1, text + "\\n");
  }`;

const seeded = (most) => fc.sample(fc.nat(most), { seed: 7, numRuns: 2000 }).values();

async function expectEachOnce(p, total, send) {
  const received = [];
  const take = async (...args) => {
    const { stdout, stderr, exitCode } = await p.csa("signal", ...args, "--json");
    expect([0, 4], stderr).toContain(exitCode);
    received.push(...JSON.parse(stdout).map(({ text }) => text));
  };
  let sending = true;
  const receive = async () => {
    while (sending) await take("wait", "lead", "--ack", "--timeout", "1");
  };
  const sent = Promise.all(SENDERS.map((sender) => send(sender, total / SENDERS.length))).finally(() => {
    sending = false;
  });
  const [returned] = await Promise.all([sent, receive(), receive()]);
  await take("inbox", "lead", "--unread");

  const arrived = new Set(received);
  expect(returned.flat().length).toBeGreaterThanOrEqual(total);
  expect(returned.flat().filter((text) => !arrived.has(text))).toEqual([]);
  expect(received).toHaveLength(arrived.size);
  expect(received.filter((text) => !/^\d+-\d+(-\d+)?$/.test(text))).toEqual([]);
}

test("1,000 signals from processes that are killed while they write", async ({ project }) => {
  const p = await project(team({}));
  const outfile = path.join(p.top, "sender.mjs");
  const resolveDir = path.resolve(import.meta.dirname, "../../src/org");
  buildSync({ stdin: { contents: SENDER, resolveDir }, bundle: true, platform: "node", format: "esm", outfile });
  const lifetimes = seeded(40);
  let killed = 0;
  await expectEachOnce(p, 1000, async (sender, share) => {
    const returned = [];
    for (let life = 0; returned.length < share; life++) {
      const args = [outfile, path.join(p.root, ".git"), `${sender}-${life}-`, `${share - returned.length}`];
      const child = execa(process.execPath, args, { env: p.env, extendEnv: false, reject: false });
      const last = returned.length + 1 + lifetimes.next().value;
      for await (const text of child) if (returned.push(text) === last) child.kill("SIGKILL");
      const { signal, stderr } = await child;
      expect(stderr).toBe("");
      if (signal) killed++;
    }
    return returned;
  });
  expect(killed).toBeGreaterThan(5);
});

test("signals from commands that are killed on the way", { timeout: BY_COMMAND * 1500 }, async ({ project }) => {
  const p = await project(team({}));
  const moments = seeded(100);
  let killed = 0;
  await expectEachOnce(p, BY_COMMAND, async (sender, share) => {
    const returned = [];
    let usualMs = 0;
    for (let number = 0; returned.length < share; number++) {
      const command = p.csa("signal", "send", "lead", `${sender}-${number}`);
      if (number % 6 === 5) await sleep((usualMs * moments.next().value) / 100).then(() => command.kill("SIGKILL"));
      const { signal, exitCode, stderr, durationMs } = await command;
      if (signal) killed++;
      else {
        expect(exitCode, stderr).toBe(0);
        returned.push(`${sender}-${number}`);
        usualMs = durationMs;
      }
    }
    return returned;
  });
  expect(killed).toBeGreaterThan(5);
});
