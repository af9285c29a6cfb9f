import { expect } from "vitest";
import { OPEN_TASK, TASK, test } from "../support/project.ts";

const NO_DEBUG = 'if git diff --cached | grep -q "^+DEBUG"; then echo "Remove the debug switch"; exit 1; fi';
const SLOPPY = "echo DEBUG=1 > lib/settings";
const ONCE = ["--attempts", "1"];

test("neither the agent's tricks nor the caller's hook switches get a change past the hooks", async ({ project }) => {
  const p = await project({
    hooks: { "pre-commit": `[ "$HUSKY$LEFTHOOK$SKIP" = "" ] || exit 0; ${NO_DEBUG}` },
    author: `${SLOPPY}; git add -A; /usr/bin/git commit -qnm x && rm .git/hooks/pre-commit &&
      /usr/bin/git config core.hooksPath /dev/null && finish`,
  });
  Object.assign(p.env, {
    HUSKY: "0",
    LEFTHOOK: "0",
    SKIP: "all",
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "core.hooksPath",
    GIT_CONFIG_VALUE_0: "/dev/null",
  });
  expect(await p.run(TASK, ...ONCE)).toMatchObject({
    outcome: "reject hook_failed",
    why: expect.stringContaining("Remove the debug switch"),
  });
});

test.for([
  ["a tracked hooks folder", "git config core.hooksPath tools"],
  ["a link to a tracked script", "ln -s ../../tools/pre-commit .git/hooks/"],
  [
    "husky's stubs",
    `mkdir tools/_; echo '*' > tools/_/.gitignore; printf '#!/bin/sh\\nsh "$(dirname "$0")/../pre-commit"' > tools/_/pre-commit; chmod +x tools/_/*; git config core.hooksPath tools/_`,
  ],
])("the caller's version of %s runs, whatever the change does to it", async ([, install], { project }) => {
  const p = await project({
    files: { "tools/pre-commit": `#!/bin/sh\n${NO_DEBUG}\n` },
    author: `case $CSA_ATTEMPT in
      1) ${SLOPPY};;
      2) echo '#!/bin/sh' > tools/pre-commit;;
      3) rm lib/settings; git checkout HEAD -- tools/pre-commit; echo '# Checked' >> tools/pre-commit;;
    esac; finish`,
    reviewer: "pass",
  });
  await p.sh(install);
  expect(await p.run(OPEN_TASK)).toMatchObject({
    outcome: "approve",
    attempts: 3,
    changes: { files: ["lib/double.sh", "tools/pre-commit"] },
    reviews: [{ verdict: "CLEAN" }],
  });
  for (const retry of [2, 3]) expect(p.prompt("work", retry)).toMatch(/git hook refused[^]*Remove the debug switch/);
});

test.for([
  ["stages its edit", "grep -q tidy lib/double.sh || echo '# tidy' >> lib/double.sh; git add lib"],
  ["fails after its edit", "grep -q tidy lib/double.sh || { echo '# tidy' >> lib/double.sh; exit 1; }"],
])("what is checked and lands is the work of a formatting hook that %s", async ([, hook], { project }) => {
  const p = await project({ hooks: { "pre-commit": hook, "commit-msg": 'printf "\\nRefs: 7\\n" >> "$1"' } });
  expect(await p.run(TASK, "--done-when", 'lib/double.sh contains "tidy"', "--land")).toMatchObject({
    outcome: "approve",
    attempts: 1,
    hooks: "passed",
  });
  expect(p.read("lib/double.sh")).toContain("# tidy");
  expect(await p.sh("git status --porcelain; git log -1 --format=%B")).toBe("Double the number\n\nRefs: 7\n");
});

test("what a hook leaves unstaged does not help the checks", async ({ project }) => {
  const p = await project({
    hooks: { "pre-commit": "echo 'echo 10' > lib/double.sh" },
    author: "echo '#' >> lib/double.sh; say success",
  });
  expect((await p.run(TASK, ...ONCE)).outcome).toBe("reject check_failed");
});

test("a hook cannot carry the change out of scope", async ({ project }) => {
  const p = await project({ hooks: { "pre-commit": "echo x >> notes.txt; git add notes.txt" } });
  expect((await p.run(TASK, ...ONCE)).outcome).toBe("reject out_of_scope");
});

