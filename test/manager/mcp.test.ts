import path from "node:path";
import { expect } from "vitest";
import { listTools, readArguments } from "../../src/mcp/arguments.ts";
import { defaultFolder } from "../../src/mcp/folder.ts";
import { TOOLS } from "../../src/mcp/tools.ts";
import { connect } from "../support/mcp.ts";
import { CSA, MENDED, TASK, test } from "../support/project.ts";

test("the tool list fits in 8 kB, and offers no way to turn confinement off", () => {
  const tools = listTools();
  expect(tools.map(({ name }) => name).join(" ")).toBe(
    "run wait list review debate plan implement batch check decide land pr kill",
  );
  expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThanOrEqual(8000);
  expect(JSON.stringify(tools)).not.toMatch(/confine|sandbox/i);
  for (const tool of Object.values(TOOLS)) {
    for (const key of ["unconfined", "no_sandbox", "sandbox", "cwd", "kind", "__proto__"]) {
      expect(() => readArguments(tool, JSON.parse(`{"${key}": true}`))).toThrow(/unknown key/);
    }
  }
});

test("arguments are read as models write them, and a bound is never dropped", () => {
  const read = (given) => readArguments(TOOLS.run, given);
  const fields = { text: "Fix", doneWhen: ["a"], scope: ["b"] };
  expect(read({ prompt: "Fix", done_when: ["a"], scope: ["b"] })).toEqual(fields);
  expect(read({ prompt: "Fix", doneWhen: "a", scope: "b", tool: null, session: "" })).toEqual(fields);
  expect(() => read({ done_when: ["a"], "done-when": ["b"] })).toThrow(/given twice/);
  expect(() => read({ scopes: ["b"] })).toThrow(/unknown key scopes/);
  expect(() => read({ land: "false" })).toThrow(/land: .*expected boolean/);
  expect(() => read({ attempts: 0 })).toThrow(/attempts: Too small/);
  expect(() => readArguments(TOOLS.land, {})).toThrow(/session is missing/);
});

test("a call acts where the server started, unless the client has another folder open", () => {
  const folder = (...roots) =>
    defaultFolder(
      "/a/b",
      roots.map((uri) => ({ uri })),
    );
  expect([folder(), folder("https://c"), folder("file:///c", "file:///a")]).toEqual(["/a/b", "/a/b", "/a/b"]);
  expect(folder("file:///c%20d")).toBe("/c d");
  expect(() => folder("file:///c", "file:///d")).toThrow("Several folders are open: /c, /d.");
});

