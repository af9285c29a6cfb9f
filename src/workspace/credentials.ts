// An agent's network is open, so what it can read it can use or leak.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { canAccess, list, walk } from "../system/files.ts";
import { isSecretName, POINTERS } from "../system/secrets.ts";
import { configHome, expandHome } from "../system/state.ts";
import { envFiles } from "./env-files.ts";
import { holdsCredential } from "./git-directory.ts";
import type { Repository } from "./repository.ts";

const IN_HOME =
  `.ssh .gnupg .git-credentials .git-credential-cache .netrc .aws .azure .kube .docker .oci .pypirc .pgpass
  .my.cnf .vault-token .password-store .terraformrc .terraform.d/credentials.tfrc.json .cargo/credentials
  .cargo/credentials.toml .gem/credentials .cache/git/credential .cache/huggingface/token .cache/huggingface/stored_tokens
  .local/share/keyrings .1password .colima .orbstack .fly .pulumi/credentials.json .boto .s3cfg`.split(/\s+/);

const IN_CONFIG =
  `gh hub glab-cli github-copilot git/credentials gcloud temporalio doctl op rclone sops containers/auth.json composer/auth.json`.split(
    " ",
  );

const IN_RUNTIME = `bus systemd gnupg keyring gcr openssh_agent ssh-agent.socket docker.sock podman containers`.split(
  " ",
);

const SOCKETS = ["/var/run/docker.sock", "/run/podman", "/run/containerd", "/run/dbus", "/run/screen", "/run/secrets"];

/** Settings that a build needs, hidden only if they also hold a login. */
const MIXED =
  `.npmrc .yarnrc .yarnrc.yml .bunfig.toml .pip/pip.conf .config/pip/pip.conf .config/uv/uv.toml .bundle/config
  .m2/settings.xml .gradle/gradle.properties .nuget/NuGet/NuGet.Config .condarc`.split(/\s+/);

/** A shell that an agent starts would bring back the variables that were dropped. */
const SHELL_FILES = `.profile .bash_profile .bash_login .bashrc .zshenv .zprofile .zshrc .env .envrc .secrets
  .config/fish/config.fish .config/fish/fish_variables`.split(/\s+/);

export function credentialPaths(repository: Repository): string[] {
  const [home, uid] = [os.homedir(), process.getuid?.()];
  const inside = (folder: string, names: string[]): string[] => names.map((name) => path.join(folder, name));
  const temp = [...new Set(["/tmp", os.tmpdir(), process.env.TMUX_TMPDIR ?? "/tmp"])];
  const pointedTo = Object.keys(process.env).filter((name) => POINTERS.test(name) && !/ASKPASS|GIT_SSH/.test(name));
  return [
    ...inside(home, IN_HOME),
    ...inside(configHome(), IN_CONFIG),
    ...inside(process.env.XDG_RUNTIME_DIR ?? `/run/user/${uid}`, IN_RUNTIME),
    ...SOCKETS,
    ...temp.flatMap((folder) =>
      inside(
        folder,
        list(folder).filter((name) => /^(ssh-\w{10,12}|tmux-\d+)$/.test(name)),
      ),
    ),
    ...pointedTo.flatMap(pathsIn),
    ...inside(home, MIXED).filter(holdsLogin),
    ...inside(home, SHELL_FILES).filter(setsSecret),
    ...envFiles(repository),
    ...gitCredentialFiles(repository),
  ];
}

/** The absolute paths in a variable's value. */
export function pathsIn(variable: string): string[] {
  return (process.env[variable] ?? "")
    .replace(/^unix:(\/\/|path=)/, "")
    .split(/[:,]/)
    .filter((part) => /^\/[^/]/.test(part));
}

function gitCredentialFiles({ config, commonDir }: Repository): string[] {
  const stores = config.flatMap(
    ({ key, value }) => (key.endsWith(".helper") && /^store .*--file[= ]["']?([^"']+)/.exec(value)?.[1]) || [],
  );
  const isModuleFolder = (folder: string): boolean => !/\/(objects|refs|logs|lfs)$/.test(folder);
  const modules = [...walk(path.join(commonDir, "modules"), isModuleFolder)].filter((file) => file.endsWith("/config"));
  return [
    ...config.filter(holdsCredential).map(({ file }) => file),
    ...stores.map(expandHome),
    ...modules.filter((file) => /https?:\/\/[^/\s]+@|extraheader/i.test(textOf(file))),
  ];
}

function holdsLogin(file: string): boolean {
  return /auth|token|password|apikey|:\/\/[^/\s]+@|^BUNDLE_\w+__\w+: "?[^\s:/]+:[^/]/im.test(textOf(file));
}

function setsSecret(file: string): boolean {
  const assignments = textOf(file).matchAll(/^[ \t]*(?:export |set (?:-\w+ )*|SETUVAR (?:--export )?)?(\w+)[= :]/gm);
  return [...assignments].some(([, name = ""]) => isSecretName(name));
}

function textOf(file: string): string {
  return canAccess(file, fs.constants.R_OK) && fs.statSync(file).isFile() ? fs.readFileSync(file, "utf8") : "";
}
