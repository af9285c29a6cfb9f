// Every command's help ends with its lines of this table. A test fails for a command that has none.
import type { AddHelpTextContext, Command } from "commander";

/** By the command's words. A group, such as `csa session`, shows the first example of each of its commands. */
const EXAMPLES: Record<string, string[]> = {
  csa: ["csa run \"Fix the rounding\" --scope 'src/**' --done-when '`npm test` passes' --land", "csa session list"],
  "csa run": [
    "csa run \"Fix the rounding\" --scope 'src/**' --done-when '`npm test` passes' --land",
    "csa run --prompt-file task.md --detach",
    'csa run --session k7tq "Round half up, as the tax office does"',
  ],
  "csa plan": ["csa plan \"Add CSV import\" --done-when '`npm test` passes'"],
  "csa implement": ["csa implement k7tq --land"],
  "csa batch": ["csa batch tasks.toml --land", "csa batch TODO.md --dry-run", "csa batch tasks.toml --cluster"],
  "csa worker": ["csa worker --remote git@git.example.com:team/shop.git"],
  "csa review": [
    "csa review k7tq",
    "csa review --branch main --reviewers 2 --mode security",
    "csa review --diff --fix",
  ],
  "csa debate": ['csa debate "Should the queue move to Postgres?"', 'csa debate --session k7tq "Is this plan sound?"'],
  "csa session wait": ["csa session wait k7tq --timeout 300"],
  "csa session result": ["csa session result k7tq --json"],
  "csa session logs": ["csa session logs k7tq --follow"],
  "csa session artifacts": ["csa session artifacts k7tq"],
  "csa session kill": ["csa session kill k7tq"],
  "csa session list": ["csa session list", "csa session list --all --json"],
  "csa session clean": ["csa session clean --days 30"],
  "csa decide": [
    'csa decide k7tq approve --reason "The failing check is flaky on main too"',
    'csa decide k7tq reject --reason "No longer needed"',
  ],
  "csa report": ["csa report k7tq", "csa report --all --output scorecard.html"],
  "csa watch": ["csa watch", "csa watch k7tq --once"],
  "csa setup": ["csa setup claude-code --strict", "csa setup codex --dry-run", "csa setup gemini --remove"],
  "csa init": ["csa init", "csa init --ci --dry-run"],
  "csa doctor": ["csa doctor", "csa doctor --json"],
  "csa mcp": ["csa mcp", "csa mcp --cd ~/project --wait 25"],
  "csa role list": ["csa role list"],
  "csa role tree": ["csa role tree"],
  "csa role show": ['csa role show "Tech Lead"'],
  "csa role check": ["csa role check"],
  "csa signal send": [
    'csa signal send lead "The schema is ready" --from backend',
    'csa signal send backend "Stop the migration" --wait',
  ],
  "csa signal inbox": ["csa signal inbox lead"],
  "csa signal show": ["csa signal show 4fq9x2m7cbrt --json"],
  "csa signal ack": ["csa signal ack 4fq9x2m7cbrt"],
  "csa signal wait": ["csa signal wait lead --timeout 600"],
  "csa check": ["csa check --done-when '`npm test` passes'", "csa check --range origin/main..HEAD"],
  "csa verify": ["csa verify --range origin/main..HEAD", "csa verify result.toml --nonce 7kq2m9"],
  "csa key": ["csa key"],
  "csa push": ["csa push"],
  "csa pr": ["csa pr", "csa pr --base main --merge"],
  "csa land": ["csa land k7tq"],
  "csa lane init": ["csa lane init"],
  "csa lane start": ['csa lane start backend --task "Fix the rounding"'],
  "csa lane claim": ["csa lane claim --as csa-5e1b src/total.js test/total.test.js"],
  "csa lane review": ["csa lane review --as csa-5e1b --done-when '`npm test` passes'"],
  "csa lane commit": ['csa lane commit --as csa-5e1b -m "Round half up"'],
  "csa lane done": ['csa lane done --as csa-5e1b --note "Refunds still round down."'],
  "csa lane status": ["csa lane status"],
  "csa lane release": ["csa lane release --as csa-5e1b src/total.js", "csa lane release codex-07aa --force"],
  "csa loop run": ["csa loop run", "csa loop run --once", "csa loop run rollback --now"],
  "csa loop list": ["csa loop list"],
};

export function describeExamples({ command }: AddHelpTextContext): string {
  const examples = examplesOf(command);
  if (examples.length === 0) return "";
  return `\n${examples.length === 1 ? "Example" : "Examples"}:\n${examples.map((line) => `  ${line}`).join("\n")}`;
}

function examplesOf(command: Command): string[] {
  return EXAMPLES[wordsOf(command)] ?? command.commands.flatMap((inner) => examplesOf(inner).slice(0, 1));
}

function wordsOf(command: Command): string {
  return command.parent ? `${wordsOf(command.parent)} ${command.name()}` : command.name();
}
