import fs from "node:fs";
import path from "node:path";
import toml from "@iarna/toml";
import { execa } from "execa";

export const TASK = {
  objective: "Fix the rounding in the invoice total",
  doneWhen: "`node test/invoice.test.js` passes",
};

/**
 * Fills an empty folder with a home and a repository, and returns an execa that runs there. Of the user's environment
 * only PATH gets in, and the config names both agents, so none of the user's own is ever started.
 */
export async function setStage(folder) {
  const [home, bin, repository] = ["home", "bin", "invoices"].map((name) => path.join(folder, name));
  const configFile = path.join(home, ".config/csa-runner/config.toml");
  fs.mkdirSync(path.dirname(configFile), { recursive: true });
  fs.writeFileSync(configFile, config());
  // A version manager's `node` may not work from another home.
  fs.mkdirSync(bin);
  fs.symlinkSync(process.execPath, path.join(bin, "node"));
  fs.cpSync(path.join(import.meta.dirname, "project"), repository, { recursive: true });

  const env = { HOME: home, PATH: `${bin}:${process.env.PATH}`, GIT_CONFIG_NOSYSTEM: "1" };
  const run = execa({ cwd: repository, env, extendEnv: false });
  await run`git init --initial-branch=main`;
  await run`git config user.name Demo`;
  await run`git config user.email demo@example.com`;
  await run`git add .`;
  await run`git commit --message ${"Add up invoices"}`;
  return run;
}

function config() {
  const tool = (name) => ({
    command: [process.execPath, path.join(import.meta.dirname, "agents", `${name}.js`)],
    family: name,
  });
  return toml.stringify({
    run: { tool: "employee", timeout: 60 },
    review: { tool: "reviewer" },
    tools: { employee: tool("employee"), reviewer: tool("reviewer") },
  });
}
