// The one way in which anything runs in a workspace: agents, setup, hooks, checks, and git on its `.git`.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { MANAGER_SKILL } from "../agents/adapter.ts";
import { ADAPTERS } from "../agents/built-in.ts";
import { isWithin, makeWritable, realPath } from "../system/files.ts";
import { type Exit, type Launch, runProcess } from "../system/process.ts";
import type { Policy, Rule } from "../system/sandbox/policy.ts";
import { expandHome, packagePath, statePath, tempFolders, userConfigFile } from "../system/state.ts";
import { packageCaches } from "./caches.ts";
import { credentialPaths, pathsIn } from "./credentials.ts";
import { inheritedEnvironment } from "./environment.ts";
import { readInstall } from "./install-record.ts";
import { withoutLogin } from "./mirrors.ts";
import type { Workspace } from "./pool.ts";
import type { Repository } from "./repository.ts";
import type { Site } from "./site.ts";
import { toolSettings } from "./tool-settings.ts";

/** What one program gets beyond its workspace. */
export interface Grant {
  network: Policy["network"];
  writable?: string[];
  readOnly?: string[];
  /** Exceptions within those. */
  rules?: Rule[];
  /** The variables and files of its own login. */
  login?: { variables: string[]; files: string[] };
  /** All of the user's credentials, which only setup on the caller's own files may have. */
  credentials?: boolean;
  /** Hides the caller's files, other workspaces and the sessions, none of which land with a change. */
  alone?: boolean;
}

export interface Confinement {
  /** Callers add to it. */
  env: Record<string, string>;
  /** The package caches that it may write. */
  caches: string[];
  run(launch: Pick<Launch, "argv" | "stdin" | "stdout" | "stderr"> & { signal?: AbortSignal }): Promise<Exit>;
}

type Conditions = Omit<Site, "start" | "openLog">;

export function confine(
  site: Conditions,
  workspace: Pick<Workspace, "root" | "slot" | "pool">,
  grant: Grant,
): Confinement {
  const { session, repository, config, sandbox } = site;
  const variables = [...config.sandbox.allow, ...(grant.login?.variables ?? [])];
  const caches = packageCaches(workspace.pool, repository.root);
  const keeps = (name: string): boolean => grant.credentials === true || variables.includes(name);
  const projects = readInstall(workspace)?.projects ?? [];
  const inherited = inheritedEnvironment({ caller: repository.root, workspace: workspace.root, projects, keeps });
  const env = {
    ...inherited,
    ...caches.folders,
    ...toolSettings(workspace),
    CSA_SESSION_ID: session,
    CSA_PROJECT_ROOT: workspace.root,
  };
  const writable = [workspace.root, ...caches.writable, ...(grant.writable ?? [])];
  const rules = [
    ...fileRules(site, writable, [...(grant.readOnly ?? []), ...(grant.network === "private" ? caches.sealed : [])]),
    ...(grant.rules ?? []),
    ...secretRules(site, grant, variables),
    ...(grant.login ? managerSkillRules() : []),
    ...(grant.alone ? aloneRules(site) : []),
  ];
  const policy = { rules, network: grant.network };
  const common = {
    cwd: workspace.root,
    pipes: workspace.slot,
    timeoutSeconds: config.run.timeout,
    signal: site.signal,
  };
  return {
    env,
    caches: caches.writable,
    run: (launch) => runProcess({ ...common, env, session, sandbox, policy, ...launch }),
  };
}

function fileRules({ repository, config }: Conditions, own: string[], readOnly: string[]): Rule[] {
  // Any of these may lie in the temp directory, or in a folder that the user made writable.
  const guarded = [repository.root, repository.commonDir, statePath(), path.dirname(userConfigFile()), packagePath()];
  const temp = tempFolders().map(realPath);
  const home = temp.includes(realPath(os.homedir())) ? [] : [os.homedir()];
  const open = (folder: string): boolean => !guarded.some((guard) => isWithin(realPath(guard), realPath(folder)));
  const shared = [...temp, ...config.sandbox.writable.map(expandHome)].filter(open);
  for (const folder of shared.filter((named) => !fs.existsSync(named))) makeWritable(folder);
  return [...rules(home, "read"), ...rules([...shared, ...own], "write"), ...rules([...guarded, ...readOnly], "read")];
}

function aloneRules({ repository }: Conditions): Rule[] {
  const caller = isWithin(repository.root, realPath(os.homedir())) ? [] : [repository.root];
  return rules([...caller, statePath("workspaces"), statePath("sessions"), statePath("caches/agent")], "none");
}

function secretRules({ repository, config }: Conditions, grant: Grant, variables: string[]): Rule[] {
  // The folder, since the default key may be made while this runs.
  fs.mkdirSync(statePath("keys"), { recursive: true });
  const keys = rules([statePath("keys"), ...(config.receipt?.key ? [expandHome(config.receipt.key)] : [])], "none");
  if (grant.credentials) return keys;
  const named = config.sandbox.allow.map(expandHome).filter((entry) => path.isAbsolute(entry));
  const allowed = [...named, ...variables.flatMap(pathsIn), ...(grant.login?.files ?? [])].map(realPath);
  const hidden = hiddenPaths(repository).filter((file) => !allowed.some((allow) => isWithin(allow, file)));
  const letIn = allowed.filter((allow) => hidden.some((file) => isWithin(file, allow)));
  const covered = hidden.map((file): Rule => ({ path: file, access: "none", standIn: withoutLogin(file) }));
  return [...rules(letIn, "read"), ...covered, ...keys];
}

/** The credentials and logins that exist on this machine. */
export function hiddenPaths(repository: Repository): string[] {
  const logins = ADAPTERS.flatMap((adapter) => adapter.home(os.homedir(), process.env).credentials);
  return [...credentialPaths(repository), ...logins].filter((file) => fs.existsSync(file)).map(realPath);
}

/** For every tool's copy, since OpenCode also reads Claude Code's. */
function managerSkillRules(): Rule[] {
  const folders = ADAPTERS.flatMap((adapter) => adapter.home(os.homedir(), process.env).skills ?? []);
  const skills = folders.map((folder) => path.join(folder, MANAGER_SKILL));
  return rules(skills, "none");
}

function rules(paths: readonly string[], access: Rule["access"]): Rule[] {
  return paths.map((file) => ({ path: file, access }));
}
