import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { acpSteps, claudeCodeSteps, codexSteps, geminiSteps, opencodeSteps } from "../../src/agents/read-steps.ts";
import { Transcript } from "../../src/agents/steps.ts";
import { Log } from "../../src/system/output.ts";
import { homeWith } from "../adapters/support.ts";

const SECRET = process.env.ACME_TOKEN;

function retell(steps) {
  const log = new Log(path.join(homeWith(), "log"));
  const actions = [];
  const run = { workspace: { root: "/ws" }, sessionDir: "/session", onAction: (action) => actions.push(action) };
  const transcript = new Transcript(log, run);
  for (const step of steps) transcript.add(step);
  transcript.close();
  return { text: fs.readFileSync(log.file, "utf8"), actions };
}

const claude = (type, block) => ({ type, message: { content: [{ type: "thinking" }, block] } });
const shell = { type: "command_execution", command: "/bin/bash -lc 'ls /ws/src'" };
const chunk = (text) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

test.for([
  [
    "Bash",
    claudeCodeSteps,
    { type: "system", subtype: "init" },
    claude("assistant", { type: "text", text: "Looking." }),
    claude("assistant", { type: "tool_use", name: "Bash", input: { description: "List", command: "ls /ws/src" } }),
    claude("user", { type: "tool_result", content: [{ type: "text", text: "a.js\n" }] }),
    { type: "result", result: "Looking." },
  ],
  [
    "shell",
    codexSteps,
    { type: "item.completed", item: { type: "agent_message", text: "Looking." } },
    { type: "item.started", item: { ...shell, aggregated_output: "", exit_code: null } },
    { type: "item.completed", item: { ...shell, aggregated_output: "a.js\n", exit_code: 0 } },
  ],
  [
    "run_shell_command",
    geminiSteps,
    { type: "message", role: "user", content: "The prompt" },
    { type: "message", role: "assistant", content: "Look", delta: true },
    { type: "message", role: "assistant", content: "ing.", delta: true },
    { type: "tool_use", tool_name: "run_shell_command", parameters: { command: "ls src" } },
    { type: "tool_result", status: "success", output: "a.js" },
  ],
  [
    "bash",
    opencodeSteps,
    { type: "text", part: { text: "Looking." } },
    { type: "tool_use", part: { tool: "bash", state: { input: { command: "ls src" }, output: "a.js\n" } } },
  ],
  [
    "Terminal",
    acpSteps,
    chunk("Look"),
    chunk("ing."),
    { sessionUpdate: "tool_call", status: "pending", title: "Terminal", rawInput: {} },
    ...Array(2).fill({ sessionUpdate: "tool_call_update", title: "Terminal", rawInput: { command: "ls src" } }),
    { sessionUpdate: "tool_call_update", status: "completed", content: [{ content: { text: "a.js" } }] },
  ],
])("a call of %s reads like any other tool's", ([name, steps, ...events]) => {
  expect(retell(events.flatMap(steps))).toEqual({
    text: `Looking.\n> ${name} ls src\n    a.js\n`,
    actions: [`${name} ls src`],
  });
});

test("an event of any other shape is no step", () => {
  const readers = [acpSteps, claudeCodeSteps, codexSteps, geminiSteps, opencodeSteps];
  const nothing = (event) => readers.every((steps) => steps(event).length === 0);
  fc.assert(fc.property(fc.jsonValue(), nothing), { seed: 1 });
});

test("long output is cut in the middle, and says so", () => {
  const { text } = retell([{ got: Array.from({ length: 100 }, (_, line) => line + 1).join("\n") }]);
  expect(text.trim().split(/\n +/)).toEqual(["1", "2", "3", "[92 more lines]", "96", "97", "98", "99", "100"]);
  expect(retell([{ said: "x".repeat(20_000) }]).text).toMatch(/^x{16000}\n\[4000 more characters\]\n$/);
});

test("no part of a secret survives being cut, or sent in pieces", () => {
  const pieces = [SECRET.slice(0, 9), SECRET.slice(9)].map((said) => ({ said, piece: true }));
  const cut = [370, 380, 390].flatMap((length) => {
    const text = "x".repeat(length) + SECRET + "x".repeat(2000);
    return [{ called: "sh", on: text }, { got: text }, { warned: text }];
  });
  const { text, actions } = retell([...pieces, ...cut]);
  expect(text).toContain("[ACME_TOKEN]");
  expect(text + actions.join()).not.toContain("hunt");
});
