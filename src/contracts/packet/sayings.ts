// What DONE WHEN can say of a command or a file, and the check that each saying becomes.
import { anyOf, quotedOf } from "./phrases.ts";
import { type Claim, readCommand, readFile } from "./subjects.ts";
import type { Criterion, Expectation, Surroundings } from "./types.ts";

export interface Statement {
  /** All of it, as the manager wrote it. */
  text: string;
  /** What comes before the saying. */
  subject: string;
  /** What the saying's one group has matched, if it has a group. */
  value: string;
  around: Surroundings;
}

interface Saying {
  /** A piece of pattern for the end of a statement. It sees the inside of quotes and backticks as U+E000. */
  wording: string;
  /** Undefined leaves the statement to a reviewer. */
  read(statement: Statement): Criterion | undefined;
}

const CODE = anyOf("exit_code exit_status return_code code status");
const EXITS = `(?:exits?(?: with)?(?: an?)?(?: ${CODE}(?: of)?)?|(?:returns?|has|(?:fails|passes|succeeds) with) exit(?: code| status)?|(?:→|->|=>) exit(?: code)?)`;
const PASSES = anyOf(`
  (?:pass(?:es)?|succeeds?)(?:_cleanly)? (?:is|are)_green (?:exits?|runs?|completes?)_(?:successfully|cleanly)
`);
const ABSENT = anyOf(`
  (?:does_not|doesn['’]t|do_not|don['’]t|not)_exist(?:_any_?more)? no_longer_exists?
  (?:is|are|be|has_been)_(?:absent|gone|deleted|removed)
`);

export const SAYINGS: Saying[] = [
  {
    wording: `${EXITS} \x60?(\\d{1,3}|zero|\uE000{1,3})\x60?`,
    read: (statement) => aboutCommand(statement, "exits", Number(statement.value.replace(/zero/i, "0"))),
  },
  { wording: PASSES, read: (statement) => aboutCommand(statement, "passes") },
  { wording: ABSENT, read: (statement) => aboutFile(statement, { expect: "absent" }) },
  {
    wording: "exists?|(?:is|are|be) (?:present|created)",
    read: (statement) => aboutFile(statement, { expect: "exists" }),
  },
  {
    wording: "contains?(?: the (?:text|string|line|word))? (\\S+)",
    read(statement) {
      const content = quotedOf(statement.value);
      return content ? aboutFile(statement, { expect: "contains", content }) : undefined;
    },
  },
];

export function aboutCommand({ text, subject, around }: Statement, claim: Claim, exitCode = 0): Criterion | undefined {
  const command = readCommand(subject, claim, around);
  return command && exitCode >= 0 && exitCode < 256 ? { kind: "command", text, command, exitCode } : undefined;
}

function aboutFile({ text, subject, around }: Statement, expectation: Expectation): Criterion | undefined {
  const path = readFile(subject, around);
  return path ? { kind: "file", text, path, ...expectation } : undefined;
}
