// Progress and `csa watch` in a real terminal: a tmux server of the test's own.
import { execa } from "execa";
import { expect, vi } from "vitest";
import { CSA, TASK, test } from "../support/project.ts";
import { APPROVED, attempt, closed, writeRecord } from "../support/record.ts";
import { BY_NAME, withTalker } from "../watch/agents.ts";
import { locate } from "./install.ts";

async function terminal(p, onTestFinished, { columns = 100, rows = 24 } = {}) {
  const options = { cwd: p.root, env: { ...p.env, LANG: "C.UTF-8" }, extendEnv: false };
  const tmux = async (...args) =>
    (await execa(locate("tmux"), ["-S", `${p.top}/tmux`, "-f", "/dev/null", ...args], options)).stdout;
  p.write("../bin/csa", `#!/bin/sh\nexec '${CSA}' "$@"\n`);
  p.write("../task.md", TASK);
  await tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "exec sh");
  const server = Number(await tmux("display", "-p", "#{pid}"));
  onTestFinished(() => process.kill(server));
  const screen = (...flags) => tmux("capture-pane", "-p", ...flags);
  const shows = (pattern) =>
    vi.waitFor(async () => expect((await screen()).trimEnd()).toMatch(pattern), { timeout: 30_000, interval: 100 });
  await shows(/[$#]/);
  return {
    screen,
    shows,
    press: (...keys) => tmux("send-keys", ...keys),
    type: (line) => tmux("send-keys", line, "Enter"),
    resize: (width) => tmux("resize-window", "-x", `${width}`),
    modes: () => tmux("display", "-p", "alternate=#{alternate_on} cursor=#{cursor_flag}"),
  };
}

test("a waiting command keeps one line up to date, at any width, and leaves only the brief", async ({
  project,
  onTestFinished,
}) => {
  const p = await withTalker(project, `calls "npm test ${"-v ".repeat(40)}"; hold; finish`);
  const t = await terminal(p, onTestFinished);
  await t.type("csa run --prompt-file ../task.md");
  await t.shows(/\n. working · attempt 1 · claude-code · \d+s · \$0.25 · Bash npm test -v .*…$/);
  expect(await t.screen("-e")).toContain("\u001b[36m");
  await t.resize(50);
  await t.shows(/wait \w+\n. working · attempt 1 · \d+s · \$0.25 · Bash npm.*…$/);
  p.release();
  await t.shows(/Next: csa land/);
  expect(await t.screen("-S", "-")).not.toContain("working");
});

test("NO_COLOR is respected, and Ctrl-C ends a wait but not its session", async ({ project, onTestFinished }) => {
  const p = await project({ author: "echo thinking hard; hold; finish" });
  const id = await p.detach();
  const t = await terminal(p, onTestFinished);
  await t.type(`NO_COLOR=1 csa session wait ${id}`);
  await t.shows(/working · attempt 1 · author · \d+s · thinking hard$/);
  expect(await t.screen("-e")).not.toContain("\u001b");
  await t.press("C-c");
  await t.type("echo exit $?");
  await t.shows(/exit 130/);
  expect(await t.screen()).not.toContain("thinking");
  await t.type(`clear; TERM=dumb csa session wait ${id}`);
  await t.shows(/^working · attempt 1/);
  p.release();
  await t.shows(/^working .*\n(\w+ · .*\n)*APPROVE/);
});

test("a batch shows a bar", async ({ project, onTestFinished }) => {
  const p = await project({ author: BY_NAME, reviewer: "pass" });
  const task = (name, after = "") => `[[tasks]]\nname = "${name}"\nprompt = "${name}"\n${after}\n`;
  p.write("../tasks.toml", task("Go") + task("Ask") + task("Wait") + task("Last", 'depends_on = ["Wait"]'));
  const t = await terminal(p, onTestFinished);
  await t.type("csa batch ../tasks.toml");
  await t.shows(/\[█{6}x{6}▒{6}·{6}\] 1\/4 approved, 1 failed, 1 running · \d+s$/);
  expect((await p.csa("watch")).stdout).toMatch(
    /\[█+x+▒+·+\] 1\/4 approved[^]*working .* Wait: Wait\n[^]*\? Which port\?/,
  );
  p.release();
  await t.shows(/ESCALATE/);
});

test.for(["q", "C-c"])(
  "watch follows a session and a resize, scrolls, and restores the terminal on %s",
  async (key, { project, onTestFinished }) => {
    const p = await withTalker(project, 'calls make; hold; ask "Round up or down?"');
    for (let start = 0; start < 10; start++)
      writeRecord(p.home, { id: `s${start}`, root: p.root, start }, [attempt(), APPROVED, closed("approve")]);
    const t = await terminal(p, onTestFinished, { columns: 120, rows: 14 });
    await t.type('before=$(stty -g); csa watch; echo "exit $?"; [ "$before" = "$(stty -g)" ] && echo "as $((1 + 1))"');
    await t.shows(/^Nothing is running/);
    expect(await t.modes()).toBe("alternate=1 cursor=0");
    const id = await p.detach();
    await t.shows(new RegExp(`${id} +working +claude-code +\\d+s +\\d+s +\\$0.25 +lib/double.sh.*\n +Bash make`));
    await t.resize(36);
    await t.shows(
      new RegExp(`RUNNING +STATE +QUIET +COST\n${id} +working +\\d+s \\$0.25\n +lib/double.sh.*…\n +Bash make`),
    );
    p.release();
    await t.shows(/WAITING FOR AN ANSWER\n.*\n +\? Round up or down\?/);
    await t.press("End");
    await t.shows(/\ns0 +approve.*\n +\(not landed\) A task\nq quit · ↑↓ scroll/);
    await t.press(key);
    await t.shows(/exit 0\nas 2/);
    expect(await t.modes()).toBe("alternate=0 cursor=1");
    expect(await t.screen()).not.toContain("FINISHED");
  },
);
