import { expect } from "vitest";
import { TASK, test } from "../support/project.ts";

const OUT = '"$CSA_RESULT_TOML_PATH_CONTRACT"';

test.for([
  ["is missing", "mend", "report_missing", /No report was written at .*result.toml/],
  ["is prose", `echo Finished. > ${OUT}`, "report_invalid", /not TOML/],
  ["has curly quotes", `finish 'note = “done”'`, "report_invalid", /curly quotes/],
  ["is fenced", `finish; sed -i '1i \`\`\`toml' ${OUT}`, "report_invalid", /Markdown fence/],
  ["has a title", `finish; sed -i '1i My report' ${OUT}`, "report_invalid", /title/],
  [
    "is nested without end",
    `finish "key_decisions = $(yes [ | head -50000 | tr -d '\\n')$(yes ] | head -50000 | tr -d '\\n')"`,
    "report_invalid",
    /key_decisions/,
  ],
  ["has an unknown status", "say done", "report_invalid", /result.status.*"done"/],
  [
    "lacks what_was_done",
    `finish; sed -i /what_was_done/d ${OUT}`,
    "report_invalid",
    /report.what_was_done is required/,
  ],
  ["asks no question", "say needs_clarification", "report_invalid", /clarification.questions is required/],
  ["has a wrong type", `finish 'files_changed = "one"'`, "report_invalid", /report.files_changed.*number/],
  ["is a link", `finish; mv ${OUT} "$NOTES/r"; ln -s "$NOTES/r" ${OUT}`, "report_invalid", /not a regular file/],
  ["is a pipe", `mkfifo ${OUT}`, "report_invalid", /not a regular file/],
  ["is too large", `finish; yes '# padding' | head -c 1100000 >> ${OUT}`, "report_invalid", /limit/],
  ["has another nonce", "CSA_RESULT_TOML_ATTEMPT_NONCE=abc; finish", "nonce_mismatch", /"abc"/],
])("a report that %s is refused, and the retry is told why", async ([, author, code, why], { project }) => {
  const p = await project({ author });
  expect(await p.run()).toMatchObject({ outcome: `reject ${code}`, attempts: 2 });
  expect(p.prompt("work", 2)).toMatch(why);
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

test("a report counts whatever the exit code, letter case and unknown keys", async ({ project }) => {
  const p = await project({
    author: `mend; say Success 'mood = "fine"'; sed -i 's/^.result/[Result/; s/^risks/RISKS/' ${OUT}; exit 5`,
  });
  expect((await p.run()).outcome).toBe("approve");
});

test("an agent that fails with no report is escalated with its output, and its work is kept", async ({ project }) => {
  const p = await project({ author: "mend; echo 'out of memory' > /dev/stderr; exit 9" });
  const result = await p.run();
  expect(result).toMatchObject({
    outcome: "escalate agent_failed",
    attempts: 1,
    why: expect.stringMatching(/exited 9.*out of memory/),
  });
  expect(await p.sh(`git gc -q --prune=now; git show ${result.commit}:lib/double.sh`)).toContain("* 2");
});

test.for([
  ["an invented commit", `finish '[artifacts]\ncommit_hash = "0123abc"'`, /commit_hash/],
  ["the base as its commit", `finish "[artifacts]\ncommit_hash = '$(git rev-parse HEAD)'"`, /commit_hash/],
  ["a plan that is not there", `finish '[artifacts]\ntodo_path = "$CSA_SESSION_DIR/artifacts/TODO.md"'`, /todo_path/],
  ["success with failing tests", "finish 'tests_passing = false'", /tests_passing/],
])("claiming %s is rejected", async ([, author, why], { project }) => {
  const p = await project({ author });
  expect(await p.run(TASK, "--attempts", "1")).toMatchObject({
    outcome: "reject false_claim",
    why: expect.stringMatching(why),
  });
});

test("claiming changed files where none changed is rejected", async ({ project }) => {
  const p = await project({ author: "say success 'files_changed = 2'" });
  expect((await p.run("Look around", "--read-only")).outcome).toBe("reject false_claim");
});

test("true claims pass, also about a commit that was amended since", async ({ project }) => {
  const author = `mend; git commit -qam First; hash=$(git rev-parse --short HEAD); git commit -q --amend -m 'Double it' -m '#1 is why'
    touch "$CSA_SESSION_DIR/artifacts/TODO.md"
    say success "[artifacts]\ncommit_hash = '$hash'\ntodo_path = 'artifacts/TODO.md'"`;
  const p = await project({ author });
  expect((await p.run(TASK, "--land")).outcome).toBe("approve");
  expect(await p.sh("git log --format=%B -1")).toBe("Double it\n\n#1 is why\n");
});

test("DONE WHEN can speak of the report", async ({ project }) => {
  const p = await project();
  const result = await p.run(TASK, "--done-when", "result.toml contains [result], [timing]", "--attempts", "1");
  expect(result).toMatchObject({ outcome: "reject check_failed", why: expect.stringContaining("no [timing]") });
});

test("the employee's prompt has the whole packet, and about 3 kB around it", async ({ project }) => {
  const p = await project({ author: "env | grep ^CSA_ | note env; pwd | note cwd; finish" });
  const packet = `${TASK}\nInput: {{nonce}} <b> & $&`;
  const { session } = await p.run(packet);
  expect(p.prompt()).toContain(packet);
  expect(p.prompt().length - packet.length).toBeLessThan(3300);
  expect(
    Object.fromEntries(
      p
        .note("env")
        .split("\n")
        .map((line) => line.split("=")),
    ),
  ).toMatchObject({
    CSA_SESSION_ID: session,
    CSA_DEPTH: "1",
    CSA_ATTEMPT: "1",
    CSA_JOB: "work",
    CSA_TOOL: "author",
    CSA_PARENT_SESSION: "",
    CSA_PROJECT_ROOT: p.note("cwd"),
  });
});