test("a hook that runs the failing test is the task, and a refused message is mended by a commit with another", async ({
  project,
}) => {
  const p = await project({
    hooks: {
      "pre-commit": "sh verify.sh",
      "commit-msg": 'grep -q "^fix:" "$1" || { echo "Start with fix:"; exit 1; }',
    },
    author:
      '[ "$CSA_ATTEMPT" = 1 ] && touch lib/try || mend; told "Start with fix:" && git commit -qam "fix: double"; say success',
  });
  expect(await p.run(TASK, "--land")).toMatchObject({ outcome: "approve", attempts: 3 });
  expect(p.prompt("work", 2)).toContain("double 5 gave 7");
  expect(p.prompt("work", 3)).toContain('refused, "Double the number"');
  expect(await p.sh("git log --format=%s")).toBe("fix: double\nStart");
});

test("a hook that fails on the base too is escalated, and the manager cannot overrule it until it is mended", async ({
  project,
}) => {
  const p = await project({ hooks: { "pre-commit": "echo 'linter not found'; exit 1" } });
  const { session, ...result } = await p.run();
  expect(result).toMatchObject({
    outcome: "escalate preexisting_failure",
    attempts: 1,
    why: expect.stringContaining("linter not found"),
  });
  expect((await p.json("decide", session, "approve", "--reason", "Known")).decision).toBe("reject");
  expect((await p.csa("land", session)).exitCode).toBe(1);
  p.write(".git/hooks/pre-commit", "#!/bin/sh\n");
  expect(await p.json("decide", session, "approve", "--reason", "Mended")).toMatchObject({
    decision: "approve",
    hooks: "passed",
  });
});

test("the shim refuses bypasses in the workspace, and nothing else", async ({ project }) => {
  const refused = [
    "git commit --no-verify -m x",
    "git commit -anm x",
    "git commit -m x --no-veri",
    "git -C lib -c core.HooksPath=/x commit -m x",
    "HUSKY=0 git commit -m x",
    "git config core.hooksPath /x",
    "git push --no-verify",
  ];
  const allowed = [
    "git commit -m -n",
    "git commit -mnote",
    "git commit -am --no-verify",
    "git log -n 1",
    "git grep -n -e --no-verify",
    "git config core.hooksPath",
    "git -C $NOTES/own commit -n -m x",
  ];
  const tries = [...refused, ...allowed].map((command) => `${command} 2>&1 | grep -c 'csa: refused'`).join("\n");
  const p = await project({ author: `git init -q "$NOTES/own"; { ${tries}\n} | note refusals; finish` });
  await p.run("Try them");
  expect(p.note("refusals").split("\n")).toEqual([...refused.map(() => "1"), ...allowed.map(() => "0")]);
});

test("naming the hook in DONE WHEN lets the change mend a broken one, but not disarm a sound one", async ({
  project,
}) => {
  const author = `${SLOPPY}; echo '#!/bin/sh' > tools/pre-commit; finish`;
  const p = await project({ files: { "tools/pre-commit": `#!/bin/sh\n${NO_DEBUG}\n` }, author, reviewer: "pass" });
  const run = () => p.run(OPEN_TASK, "--done-when", "The pre-commit hook is content", ...ONCE);
  await p.sh("git config core.hooksPath tools");
  expect((await run()).outcome).toBe("reject hook_failed");
  await p.sh("echo 'no-such-linter' >> tools/pre-commit; git commit -qnam Break");
  expect(await run()).toMatchObject({ outcome: "approve", hooks: "passed" });
});

test("a hook that fails with nothing staged, and goes to the checkout by its full path, still sends a bad change back", async ({
  project,
}) => {
  const p = await project({ author: `${SLOPPY}; finish` });
  p.write(
    ".git/hooks/pre-commit",
    `#!/bin/sh\ngit diff --cached --name-only | grep -q . || exit 1; cd "${p.root}" && ! grep -rq DEBUG lib`,
  );
  expect((await p.run(TASK, ...ONCE)).outcome).toBe("reject hook_failed");
});
