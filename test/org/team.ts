import toml from "@iarna/toml";

export const TEAM = {
  lead: { kind: "manager", aliases: ["Tech Lead"], owns: ["plans/"] },
  backend: { reports_to: "lead", owns: ["lib/", "notes.txt"] },
};

/** The options of a project with these roles, whose agent runs the script named for its role. */
export function team(scripts, { roles = TEAM, files, ...options } = {}) {
  const cases = Object.entries(scripts).map(([role, script]) => `${role}) ${script}\n;;`);
  // Children on one layer would otherwise share the file that holds the prompt.
  const own = `cat "$(ls -d "$CSA_SESSION_DIR"/../attempts/* | tail -1)/prompt.md"`;
  return {
    ...options,
    author: `role=$(${own} | sed -n 's/^# Your role: //p')\ncase "\${role:-none}" in\n${cases.join("\n")}\nesac`,
    files: { "csa.toml": toml.stringify({ roles }), ...files },
  };
}

export async function inbox(p, role) {
  const { stdout, stderr } = await p.csa("signal", "inbox", role, "--json");
  return JSON.parse(stdout || stderr);
}

/** A line of script that notes the exit code and the output of a command. */
export const tries = (name, command) => `{ ${command} 2>&1; echo "exit $?"; } | note ${name}`;
