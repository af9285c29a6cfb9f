import { oneLine } from "../system/text.ts";

export interface Found {
  tests: string[];
  /** The install commands that the lockfiles imply. */
  setup: string[];
  agents: string[];
  /** The line that `csa key` prints. Absent if there is no key yet. */
  key?: string;
}

/** What differs from one person to the next, or follows from the lockfile, stays a comment: the file is the team's. */
export function proposeConfig({ tests, setup, agents, key }: Found): string {
  const list = (words: string[]): string => `[${words.map((word) => JSON.stringify(word)).join(", ")}]`;
  const gate =
    tests.length > 0
      ? `gate = ${list(tests)}`
      : '# No test command was found. Without one, a reviewer judges what DONE WHEN cannot prove.\n# gate = ["make test"]';
  const install =
    setup.length > 0
      ? `# Prepares a workspace. This is inferred already; set it only to change it.\n# setup = ${list(setup)}`
      : '# Prepares a workspace. No lockfile was found, so nothing is installed.\n# setup = ["make deps"]';
  return `# Settings for csa. Every key is optional.

[run]
# Every change has to pass these, in a clean copy with no network.
${gate}

${install}

# The agent that does the work: by default the first that is installed. Found here: ${oneLine(agents.join(", ")) || "none"}.
# tool = ${JSON.stringify(agents[0] ?? "claude-code")}

[review]
# Paths that always get a reviewer, beside auth, secrets, CI and migrations.
# sensitive = ["src/billing/**"]

[verify]
# Whose receipts \`csa verify\` trusts. Each person adds the line that \`csa key\` prints.
keys = ${list(key ? [key] : [])}
`;
}
