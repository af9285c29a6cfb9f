import fs from "node:fs";
import path from "node:path";
import type { Config } from "../../contracts/config.ts";
import { canAccess, lstat } from "../../system/files.ts";
import { objectId } from "../../system/git.ts";
import { shellWord } from "../../system/text.ts";
import { findProjects, isInstalled } from "../../workspace/find-projects.ts";
import { COMMIT_HOOKS, findHooks } from "../../workspace/hooks.ts";
import { type Repository, setting } from "../../workspace/repository.ts";
import { installCommand } from "../../workspace/setup-plan.ts";
import { type Finding, fail, ok, warn } from "./finding.ts";

const MANAGERS = [
  { files: [".husky"], install: "npx husky" },
  { files: ["lefthook.yml", "lefthook.yaml", "lefthook.toml", ".lefthook.yml"], install: "lefthook install" },
  { files: [".pre-commit-config.yaml"], install: "pre-commit install" },
];

export async function checkCommits(repository: Repository): Promise<Finding> {
  if (await objectId(repository, "HEAD")) return ok("repository", repository.root);
  return fail("repository", "This branch has no commit yet", 'Run: git add -A && git commit -m "First commit"');
}

/** The runner runs the hooks that git would, so one that git passes over checks nothing. */
export function checkHooks(repository: Repository): Finding {
  const { folder, active } = findHooks(repository);
  const inert = COMMIT_HOOKS.map((name) => path.join(folder, name)).find(
    (file) => lstat(file) && !canAccess(file, fs.constants.X_OK),
  );
  if (inert) return warn("hooks", `${inert} cannot be run`, `Run: chmod +x ${shellWord(inert)}`);
  if (active) return ok("hooks", `Those in ${folder} run on every change`);
  const manager = MANAGERS.find(({ files }) => files.some((name) => lstat(path.join(repository.root, name))));
  if (manager) return warn("hooks", "The repository has hooks, but they are not installed", `Run: ${manager.install}`);
  if (setting(repository, "core.hookspath") && !lstat(folder))
    return warn("hooks", `core.hooksPath names ${folder}, which is not there`, "Correct it with `git config`.");
  return ok("hooks", "None");
}

export function checkGate({ run: { gate } }: Config): Finding {
  if (gate.length > 0) return ok("gate", gate.join("; "));
  return warn("gate", "None, so only DONE WHEN checks a change", "Run `csa init`, or set `gate` under [run].");
}

export function checkSetup({ root, folder }: Repository, config: Config): Finding {
  const projects = config.run.setup ? [] : findProjects(root, folder);
  const missing = projects.find((project) => !isInstalled(project))?.installer.program;
  if (missing)
    return fail("setup", `${missing} is needed to prepare a workspace`, "Install it, or set `setup` under [run].");
  return ok("setup", (config.run.setup ?? projects.map(installCommand)).join("; ") || "Nothing to install");
}
