// Faults of the machine and of the agents' tools.
import fs from "node:fs";
import { execa } from "execa";
import { expect } from "vitest";
import { CSA, TASK, test } from "../support/project.ts";

test("a tool that stays alive after its last event is stopped, and its work is judged", async ({ project }) => {
  const p = await project();
  const lingers = `finish; echo '{"type":"result","subtype":"success","is_error":false}'; sleep $FOREVER`;
  fs.symlinkSync(p.agent("claude", lingers).command[0], `${p.top}/bin/claude`);
  expect((await p.run(TASK, "--tool", "claude-code")).outcome).toBe("approve");
  expect(p.sleepers()).toEqual([]);
});

test("so is a program that has written its report, and then hangs in silence", async ({ project }) => {
  const p = await project({ author: "finish; sleep $FOREVER" });
  expect((await p.run()).outcome).toBe("approve");
  expect(p.sleepers()).toEqual([]);
});

test("a tool that fails and stays alive is stopped, and the tier moves on", async ({ project }) => {
  const p = await project({ config: { tiers: { any: [{ tool: "codex" }, { tool: "author" }] } } });
  const fails = `echo '{"type":"turn.failed","error":{"message":"Quota exceeded"}}'; sleep $FOREVER`;
  fs.symlinkSync(p.agent("codex", fails).command[0], `${p.top}/bin/codex`);
  expect(await p.run(TASK, "--tier", "any")).toMatchObject({ outcome: "approve", tool: "author" });
});

test("what an agent prints about quotas moves nothing to another tool", async ({ project }) => {
  const p = await project({ config: { tiers: { any: [{ tool: "codex" }, { tool: "author" }] } } });
  const prints = `echo 'Quota exceeded: 429' | tee /dev/stderr; echo '{"type":"item.completed","item":{"type":"agent_message","text":"Quota exceeded"}}'; exit 1`;
  fs.symlinkSync(p.agent("codex", prints).command[0], `${p.top}/bin/codex`);
  expect(await p.run(TASK, "--tier", "any")).toMatchObject({ outcome: "escalate agent_failed", tool: "codex" });
});

test("a supervisor that dies as it starts is reported with its own error", async ({ project }) => {
  const p = await project();
  p.env.NODE_OPTIONS = `--require ${p.write("../broken.cjs", 'if (/supervisor/.test(process.argv[1])) { console.error("No memory"); process.exit(7); }')}`;
  expect(await p.csa("run", TASK)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("No memory") });
});

test("an unconfined agent ends with its supervisor, though no command follows", async ({ project }) => {
  const p = await project({ author: "mend; sleep $FOREVER" });
  const id = await p.detach(TASK, "--no-sandbox");
  await p.until(() => p.sleepers().length > 0);
  process.kill((await p.json("session", "result", id)).pid, "SIGKILL");
  await p.until(() => p.sleepers().length === 0);
  expect(await p.json("session", "result", id)).toMatchObject({
    outcome: "escalate interrupted",
    changes: { files: ["lib/double.sh"] },
  });
});

test("an unconfined agent's edit to the caller's checkout is told", async ({ project }) => {
  const p = await project({ author: 'git -C "$CALLER" switch -qc astray; finish' });
  expect((await p.run(TASK, "--no-sandbox")).notes).toEqual([expect.stringContaining("Your checkout changed")]);
});

test("a pool keeps no more idle workspaces than its cap", async ({ project }) => {
  const author = 'if [ "$CSA_DEPTH" -lt 4 ]; then csa run Deeper; fi; finish';
  const p = await project({ author, config: { run: { jobs: 1, max_depth: 4 } } });
  expect((await p.run()).outcome).toBe("approve");
  expect([p.started(), await p.sh("ls ~/.local/state/csa-runner/workspaces/*/agent")]).toEqual([4, "0\n1"]);
});

