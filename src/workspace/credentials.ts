// An agent's network is open, so what it can read it can use or leak.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { canAccess, list, readText } from "../system/files.ts";
import { isSecretName } from "../system/secrets.ts";
import { configHome } from "../system/state.ts";
import { holdsCredential } from "./git-directory.ts";
import type { Repository } from "./repository.ts";

const IN_HOME =
  `.ssh .gnupg .git-credentials .git-credential-cache .netrc .aws .azure .kube .docker .oci .pypirc .pgpass
  .my.cnf .vault-token .password-store .terraformrc .terraform.d/credentials.tfrc.json .cargo/credentials
  .cargo/credentials.toml .gem/credentials .cache/git/credential .cache/huggingface/token .cache/huggingface/stored_tokens
  .local/share/keyrings .1password .colima .orbstack .fly .pulumi/credentials.json .boto .s3cfg`.split(/\s+/);

const IN_CONFIG =
  `gh hub glab-cli github-copilot git/credentials gcloud doctl op rclone sops containers/auth.json`.split(" ");

const IN_RUNTIME = `bus systemd gnupg keyring gcr openssh_agent ssh-agent.socket docker.sock podman containers`.split(
  " ",
);

const SOCKETS = ["/var/run/docker.sock", "/run/podman", "/run/containerd", "/run/dbus", "/run/screen", "/run/secrets"];

/** Settings that a build needs, hidden only if they also hold a login. */
const MIXED = [".npmrc", ".yarnrc.yml", ".config/pip/pip.conf", ".m2/settings.xml", ".gradle/gradle.properties"];

/** Variables that lead to a credential or a socket. They are dropped, and what they point to is hidden. */
const POINTERS =
  /^(SSH_(AUTH_SOCK|AGENT_PID|ASKPASS)|GIT_(SSH.*|ASKPASS)|GPG_AGENT_INFO|GNUPGHOME|(DOCKER|CONTAINER)_(HOST|CONFIG|CERT_PATH)|TMUX(_PANE)?|STY|DBUS_SESSION_BUS_ADDRESS|KUBECONFIG|GH_CONFIG_DIR|CLOUDSDK_CONFIG|AZURE_CONFIG_DIR|NETRC|AWS_(SHARED_CREDENTIALS|WEB_IDENTITY_TOKEN)_FILE|GOOGLE_APPLICATION_CREDENTIALS)$/;

export function isCredentialVariable(name: string): boolean {
  return isSecretName(name) || POINTERS.test(name);
}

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
    ...repository.config.filter(holdsCredential).map(({ file }) => file),
  ];
}

/** The absolute paths in a variable's value. */
export function pathsIn(variable: string): string[] {
  return (process.env[variable] ?? "")
    .replace(/^unix:(\/\/|path=)/, "")
    .split(/[:,]/)
    .filter((part) => /^\/[^/]/.test(part));
}

function holdsLogin(file: string): boolean {
  return canAccess(file, fs.constants.R_OK) && /auth|token|password|:\/\/[^/\s]+@/i.test(readText(file) ?? "");
}
