import { describe, expect, test as unit } from "vitest";
import { filesOf } from "../../src/report/diff.ts";
import { withoutSecrets } from "../../src/report/scrub.ts";
import { MENDED, OPEN_TASK, test } from "../support/project.ts";
import { closed, writeRecord } from "../support/record.ts";

const TOKEN = `ghp_${"a1".repeat(18)}`;
const textOf = (html) =>
  html
    .replace(/<style.*<\/style>/s, "")
    .replace(/<[^>]+>/g, " ")
    .replace(/\s+/g, " ");
const pageOf = async (p, ...args) => textOf((await p.csa("report", (await p.json(...args)).session, "-o", "-")).stdout);

test("a report tells the whole session, holds no secret or path, and stays out of the checkout", async ({
  project,
}) => {
  const p = await project({
    author: `[ "$CSA_ATTEMPT" = 1 ] && { say success "tests_passing = true"; exit; }
      echo "key $ACME_TOKEN ${TOKEN} in $PWD" | tee /dev/stderr | cut -d' ' -f1-3 > "lib/a b.txt"
      echo DB=plain-password > .env.local; printf 'a\\0' > lib/blob; git mv notes.txt ñotes.txt; finish`,
    reviewer: 'object "Name it better" low',
    files: { "verify.sh": 'echo "ran in $PWD"; [ "$(sh lib/double.sh 5)" = 10 ]' },
    config: { tools: { author: { env: ["ACME_TOKEN"] } } },
  });
  p.env.ACME_TOKEN = "hunter2-hunter2";
  const { session } = await p.run(OPEN_TASK, "--review");
  const html = p.read((await p.csa("report", session.slice(0, 4))).stdout);
  await p.expectUntouched();
  for (const hidden of ["hunter2", TOKEN, "plain-password", p.top]) expect(html).not.toContain(hidden);
  const text = textOf(html);
  for (const told of [
    /^ Approved: .* Approved not landed /,
    /Attempt 1 author success tests pass .* overruled no change · 0 of 1 check passed check_failed .* Attempt 2 .* upheld/,
    /failed before the change \$ sh verify.sh ran in \. /,
    /Name it better/,
    /lib\/a b.txt new · \+1 −0 .* key \[ACME_TOKEN\] \[secret\]/,
    /\.env.local new .* Withheld/,
    /lib\/blob new .* Binary/,
    /ñotes.txt renamed from notes.txt/,
    /Timeline Attempt 1 .* Checks failed .* Attempt 2 .* Checks passed .* Review reviewer/,
  ])
    expect(text).toMatch(told);

  const { path, scorecard } = JSON.parse((await p.csa("report", "--json")).stdout);
  expect(scorecard).toMatchObject([{ tool: "author", sessions: 1, approved: 1, claims: 2, overruled: 1, attempts: 2 }]);
  expect(textOf(p.read(path))).toContain("100% 1 of 1 50% 1 of 2 1 check_failed");
  await p.expectUntouched();

  await p.sh("git for-each-ref --format='delete %(refname)' refs/csa | git update-ref --stdin; git gc -q --prune=now");
  expect((await p.csa("report", session, "-o", "-")).stdout).toContain("The repository no longer has this change.");
  expect(await p.csa("report", session, "-o", "no/such.html")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("cannot be written"),
  });
});

test("a review's report has the diff that it judged, and a debate's each side's words", async ({ project }) => {
  const debater = String.raw`say success "$(printf '[debate]\nverdict = "APPROVE"\nkey_points = ["Cheap to undo"]')"`;
  const p = await project({ author: debater, reviewer: `[ "$CSA_JOB" = review ] && object "Too short" || ${debater}` });
  expect(textOf((await p.csa("report", "-o", "-")).stdout)).toContain("No agent has finished a session yet.");
  p.write("new.txt", "brand new\n");
  expect(await pageOf(p, "review", "--diff")).toMatch(/Rejected .* HAS_ISSUES .* Too short new.txt .* brand new/);
  expect(await pageOf(p, "debate", "Rename it?")).toMatch(
    /Round 1 APPROVE \w+ Cheap to undo .* APPROVE \w+ Cheap to undo/,
  );
});

test("a plan's report has the plan, and a check's the edit that it checked", async ({ project }) => {
  const p = await project({ author: 'echo "1. Multiply" > "$CSA_SESSION_DIR/artifacts/TODO.md"; say success' });
  const { session } = await p.json("plan", "Double it");
  expect(textOf((await p.csa("report", session, "-o", "-")).stdout)).toMatch(
    /Approved plan ready .* Next csa implement .* Plan 1. Multiply/,
  );
  expect((await p.csa("session", "logs", session)).stderr).toContain("Nothing has been printed");
  p.write("lib/double.sh", MENDED);
  expect(await pageOf(p, "check", "--done-when", "`sh verify.sh` passes")).toMatch(
    /Approved .* passed .*verify.sh .*\$1 \* 2/,
  );
});

