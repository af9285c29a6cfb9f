import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { TASK, test } from "../support/project.ts";
import { APPROVED, attempt, closed, writeRecord } from "../support/record.ts";
import { withTalker } from "./agents.ts";

const board = async (p, ...args) => JSON.parse((await p.csa("watch", "--json", ...args)).stdout);

test("a running agent's action and cost reach watch and the logs, redacted, and stay out of the record", async ({
  project,
}) => {
  const p = await withTalker(
    project,
    'for i in $(seq 99); do calls ls; done; calls "curl $ACME_TOKEN"; hold; calls make; finish',
  );
  p.env.ACME_TOKEN = "hunter2-hunter2";
  const run = p.csa("run", TASK);
  await p.untilHeld();
  const { session, ...progress } = await p.until(async () =>
    (await board(p)).running.find(({ action }) => action?.includes("curl")),
  );
  expect(progress).toMatchObject({ phase: "working", attempt: 1, action: "Bash curl [ACME_TOKEN]", cost_usd: 0.5 });
  expect((await p.csa("watch")).stdout).toMatch(
    /^\w{10} +working +claude-code +\d+s +\d+s +\$0.50 +lib\/double.sh.*\n +Bash curl/m,
  );

  const following = p.csa("session", "logs", session, "--follow");
  let heard = "";
  following.stdout.on("data", (chunk) => {
    heard += chunk;
  });
  await p.until(() => heard.includes("> Bash curl [ACME_TOKEN]\n"));
  p.release();
  const { stdout, exitCode } = await following;
  expect(exitCode).toBe(0);
  expect(stdout).toContain("==> attempt 1 (claude-code) <==\n> Bash ls\n");
  expect(stdout).toContain("==> check on the base <==\n$ sh verify.sh\n");
  expect(stdout).toMatch(/> Bash make\n[^]*\n==> check <==\n\$ sh verify.sh$/);
  expect(stdout).not.toContain("{");
  expect((await p.csa("session", "logs", session, "--raw")).stdout).toContain('{"type":"assistant"');
  expect(JSON.parse((await p.csa("session", "logs", session, "--json")).stdout)).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining('{"type":"assistant"') }),
  );

  expect((await run).stderr).toBe(`Session ${session}. Wait for it with: csa session wait ${session}`);
  const folder = path.join(p.home, ".local/state/csa-runner/sessions", session);
  expect(p.read(`${folder}/record.jsonl`)).not.toContain("curl");
  expect(fs.readdirSync(folder)).not.toContain("live.json");
});

test("the tree has children, their cost so far, reviewers, and roles with their signals", async ({ project }) => {
  const script = `[ "$CSA_DEPTH" = 2 ] && { calls inner; hold; finish; exit; }; calls outer; csa run "Do a part"; say success`;
  const p = await withTalker(project, script, {
    reviewer: 'rm "$NOTES/released"; echo reading; hold; pass',
    config: { roles: { lead: { kind: "manager" }, api: { reports_to: "lead" } } },
  });
  await p.csa("signal", "send", "api", "Hello", "--from", "lead");
  const id = await p.detach(TASK, "--review");
  const first = (holds) => p.until(async () => (await board(p, id)).running.find(holds));
  await p.untilHeld();
  expect(await first(({ cost_usd }) => cost_usd === 0.5)).toMatchObject({
    action: "Bash outer",
    children: [{ title: "Do a part", action: "Bash inner", cost_usd: 0.25 }],
  });
  p.release();
  await first(({ judges }) => judges[0]?.action === "reading");
  const { stdout } = await p.csa("watch");
  expect(stdout).toMatch(
    / reviewing .*\$0.50 .*\n├ \w{10} +landed .*\$0.25 .*\n└ reviewer +reviewing +reviewer .*\n +reading/,
  );
  expect(stdout).toMatch(/ROLES\nlead +idle\n {2}api +idle · 1 unread signal/);
  p.release();
  await p.csa("session", "wait", id);
  expect((await board(p)).finished).toMatchObject([{ landing: "due", judges: [{ verdict: "CLEAN" }] }]);
});

test("among many sessions, an old question and the children that went wrong still show", async ({ project }) => {
  const p = await project();
  const write = (id, about, events) => writeRecord(p.home, { id, root: p.root, ...about }, events);
  const approved = [attempt(), APPROVED, closed("approve")];
  const asking = [
    attempt({ status: "needs_clarification", questions: ["Up or\u001b[2J down?"] }),
    closed("escalate", "needs_clarification"),
  ];
  write("old", {}, asking);
  for (let number = 1; number <= 40; number++) write(`s${number}`, { start: number * 100 }, approved);
  for (let number = 1; number <= 500; number++)
    write(
      `c${number}`,
      { parent: "s40", start: 5000 + number },
      number === 499 ? [attempt(), closed("reject", "check_failed")] : approved,
    );
  write("elsewhere", { root: "/other", start: 9000 }, approved);

  const { stdout } = await p.csa("watch");
  expect(stdout).toMatch(/ANSWER\nold +A task\n +\? Up or down\?\n +csa run --session old /);
  expect(stdout).toMatch(/├ c499 +reject .*\n│ +check_failed: Because.\n├ c500 +approve .*\n└ 495 more +495 approve\n/);
  expect(stdout).toMatch(/\n30 more: csa session list$/);
  expect(stdout).not.toContain("elsewhere");
  expect((await board(p, "--all")).finished[0].session).toBe("elsewhere");
  expect((await board(p, "s40")).finished[0].children).toHaveLength(500);
});