/** Runs a script where the state has a small disk of its own. What it prints after each `step` is returned. */
async function onSmallDisk(p, sandbox, script) {
  fs.mkdirSync(`${p.home}/.local`);
  const disk = ["--dev-bind", "/", "/", "--size", "6000000", "--tmpfs", `${p.home}/.local`];
  const tools = `csa() { '${CSA}' "$@" 2>&1; echo "exit $?"; }; fill() { cat /dev/zero > ~/.local/filler; }; step() { echo '<step>'; }`;
  const { stdout } = await execa(
    { bubblewrap: "bwrap" }[sandbox],
    [...disk, "sh", "-c", `${tools}\n${script}`, "sh", TASK],
    {
      cwd: p.root,
      env: p.env,
      extendEnv: false,
    },
  );
  return stdout.split("<step>");
}

test("a disk that is full already refuses the run", async ({ project, sandbox }) => {
  const p = await project();
  const [refused] = await onSmallDisk(p, sandbox, 'fill; csa run "$1" --no-sandbox');
  expect(refused).toMatch(/no space[^]*Free some space[^]*exit 2/);
  expect(p.started()).toBe(0);
});

test("when the disk fills up, the work is saved, the truth is told, and the session goes on once there is room", async ({
  project,
  sandbox,
}) => {
  const p = await project({
    author: 'if [ "$CSA_ATTEMPT" = 1 ]; then mend; cat /dev/zero > ~/.local/filler; fi; say success',
  });
  const script = `csa run "$1" --no-sandbox --land; step; fill; csa session clean; step; rm ~/.local/filler
    csa run --session $(ls ~/.local/state/csa-runner/sessions) --no-sandbox --land`;
  const [full, cleaned, resumed] = await onSmallDisk(p, sandbox, script);
  expect(full).toMatch(/ESCALATE, not landed[^]*Free some space[^]*lib\/double.sh[^]*exit 3/);
  expect(cleaned).toMatch(/Removed 0 sessions[^]*exit 0/);
  expect(resumed).toMatch(/APPROVE, landed[^]*exit 0/);
});

test("a conversation that cannot be taken up starts afresh once, with the whole task", async ({ project }) => {
  const p = await project();
  const forgets = `case "$*" in *resume*) echo Gone >&2; exit 1;; esac
    echo '{"type":"thread.started","thread_id":"t"}'; told "gave 7" && told "should double" && mend; say success`;
  fs.symlinkSync(p.agent("codex", forgets).command[0], `${p.top}/bin/codex`);
  expect(await p.run(TASK, "--tool", "codex", "--attempts", "2")).toMatchObject({
    outcome: "approve",
    notes: [expect.stringContaining("forgotten")],
  });
});

test("a tool that claims success after being refused a write is not believed, and the refusal is told", async ({
  project,
}) => {
  const p = await project();
  const refused = `echo '{"type":"result","subtype":"success","is_error":false,"permission_denials":[{"tool_name":"Write"}]}'`;
  fs.symlinkSync(p.agent("claude", refused).command[0], `${p.top}/bin/claude`);
  expect(await p.run(TASK, "--tool", "claude-code", "--attempts", "1")).toMatchObject({
    outcome: "reject report_missing",
    why: expect.stringContaining("refused the use of Write"),
  });
});

test("a supervisor that is asked to stop ends its agent and saves the work first", async ({ project }) => {
  const p = await project({ author: "mend; sleep $FOREVER" });
  const id = await p.detach(TASK, "--no-sandbox");
  await p.until(() => p.sleepers().length > 0);
  process.kill((await p.json("session", "result", id)).pid, "SIGTERM");
  expect(await p.json("session", "wait", id)).toMatchObject({
    why: expect.stringContaining("SIGTERM"),
    changes: { files: ["lib/double.sh"] },
  });
  expect(p.sleepers()).toEqual([]);
});

test("a command that cannot even be started does not keep the supervisor alive", async ({ project }) => {
  const p = await project({ author: "hold; finish", files: { "csa.toml": '[run]\ngate = ["true \\u0000"]' } });
  const id = await p.detach();
  const { pid } = await p.json("session", "result", id);
  p.release();
  expect((await p.json("session", "wait", id)).decision).toBe("escalate");
  await p.until(async () => !(await p.sh(`ps -o args= -p ${pid} || true`)).includes("supervisor"));
});
