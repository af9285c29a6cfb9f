import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { STAFF, TASKS } from "../manager/staff.ts";
import { connect } from "../support/mcp.ts";
import { CSA, TASK } from "../support/project.ts";
import { BOT } from "./github/stand-in.ts";
import { test } from "./github/support.ts";

const SKILL = fs.readFileSync(path.resolve(import.meta.dirname, "../../prompts/manager.md"), "utf8");

/** Those in its fenced blocks, where one may span lines, and those in its sentences. */
function commandsOf(page) {
  const blocks = [...page.matchAll(/^```sh\n(.*?)\n```$/gms)].flatMap(([, block]) => block.split(/\n(?=csa )/));
  return new Set([...blocks, ...[...page.matchAll(/`(csa [^`]+)`/g)].map(([, command]) => command)]);
}

const AUTHOR = `
  if [ "$CSA_JOB" = work ]; then
    if told "Where is tax"; then say success; exit; fi
    if told "Never ends"; then hold; fi
    if told "Round half up"; then mkdir -p src; echo up > src/total.js; say partial; exit; fi
    if told "Round the invoice"; then ask "Which way?"; exit; fi
  fi
  ${STAFF.author}`;

test("every command in the skill does what it says", async ({ github }) => {
  const { project: p, hub } = await github({ ...STAFF, author: AUTHOR, debate: "APPROVE" });
  fs.symlinkSync(CSA, `${p.top}/bin/csa`);
  p.write("../bin/npm", "#!/bin/sh\ngrep -q up src/total.js\n");
  hub.bot = () => hub.react(BOT, "+1");
  const [commands, used] = [commandsOf(SKILL), new Set()];
  async function follow(start, expected, id = "") {
    const command = [...commands].find((text) => text.startsWith(`csa ${start}`));
    used.add(command);
    const options = { cwd: p.root, env: p.env, extendEnv: false, reject: false };
    const { stdout, stderr } = await execa("sh", ["-c", command.replace(/\bID\b/, id)], options);
    expect(stdout, `${command}\n${stderr}`).toMatch(expected);
    return /Session (\w+)/.exec(stdout)?.[1] ?? stdout;
  }

  const id = await follow('run "Objective', /^\w+$/);
  await follow("session wait", /^ESCALATE.*Which way\?/s, id);
  await follow("run --session", /^ESCALATE.*partial/s, id);
  await follow("decide ID approve", /^APPROVE by the manager.*1 of 1 passed/s, id);
  await follow("review", /^APPROVE.*CLEAN/s, id);
  await follow("land", /^APPROVE.*, landed/, id);
  await follow("session list", id);
  await follow("run --read-only", /^APPROVE, nothing to land/);
  await follow("debate", /^APPROVE/);

  const unwanted = await p.detach("Never ends");
  await follow("session kill", /^ESCALATE.*cancelled/s, unwanted);
  await follow("decide ID reject", /^REJECT by the manager/, unwanted);

  await follow("implement", /^APPROVE, landed/, await follow("plan", /^APPROVE.*TODO\.md/s));
  p.write(".git/info/exclude", "tasks.toml\n");
  p.write("tasks.toml", /^```toml\n(.*?)^```$/ms.exec(SKILL)[1]);
  await follow("batch tasks.toml --dry-run", /note.*link/s);
  const { stdout: help } = await p.csa("batch", "--help");
  p.write("tasks.toml", `[[tasks]]\nname = "parser"\nprompt = "Parse"\n${/^ +\[\[tasks]]\n( .*\n)+/m.exec(help)[0]}`);
  await follow("batch tasks.toml --dry-run", /parser.*command/s);
  p.write("tasks.toml", TASKS);
  await follow("batch tasks.toml --land", /^APPROVE, landed/);
  p.write("notes.txt", "one\n");
  await follow("check", /^APPROVE/);
  await p.sh("git commit -qam Shorten");
  await follow("pr", /^APPROVE.*pull\/7/s);

  expect(used).toEqual(commands);
});

test("each kind of session can be had through MCP", async ({ github, onTestFinished }) => {
  const { project: p, hub } = await github({ ...STAFF, debate: "APPROVE" });
  await p.sh("git reset -q --hard main");
  hub.bot = () => hub.react(BOT, "+1");
  const { call } = await connect(onTestFinished, p, { cwd: p.home, args: ["--cd", p.root] });
  async function approved(name, input) {
    const { text, decision, session } = await call(name, input);
    expect(decision, text).toBe("approve");
    return session;
  }

  const session = await approved("plan", { goal: TASK });
  await approved("debate", { question: "Is the plan sound?", session, rounds: 1 });
  await approved("implement", { session, prompt: "Keep it short", land: true });
  expect(p.prompt("work", 2)).toContain("Keep it short");
  await approved("review", { commit: "HEAD", context: "It must double" });
  expect((await call("batch", { tasks: TASKS, dry_run: true })).text).toContain("note");
  p.write("../tasks.toml", TASKS);
  await approved("batch", { file: "../tasks.toml", land: true });
  p.write("notes.txt", "one\n");
  await approved("check", { done_when: ["`sh verify.sh` passes"] });
  await p.sh("git commit -qam Shorten");
  await approved("pr", {});
  expect(hub.pulls).toHaveLength(1);
});
