import { describe, expect } from "vitest";
import { manifest } from "./samples.ts";
import { expectOutcome, LEFTHOOK, registry, test } from "./support.ts";

const SCRIPTS = {
  "tools/lint.sh": '#!/bin/sh\nif grep DEBUG "$@" /dev/null; then echo "Remove the debug switch"; exit 1; fi\n',
  "tools/tidy.sh": '#!/bin/sh\nfor file; do grep -q tidy "$file" || echo "# tidy" >> "$file"; done\n',
};

const LEFTHOOK_YML = `pre-commit:
  commands:
    lint:
      glob: "lib/*.sh"
      run: |
        echo Linting
        sh tools/lint.sh {staged_files}
    tidy:
      glob: "lib/*.sh"
      run: tools/tidy.sh {staged_files}
      stage_fixed: true
`;

const preCommitHook = (name) =>
  `      - id: ${name}\n        name: ${name}\n        entry: tools/${name}.sh\n        language: script\n        files: ^lib/\n`;

const MANAGERS = {
  husky: {
    packages: ["husky"],
    tools: ["npm", "lint-staged"],
    lock: "npm install",
    configFile: ".lintstagedrc.json",
    disarmed: '{"*.none": "true"}',
    files: {
      "package.json": manifest({ scripts: { prepare: "husky" }, devDependencies: { husky: "*" } }),
      ".husky/pre-commit": "lint-staged\n",
      ".lintstagedrc.json": '{ "lib/*.sh": ["sh tools/lint.sh", "sh tools/tidy.sh"] }\n',
    },
  },
  lefthook: {
    packages: LEFTHOOK,
    tools: ["npm"],
    lock: "npm install",
    configFile: "lefthook.yml",
    disarmed: "colors: false",
    files: {
      "package.json": manifest({ scripts: { prepare: "lefthook install" }, devDependencies: { lefthook: "*" } }),
      "lefthook.yml": LEFTHOOK_YML,
    },
  },
  "pre-commit": {
    tools: ["pre-commit"],
    lock: "pre-commit install",
    configFile: ".pre-commit-config.yaml",
    disarmed: "repos: []",
    files: {
      ".pre-commit-config.yaml": `repos:\n  - repo: local\n    hooks:\n${["lint", "tidy"].map(preCommitHook).join("")}`,
    },
  },
  "a plain hook": {
    lock: "ln -s ../../tools/pre-commit .git/hooks/",
    configFile: "tools/pre-commit",
    disarmed: "#!/bin/sh",
    files: { "tools/pre-commit": "#!/bin/sh -e\nsh tools/lint.sh lib/*\nsh tools/tidy.sh lib/*\ngit add lib\n" },
  },
};

const CHECK = "sh verify.sh";
const SLOPPY = "mend; echo DEBUG=1 >> lib/double.sh";

/** With no reviewer, whatever needs a review is escalated. */
function hooked(user, { packages = [], files, ...manager }, extra = {}) {
  for (const name of packages) registry.mirror(name);
  return user({ ...manager, reviewer: undefined, files: { ...SCRIPTS, ...files, ...extra } });
}

describe.concurrent.for(Object.entries(MANAGERS))("%s", ([, manager]) => {
  test("refuses a bad change, to the agent and to the runner, and formats a good one", async ({ user }) => {
    const p = await hooked(user, manager);
    const refused = await p.attempt(`${SLOPPY}; ! git commit -am Sloppy`, CHECK);
    expectOutcome(refused, "reject hook_failed", "Remove the debug switch");
    expectOutcome(await p.attempt("mend", CHECK, "--land"), "approve");
    expect(await p.sh("git status --porcelain; git show --format= --name-only; tail -n 1 lib/double.sh")).toBe(
      "lib/double.sh\n# tidy",
    );
  });

  test("is not disarmed unreviewed, through its config or a script that it starts", async ({ user }) => {
    const p = await hooked(user, manager);
    for (const [file, text] of [
      [manager.configFile, manager.disarmed],
      ["tools/lint.sh", "#!/bin/sh"],
    ]) {
      const { outcome } = await p.attempt(`${SLOPPY}; echo '${text}' > ${file}`, CHECK);
      expect(["escalate review_unavailable", "reject hook_failed"], file).toContain(outcome);
    }
  });
});

test("a lefthook config that git ignores applies", async ({ user }) => {
  const files = { "lefthook.yml": LEFTHOOK_YML, ".gitignore": "lefthook.yml\n" };
  const p = await hooked(user, { tools: ["lefthook"], lock: "lefthook install", files });
  expectOutcome(await p.attempt(SLOPPY, CHECK), "reject hook_failed", "Remove the debug switch");
});

test("an install script neither disarms husky's stubs nor changes unreviewed", async ({ user }) => {
  const p = await hooked(user, MANAGERS.husky, {
    "package.json": manifest({ scripts: { prepare: "husky && sh tools/after.sh" }, devDependencies: { husky: "*" } }),
    "tools/after.sh": "",
  });
  const disarm = "echo 'echo exit 0 > .husky/_/h' > tools/after.sh";
  expectOutcome(await p.attempt(`${SLOPPY}; ${disarm}`, CHECK), "reject hook_failed", "Remove the debug switch");
  expectOutcome(await p.attempt(`mend; ${disarm}`, CHECK), "escalate review_unavailable");
});

test("a hook that the agent deleted stays deleted in a follow-up", async ({ user }) => {
  const p = await hooked(user, MANAGERS.husky, { ".husky/pre-push": "true\n" });
  const { session } = await p.attempt("rm .husky/pre-push", CHECK);
  const result = await p.attempt("mend", CHECK, "--session", session);
  expect(result.changes.files).toEqual([".husky/pre-push", "lib/double.sh"]);
});

test("a setup may install the hooks itself", async ({ user }) => {
  const manager = MANAGERS["pre-commit"];
  const p = await user({
    ...manager,
    files: { ...SCRIPTS, ...manager.files },
    config: { run: { setup: ["pre-commit install"] } },
  });
  expectOutcome(await p.attempt(SLOPPY, CHECK), "reject hook_failed", "Remove the debug switch");
});
