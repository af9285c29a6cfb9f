import { describe, expect, test } from "vitest";
import example from "../../contracts/examples/session.json";
import { readBatch } from "../../src/contracts/batch/read.ts";
import { batchReasons } from "../../src/decision/batch.ts";
import { brief } from "../../src/decision/brief.ts";

const task = (name, more = "") => `[[tasks]]\nname = "${name}"\nprompt = "Do ${name}"\n${more}\n`;
const edges = (text, file) => Object.fromEntries(readBatch(text, file).map(({ name, dependsOn }) => [name, dependsOn]));

describe("TOML", () => {
  const file =
    task("a", 'scope = "src/**"') +
    task("b") +
    task("c", 'mode = "sequential"\ndepends_on = ["a"]') +
    task("d", 'mode = "parallel"');

  test("a sequential task depends on the one before it, and no mode means parallel", () => {
    expect(edges(file)).toEqual({ a: [], b: [], c: ["a", "b"], d: [] });
  });

  test.for([
    ["CRLF and a byte-order mark", `\uFEFF# Tasks\r\n${file.replaceAll("\n", "\r\n")}`],
    [
      "capitals",
      file
        .replaceAll("tasks", "Tasks")
        .replace('depends_on = ["a"]', 'DEPENDS_ON = "A"')
        .replace("sequential", "Sequential"),
    ],
    ["a title", `title = "Spring cleaning"\n\n${file}`],
  ])("%s change nothing", ([, text]) => {
    expect(readBatch(text, "x.toml")).toEqual(readBatch(file));
  });

  test.for([
    [task("a") + task("A"), /Two tasks have the name "A"/],
    [task("a", 'depends_on = ["ghost"]'), /"a" depends on "ghost"/],
    [task("a") + task("b", 'dependson = ["a"]'), /unknown key tasks."b".dependson/],
    ['[[tasks]]\nprompt = "x"', /tasks.\(number 1\).name is missing/],
    [task("a", 'done_when = [""]'), /done_when/],
    [`Spring cleaning\n${task("a")}`, /start a title with #/],
    ["Just words", /no tasks/],
    ["- [x] Done", /ticked/],
  ])("%j is refused by name", ([text, message]) => {
    expect(() => readBatch(text)).toThrow(message);
  });
});

describe("a checklist", () => {
  const prompts = (text) => readBatch(text, "TODO.md").map(({ prompt }) => prompt);

  test("runs its open items in order, each with what is nested in it", () => {
    const text =
      "- [ ] Add the parser\n  Scope: src/parse/\n  - [ ] with quotes\n* [X] Old\n  - [ ] Left over\n\n1. [ ] Use it\n\n```\n- [ ] An example\n```\n";
    expect(edges(text)).toEqual({ "add-the-parser": [], "left-over": ["add-the-parser"], "use-it": ["left-over"] });
    expect(prompts(text)[0]).toMatch(/OBJECTIVE:\nAdd the parser\nScope: src\/parse\/\n- \[ \] with quotes$/);
    expect(readBatch(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(readBatch(text));
  });

  test("gives an item the text of its own sections, and of those that have no items", () => {
    const text =
      "# Plan\nUse tabs.\n## API\nScope: api/\n- [ ] One\n## Web\nScope: web/\n- [ ] Two\n## Done when\n- `make` passes\n";
    const [one, two] = prompts(text);
    expect(one).toMatch(/Use tabs[^]*api\/[^]*`make` passes[^]*One$/);
    expect(one).not.toMatch(/web\/|Two/);
    expect(two).toMatch(/Use tabs[^]*web\/[^]*`make` passes[^]*Two$/);
  });

  test.for([
    "- [] b",
    "-[ ] b",
    "- [  ] b",
    "- [ ]b",
    "[ ] b",
    "> - [ ] b",
    "## B\n\n    - [ ] b",
    "<div>\n- [ ] b",
    "- [x] c\n-[ ] b",
  ])("does not pass over %j", (stray) =>
    expect(() => readBatch(`- [ ] a\n\n${stray}\n`)).toThrow(/b" looks like an open item/),
  );

  test.for(["```\n- [] b\n```", "<!-- - [ ] b\n- [ ] c -->", "- [](link) b", "- [ ]", "    []string{}"])(
    "%j is no item",
    (text) => expect(readBatch(`- [ ] a\n\n# B\n\n${text}\n`)).toHaveLength(1),
  );

  test("ticking an item changes nothing about the others", () => {
    const [, second] = readBatch("# T\n- [ ] Tidy\n- [ ] Tidy\n");
    expect(readBatch("# T\n- [x] Tidy\n- [ ] Tidy\n")).toEqual([{ ...second, dependsOn: [] }]);
  });
});

test.for([3, 500, 10_000])("the brief of %i tasks fits, and opens with the question", (size) => {
  const tasks = Array.from({ length: size }, (_, index) => {
    const code = index === size - 1 ? "needs_clarification" : "check_failed";
    const reason = { code, message: code === "check_failed" ? "é".repeat(500) : "Which currency?" };
    const ended = index % 3 === 1 ? { decision: null } : { decision: "escalate", reason };
    return {
      name: `task-${index}`,
      session: "abcdefghjk",
      depends_on: [],
      ...ended,
      ...(index === size - 1 && { decision: "escalate", reason }),
    };
  });
  const text = brief({
    ...example,
    kind: "batch",
    decision: "escalate",
    tasks,
    reasons: batchReasons(tasks),
    next: `csa batch ${"x".repeat(3000)}`,
  });
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(1500);
  expect(text.split("\n")[1]).toContain(`task-${size - 1} (session abcdefghjk): Which currency?`);
});
