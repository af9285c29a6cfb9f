import { expect } from "vitest";
import { HAS_SANDBOX, TASK, test } from "../support/project.ts";

const layers = (parent, child) => `if [ "$CSA_DEPTH" = 1 ]; then ${parent}\nelse ${child}\nfi`;

test("a child starts from its parent's files and lands in them, with one slot between them", async ({ project }) => {
  const author = layers(
    "touch lib/begun; csa run 'Mend it' --done-when '`sh verify.sh`' | note brief; sh verify.sh && say success",
    'echo "$CSA_PARENT_SESSION" | note parent; test -f lib/begun && finish',
  );
  const p = await project({ author, config: { run: { jobs: 1 } } });
  const { session, children, ...result } = await p.run();
  expect(result).toMatchObject({ outcome: "approve", changes: { files: ["lib/begun", "lib/double.sh"] } });
  expect(p.note("parent")).toBe(session);
  expect(p.note("brief")).toMatch(/^APPROVE, landed as uncommitted edits/);
  expect(await p.json("session", "result", children[0])).toMatchObject({
    parent: session,
    changes: { files: ["lib/double.sh"] },
  });
  await p.expectUntouched();
});

test("children side by side both land, and one is answered by its parent", async ({ project }) => {
  const parent = `a=$(csa run --detach Alpha); b=$(csa run --detach Beta); csa session wait $a; csa session wait $b
    csa run --session $b Yes && test -f lib/alpha -a -f lib/beta && finish`;
  const p = await project({
    author: layers(
      parent,
      'PROMPT=$(ls "$CSA_SESSION_DIR"/../packet-* | tail -1); if told Alpha; then touch lib/alpha; say success; elif told Yes; then touch lib/beta; say success; else ask Sure; fi',
    ),
  });
  expect(await p.run()).toMatchObject({ outcome: "approve", attempts: 1, children: { length: 2 } });
});

test("hooks, gate and review apply once, to the parent, with the child's prose", async ({ project }) => {
  const author = layers("csa run 'Mend it' --done-when 'The script is tidy' && say success", "finish");
  const p = await project({ author, reviewer: "pass" });
  p.write(".git/hooks/pre-commit", `#!/bin/sh\necho ran >> '${p.notes}/hook'`);
  const { outcome, children } = await p.run();
  expect([outcome, p.note("hook"), p.started("review")]).toEqual(["approve", "ran", 1]);
  expect(p.prompt("review")).toContain("The script is tidy");
  for (const args of [
    ["land", children[0]],
    ["run", "--session", children[0]],
  ])
    expect((await p.csa(...args)).exitCode).toBeGreaterThan(0);
  await p.expectUntouched();
});

test.for([
  ["the parent's scope", [], "echo x >> notes.txt"],
  ["the parent's being read-only", ["--read-only"], "mend"],
])("a child is bound by %s", async ([, flags, edit], { project }) => {
  const p = await project({
    author: layers(
      "csa run Go --scope '**' --attempts 1 | note brief; git diff --quiet && say partial",
      `${edit}; say success`,
    ),
  });
  expect((await p.run(TASK, ...flags)).outcome).toBe("escalate partial");
  expect(p.note("brief")).toMatch(/^REJECT[^]*out_of_scope/);
});

test("what an agent may not ask for is refused", async ({ project }) => {
  const tries = [
    'csa land "$CSA_SESSION_ID"',
    'csa decide "$CSA_SESSION_ID" approve --reason Mine',
    'csa run --session "$CSA_SESSION_ID" Again',
    'csa session kill "$CSA_SESSION_ID"',
    "csa session clean",
    'csa run Go --cd "$CALLER"',
    ...(HAS_SANDBOX ? ["csa run Go --no-sandbox"] : []),
  ];
  const p = await project({
    author: `{ ${tries.map((command) => `${command} >&2; echo $?`).join("\n")}\n} | note exits; finish`,
  });
  expect(await p.run()).toMatchObject({
    outcome: "approve",
    children: [],
    confinement: HAS_SANDBOX ? "bubblewrap" : "none",
  });
  expect(p.note("exits").split("\n")).toEqual(tries.map(() => "2"));
});

test("a child has its parent's tier and model, and a depth that does not depend on the environment", async ({
  project,
}) => {
  const child = `echo "$CSA_TOOL $CSA_MODEL" | note child
    env -i PATH="$PATH" CSA_DEPTH=0 csa run Deeper 2>&1 | note refusal; finish`;
  const p = await project();
  p.configure({
    ...p.config,
    tools: { ...p.config.tools, other: p.agent("other", layers("csa run Go && say success", child)) },
    tiers: { deep: [{ tool: "other", model: "large" }] },
  });
  expect((await p.run(TASK, "--tier", "deep")).outcome).toBe("approve");
  expect(p.note("child")).toBe("other large");
  expect([p.started(), p.note("refusal")]).toEqual([2, expect.stringContaining("max_depth is 2")]);
  expect(p.prompt("work", 1, 1)).toContain("csa run --read-only");
  expect(p.prompt("work", 1, 2)).not.toContain("csa run");
});

test("a child that outlasts its parent's attempt is stopped, and its work is kept", async ({ project }) => {
  const author = layers(
    'csa run --detach Go; until [ -e "$NOTES/held" ]; do sleep 0.05; done; finish',
    'touch lib/half "$NOTES/held"; sleep $FOREVER',
  );
  const p = await project({ author });
  const { children, changes } = await p.run();
  expect(changes.files).toEqual(["lib/double.sh"]);
  expect(await p.json("session", "result", children[0])).toMatchObject({
    outcome: "escalate cancelled",
    changes: { files: ["lib/half"] },
  });
  expect(p.sleepers()).toEqual([]);
});