test("a report shows no check or review that did not happen", async ({ project }) => {
  const p = await project({ author: "finish", reviewer: "pass" });
  const unchecked = await pageOf(p, "run", "Double it");
  expect(unchecked).toMatch(/Approved not landed Double it Checks No command checked this work/);
  expect(unchecked).not.toContain("Checks passed");
  p.write("notes.txt", "one\n");
  expect(await pageOf(p, "check", "--done-when", "`sh verify.sh` passes")).not.toContain("Why reviewed");
});

test("the scorecard is the same after a clean, and a check that runs is not called queued", async ({ project }) => {
  const p = await project({ author: "if told Idle; then echo x > lib/x; say success; else finish; fi" });
  await p.run(`${OPEN_TASK}Input: Idle`, "--attempts", "1");
  await p.run(OPEN_TASK, "--land");
  const scores = async () => JSON.parse((await p.csa("report", "--json")).stdout).scorecard;
  const before = await scores();
  expect(before).toMatchObject([{ sessions: 2, approved: 1, overruled: 1 }]);
  expect((await p.csa("session", "clean", "--days", "0")).stdout).toContain("Removed 1 session");
  expect(await scores()).toEqual(before);

  p.write("notes.txt", "one\n");
  await p.csa("check", "--detach", "--done-when", `\`sleep ${p.forever}\` exits 0`);
  expect((await p.csa("session", "list")).stdout).toMatch(/ running +Check/);
});

test("a pull request's report says where it stands", async ({ project }) => {
  const p = await project();
  const url = "https://example.com/pull/7";
  const change = { number: 7, url, base: "main", head: "abc", reviewed_by: "a-bot", ci: "passed", merged: true };
  writeRecord(p.home, { id: "pr", root: p.root, kind: "pr" }, [{ type: "pull_request", change }, closed("approve")]);
  const { stdout } = await p.csa("report", "pr", "-o", "-");
  expect(textOf(stdout)).toContain(`Approved merged A task Pull request ${url} into main Reviewed by a-bot CI passed`);
  expect((await p.csa("watch")).stdout).toMatch(/^pr +merged /m);
});

describe("a diff", () => {
  const added = (name, lines) =>
    `diff --git a/${name} b/${name}\nnew file mode 100644\n--- /dev/null\n+++ b/${name}\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join("")}`;

  unit("says what it cuts, and still counts every line", () => {
    const files = filesOf(Array.from({ length: 12 }, (_, name) => added(name, Array(1500).fill("x"))).join(""));
    expect(files[0]).toMatchObject({ added: 1500, note: "Cut: 501 more lines.", lines: { length: 1000 } });
    expect(files[11]).toMatchObject({ path: "11", added: 1500, note: "Cut: 1501 more lines.", lines: [] });
  });

  unit("takes no line of a file for one of git's, and shows what would be invisible", () => {
    const [file, ...others] = filesOf(added("a", ["++ b/other", "\rdiff --git a/x b/x", "if (\u202eok)", "end\r"]));
    expect(others).toEqual([]);
    expect(file.lines.slice(1).map(({ text }) => text)).toEqual([
      "++ b/other",
      "<U+000D>diff --git a/x b/x",
      "if (<U+202E>ok)",
      "end",
    ]);
  });

  unit.for([
    ["a.js", ["first line", "second line"]],
    ["a.js", ["-----BEGIN RSA PRIVATE KEY-----", "MIIE"]],
    ["deploy/site.pem", ["MIIE"]],
    ["api/.envrc", ["export DB=plain-password"]],
  ])("withholds %s with %j", ([name, lines]) => {
    expect(filesOf(added(name, lines))).toMatchObject([{ lines: [], note: expect.stringContaining("Withheld") }]);
  });
});

unit.for([
  ["postgres://app:s3cret@db/x", "postgres://app:[secret]@db/x"],
  [`AKIA${"X".repeat(16)}`, "[secret]"],
  [`sk-ant-${"a1".repeat(20)}`, "[secret]"],
  ["task-runner-with-a-rather-long-name http://host:80/a@b", "task-runner-with-a-rather-long-name http://host:80/a@b"],
])("%s is shown as %s", ([text, shown]) => {
  expect(withoutSecrets(text)).toBe(shown);
});
