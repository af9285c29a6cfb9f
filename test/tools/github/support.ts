// A project on the branch `topic`, whose remote is a bare repository and whose gh reaches only the stand-in.
import fs from "node:fs";
import { test as base } from "../../support/project.ts";
import { locate } from "../install.ts";
import { StandIn } from "./stand-in.ts";

/** An employee's change that is new at every run. */
export const IMPROVE = 'echo "# $CSA_SESSION_ID" >> lib/double.sh';

export const test = base.extend({
  github: async ({ project: create }, use) => {
    const servers = [];
    await use(async ({ author = `${IMPROVE}; say success`, reviewer = "pass", debate, pr } = {}) => {
      const project = await create({
        author: debating(debate) + author,
        reviewer: debating(debate) + reviewer,
        config: { pr: { poll: 0.1, wait: "2m", ...pr } },
      });
      const hub = new StandIn();
      servers.push(hub);
      await connect(project, hub);
      await addRepository(project, hub, "acme/widgets", "origin");
      await project.sh(
        `git switch -qc topic; echo 'echo $(($1 + $1))' > lib/double.sh; git commit -qam "Add the number to itself"`,
      );
      return { project, hub };
    });
    for (const hub of servers) hub.close();
  },
}).concurrent;

export async function addRepository(project, hub, name, remote, settings = {}) {
  const path = `${project.top}/remotes/${name}.git`;
  hub.repositories[name] = { path, ...settings };
  await project.sh(
    `git init -q --bare -b main '${path}'; git remote add ${remote} https://github.com/${name}.git; git push -q ${remote} main`,
  );
}

/** Adds a commit to the remote's `topic`, as a colleague would. */
export function pushAsAnother(hub) {
  const git = (...args) => hub.git("acme/widgets", "-c", "user.name=Other", "-c", "user.email=o@example.com", ...args);
  git("update-ref", "refs/heads/topic", git("commit-tree", "-p", "topic", "-m", "Theirs", "topic^{tree}"));
}

async function connect(project, hub) {
  const socket = `${project.top}/api.sock`;
  await hub.listen(socket);
  project.write("../home/.config/gh/config.yml", `version: "1"\nhttp_unix_socket: ${socket}\n`);
  // `GH_UNDER_TEST` names another version's program.
  fs.symlinkSync(process.env.GH_UNDER_TEST ?? locate("gh"), `${project.top}/bin/gh`);
  Object.assign(project.env, { GH_TOKEN: "token-of-the-stand-in", GH_TELEMETRY: "false", GH_NO_UPDATE_NOTIFIER: "1" });
  const rewrite = `[url "${project.top}/remotes/"]\ninsteadOf = https://github.com/\n`;
  fs.appendFileSync(
    `${project.home}/.gitconfig`,
    `${rewrite}[protocol]\nallow = never\n[protocol "file"]\nallow = always\n`,
  );
}

/** Either agent may be called to a debate. It notes the files that it sees, and gives this verdict. */
function debating(verdict) {
  const table = `[debate]\\nverdict = "${verdict}"\\nkey_points = ["Ask @everyone, closes #4"]`;
  return `[ "$CSA_JOB" = debate ] && { ls | note debated; say success "$(printf '${table}')"; exit; }\n`;
}
