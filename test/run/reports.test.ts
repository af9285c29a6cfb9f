import toml from "@iarna/toml";
import { expect } from "vitest";
import { TASK, test } from "../support/project.ts";

const OUT = '"$CSA_RESULT_TOML_PATH_CONTRACT"';

test("each retry is told why the report was refused, until the same refusal comes twice", async ({ project }) => {
  const endless = `$(yes [ | head -50000 | tr -d '\\n')$(yes ] | head -50000 | tr -d '\\n')`;
  const p = await project({
    author: `mend; case $CSA_ATTEMPT in
      1) ;;
      2) mkfifo ${OUT};;
      3) CSA_RESULT_TOML_ATTEMPT_NONCE=abc; say success;;
      4) say success "key_decisions = ${endless}";;
      *) echo Finished. > ${OUT};;
    esac`,
  });
  expect(await p.run(TASK, "--attempts", "9")).toMatchObject({
    outcome: "reject report_invalid",
    attempts: 5,
    why: expect.stringContaining("not TOML"),
  });
  const told = [
    /report_missing">\nNo report was written at .*result.toml/,
    /report_invalid">\n.*not a regular file/,
    /nonce_mismatch">\n.*"abc"/,
    /report_invalid">\n.*key_decisions/,
  ];
  for (const [index, why] of told.entries()) expect(p.prompt("work", index + 2)).toMatch(why);
});

test("each attempt has its own nonce and path, and an earlier report does not count", async ({ project }) => {
  const author = `echo "$CSA_RESULT_TOML_ATTEMPT_NONCE $CSA_RESULT_TOML_PATH_CONTRACT" | note "contract-$CSA_ATTEMPT"
    CSA_RESULT_TOML_PATH_CONTRACT=$CSA_SESSION_DIR/result.toml
    if [ "$CSA_ATTEMPT" = 1 ]; then say success; else mend; fi`;
  const p = await project({ author });
  expect((await p.run(TASK, "--attempts", "2")).outcome).toBe("reject report_missing");
  const [first, second] = [1, 2].map((attempt) => p.note(`contract-${attempt}`).split(" "));
  for (const value of second) {
    expect(first).not.toContain(value);
    expect(p.prompt("work", 2)).toContain(value);
  }
});

test("an agent that fails with no report is escalated with its output, and its work is kept", async ({ project }) => {
  const p = await project({ author: "mend; echo 'out of memory' > /dev/stderr; exit 9" });
  const result = await p.run();
  expect(result).toMatchObject({
    outcome: "escalate agent_failed",
    attempts: 1,
    why: expect.stringMatching(/exited 9.*out of memory/),
  });
  expect(toml.parse(p.read(result.result_path)).result).toMatchObject({ status: "error", error_code: "agent_failed" });
  expect(await p.sh(`git gc -q --prune=now; git show ${result.commit}:lib/double.sh`)).toContain("* 2");
});

test.for([
  [
    "failing tests, the base as its commit and a plan that is not there",
    `finish "tests_passing = false\n[artifacts]\ncommit_hash = '$(git rev-parse HEAD)'\ntodo_path = '\\$CSA_SESSION_DIR/artifacts/TODO.md'"`,
    [TASK],
    ["commit_hash", "todo_path", "tests_passing"],
  ],
  [
    "an invented commit, and changed files where none changed",
    `say success 'files_changed = 2\n[artifacts]\ncommit_hash = "0123abc"'`,
    ["Look around", "--read-only"],
    ["commit_hash", "files_changed"],
  ],
])("claiming success with %s is rejected for each", async ([, author, args, keys], { project }) => {
  const p = await project({ author });
  expect(await p.run(...args, "--attempts", "1")).toMatchObject({
    outcome: "reject false_claim",
    reasons: keys.map((key) => ({ message: expect.stringContaining(key) })),
  });
});

test("true claims pass, also about a commit that was amended since, whatever the exit code, letter case and unknown keys", async ({
  project,
}) => {
  const author = `mend; git commit -qam First; hash=$(git rev-parse --short HEAD); git commit -q --amend -m 'Double it' -m '#1 is why'
    touch "$CSA_SESSION_DIR/artifacts/TODO.md"
    say Success "mood = 'fine'\n[artifacts]\ncommit_hash = '$hash'\ntodo_path = 'artifacts/TODO.md'"
    sed -i 's/^.result/[Result/; s/^risks/RISKS/' ${OUT}; exit 5`;
  const p = await project({ author });
  expect((await p.run(TASK, "--land")).outcome).toBe("approve");
  expect(await p.sh("git log --format=%B -1")).toBe("Double it\n\n#1 is why\n");
});

test("the employee gets the whole packet, about 3 kB around it, and no marker of the manager's own tool or session", async ({
  project,
}) => {
  const p = await project({ author: "env | note env; pwd | note cwd; finish" });
  for (const marker of [
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CODEX_THREAD_ID",
    "CSA_SESSION_ID",
    "CSA_PARENT_SESSION",
  ])
    p.env[marker] = "stale";
  const packet = `${TASK}\nInput: {{nonce}} <b> & $&\n${"a line of the log, é\n".repeat(40_000)}The end`;
  // Too long for an argument, so it comes on a stdin that ends.
  const { stdout, exitCode } = await p.csaWith({ input: packet }, "run", "--prompt-file", "/dev/stdin", "--json");
  expect(exitCode).toBe(0);
  expect(p.note("env")).not.toContain("stale");
  expect(p.prompt().includes(packet)).toBe(true);
  expect(p.prompt().length - packet.length).toBeLessThan(3300);
  expect(
    Object.fromEntries(
      p
        .note("env")
        .split("\n")
        .map((line) => line.split("=")),
    ),
  ).toMatchObject({
    CSA_SESSION_ID: JSON.parse(stdout).session,
    CSA_DEPTH: "1",
    CSA_ATTEMPT: "1",
    CSA_JOB: "work",
    CSA_TOOL: "author",
    CSA_PARENT_SESSION: "",
    CSA_PROJECT_ROOT: p.note("cwd"),
  });
});
