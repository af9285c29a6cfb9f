import path from "node:path";
import { ADAPTERS } from "../agents/built-in.ts";
import { isWithin, list, readText, realPath } from "../system/files.ts";
import { steersGit } from "../system/git.ts";
import { isCredentialVariable } from "../system/secrets.ts";

/** The variables that turn a hook manager's hooks off. */
export const HOOK_SWITCH =
  /^(HUSKY(_.*)?|LEFTHOOK.*|SKIP(_SIMPLE_GIT_HOOKS)?|PRE_COMMIT_ALLOW_NO_CONFIG|OVERCOMMIT_DISABLE)$/;

/** What describes the caller's own shell, npm script or session. */
const NOT_INHERITED = /^(CSA_.*|OLDPWD|INIT_CWD|_|npm_(package|lifecycle)_.*|npm_config_local_prefix)$/;

/** These would have workspaces share what is built or installed, with each other and with the caller. */
const SHARED_OUTPUT =
  /^(CARGO_(BUILD_)?(TARGET|BUILD)_DIR|UV_PROJECT_ENVIRONMENT|PYTHONPYCACHEPREFIX|YARN_CACHE_FOLDER|GOBIN)$/;

/** These say where the user's own files are, even if the repository is the home folder. */
const USER_FOLDERS = /^(HOME|XDG_.*|TMPDIR)$/;

export interface Inheritance {
  /** The caller's checkout. */
  caller: string;
  workspace: string;
  /** The folders of its projects, relative to its root. */
  projects: readonly string[];
  /** The credential variables to keep. */
  keeps: (name: string) => boolean;
}

/** The caller's environment without its credentials, and with nothing that leads back to its checkout. */
export function inheritedEnvironment({ caller, workspace, projects, keeps }: Inheritance): Record<string, string> {
  const move = (entry: string): string => {
    if (!path.isAbsolute(entry)) return entry.replaceAll(`${caller}/`, `${workspace}/`);
    const inside = [path.normalize(entry), realPath(entry)].find((file) => isWithin(caller, file));
    return inside ? path.join(workspace, path.relative(caller, inside)) : entry;
  };
  const env: Record<string, string> = {};
  for (const [name, value = ""] of Object.entries(process.env)) {
    const marker = ADAPTERS.some(({ markers }) => markers.test(name));
    if (marker || steersGit(name) || NOT_INHERITED.test(name) || (isCredentialVariable(name, value) && !keeps(name)))
      continue;
    if (HOOK_SWITCH.test(name) || SHARED_OUTPUT.test(name)) continue;
    env[name] = USER_FOLDERS.test(name) ? value : value.split(":").map(move).join(":");
  }

  // The checkout is read-only, and a temp directory must not be.
  if (env.TMPDIR && isWithin(caller, realPath(env.TMPDIR))) env.TMPDIR = "/tmp";
  let programs = env.PATH?.split(":") ?? ["/usr/bin", "/bin"];
  const virtualenv = env.VIRTUAL_ENV;
  if (virtualenv && importsFrom(virtualenv, caller)) {
    delete env.VIRTUAL_ENV;
    programs = programs.filter((folder) => !isWithin(virtualenv, folder));
  }
  const own = [...new Set([".", ...projects])].flatMap((folder) => projectPrograms(path.join(workspace, folder)));
  return { ...env, PWD: workspace, PATH: [...own, ...programs].join(":") };
}

/** Where a project keeps its own programs. They come first on PATH. */
export function projectPrograms(root: string): string[] {
  return [path.join(root, ".venv/bin"), path.join(root, "node_modules/.bin")];
}

/** A virtualenv elsewhere still runs the caller's code if the project is installed in it as editable. */
function importsFrom(virtualenv: string, caller: string): boolean {
  return list(path.join(virtualenv, "lib")).some((python) => {
    const packages = path.join(virtualenv, "lib", python, "site-packages");
    const links = list(packages).filter((name) => /\.(pth|egg-link)$|^__editable__.*\.py$/.test(name));
    return links.some((name) => readText(path.join(packages, name))?.includes(caller));
  });
}