test("every decision is a result with the CLI's brief, and a refusal is an error with its fix", async ({
  project,
  onTestFinished,
}) => {
  const p = await project({
    author: 'if told Twice; then finish; elif told Idle; then say success; else ask "How?"; fi',
  });
  const { call, client, faults } = await connect(onTestFinished, p);

  const asked = await client.callTool({ name: "run", arguments: { prompt: TASK } });
  const { session } = asked.structuredContent;
  const brief = `${(await p.csa("session", "result", session)).stdout}\n`;
  expect(asked).toEqual({
    content: [{ type: "text", text: brief }],
    structuredContent: { session, state: "done", decision: "escalate", brief },
  });
  expect(await call("land", { session })).toMatchObject({ isError: true, text: expect.stringMatching(/.\n./) });

  expect(await call("run", { session: session.slice(0, 6), prompt: "Twice" })).toMatchObject({ decision: "approve" });
  expect((await call("list")).text).toMatch(new RegExp(`^${session} approve, not landed: lib/double`));
  const rejected = await call("run", { prompt: `${TASK}Input: Idle`, attempts: 1 });
  expect(rejected).toMatchObject({ decision: "reject", isError: false });
  expect((await call("decide", { ...pick(rejected), decision: "reject", reason: "No" })).text).toMatch(
    /^REJECT by the/,
  );
  expect((await call("land", { session })).text).toMatch(/^APPROVE, landed/);
  expect(p.read("lib/double.sh")).toBe(MENDED);

  expect(await call("wait", { session: "aaa" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("no session"),
  });
  expect((await call("batch", { file: "/dev/stdin" })).text).toContain("There is no file");
  await expect(call("constructor")).rejects.toThrow("There is no tool");
  expect(faults).toEqual([]);
});

test("a session outlasts the call's limit, a cancelled call and the server", async ({ project, onTestFinished }) => {
  const p = await project({ author: "hold; finish" });
  const first = await connect(onTestFinished, p, { args: ["--wait", "0.3"] });
  const running = await first.call("run", { prompt: TASK });
  expect(running).toMatchObject({ decision: null, isError: false });
  expect(running.text).toContain(`Next: csa session wait ${running.session}`);
  await p.untilHeld();
  expect(await p.sh(`pgrep -P ${first.pid} || true`)).toBe("");
  process.kill(first.pid, "SIGKILL");

  const second = await connect(onTestFinished, p);
  const [stop, told] = [new AbortController(), []];
  const onprogress = ({ message }) => stop.abort(told.push(message));
  await expect(second.call("run", { prompt: TASK }, { onprogress, signal: stop.signal })).rejects.toThrow();
  expect(told[0]).toMatch(new RegExp(`^${running.session}: working · attempt 1`));
  expect(await second.call("wait", { ...pick(running), timeout: 0 })).toMatchObject({ state: "running" });

  const other = await second.call("run", { prompt: `${TASK}Input: another`, detach: true });
  expect((await second.call("kill", pick(other))).text).toMatch(/^ESCALATE.*cancelled/s);
  p.release();
  expect(await second.call("wait", pick(running))).toMatchObject({ decision: "approve" });
});

test("the server exits when its client goes, though a call is waiting", async ({ project }) => {
  const p = await project({ author: "hold; finish" });
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const server = p.csaWith({ input: undefined }, "mcp");
  const send = (id, method, params) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  send(1, "initialize", hello);
  send(2, "tools/call", { name: "run", arguments: { prompt: TASK } });
  await p.untilHeld();
  server.stdin.end();
  const { stdout, stderr, exitCode } = await server;
  expect([exitCode, stderr, JSON.parse(stdout.split("\n")[0]).id]).toEqual([0, "", 1]);
  expect(JSON.parse((await p.csa("session", "list", "--json")).stdout)).toMatchObject([{ state: "running" }]);
});

test.for([undefined, "2026-07-28"])(
  "a server started elsewhere finds the project (revision %s)",
  async (revision, { project, onTestFinished }) => {
    const p = await project({ files: { "csa.toml": 'run.gate = ["the-gate"]' } });
    const preview = async ({ call }, input) => (await call("run", { prompt: TASK, dry_run: true, ...input })).text;
    const rooted = await connect(onTestFinished, p, { cwd: p.home, roots: [p.root], revision });
    expect(await preview(rooted)).toMatch(/^(?=.*Gate: the-gate)(?=.*Nothing was started\.)/s);
    expect(await preview(rooted, { cd: "nowhere" })).toContain(`There is no folder ${p.root}/nowhere.`);
    const lost = await connect(onTestFinished, p, { cwd: p.home, revision });
    expect(await preview(lost)).toMatch(/not in a git checkout.*`cd`/s);
    expect(await preview(lost, { cd: p.root })).toContain("Gate: the-gate");
  },
);

test.for([[], ["--no-sandbox"]])(
  "an employee that starts a server afresh is still held: %j",
  async (flags, { project }) => {
    const asker = path.join(import.meta.dirname, "fixtures/ask-server.js");
    const p = await project({
      author: `
      ask() { node '${asker}' '${CSA}' "$1" "$2" "$4" | note "$3"; }
      if [ "$CSA_DEPTH" = 2 ]; then ask run '{"prompt":"Deeper"}' deeper; echo x > notes.txt; say success; exit; fi
      ask run "{\\"prompt\\":\\"Elsewhere\\",\\"cd\\":\\"$CALLER\\",\\"land\\":true}" elsewhere
      ask run '{"prompt":"Wider","scope":["**"],"attempts":1}' wider
      ask decide "{\\"session\\":\\"$CSA_SESSION_ID\\",\\"decision\\":\\"approve\\",\\"reason\\":\\"Mine\\"}" decide
      ask wait "{\\"session\\":\\"$CSA_SESSION_ID\\",\\"timeout\\":0}" suite "$NOTES"
      finish`,
    });
    expect(await p.run(TASK, ...flags)).toMatchObject({ outcome: "approve", changes: { files: ["lib/double.sh"] } });
    expect(p.note("elsewhere")).toContain("outside your workspace");
    expect(p.note("wider")).toMatch(/^REJECT.*out_of_scope/s);
    expect(p.note("deeper")).toContain("max_depth is 2");
    expect(p.note("decide")).toContain("it is for the manager");
    // With a home of its own, as a test suite gives it, it has nothing to do with the user's sessions.
    expect(p.note("suite")).toContain("There is no session");
    await p.expectUntouched();
  },
);

function pick({ session }) {
  return { session };
}
