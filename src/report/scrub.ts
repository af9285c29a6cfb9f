// A report gets passed around, and the diff in it is the one thing that was not redacted when it was made.
import os from "node:os";
import path from "node:path";
import { realPath } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import { statePath } from "../system/state.ts";
import { printable, replacePath } from "../system/text.ts";

const KEY_BLOCK = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[^]*?(-----END [A-Z ]{1,50}-----|$)/g;

/** The variable that held one may be gone from the environment by now, but these are known by their form. */
const TOKEN =
  /\b(sk-(ant-|proj-)?[\w-]{20,}|[rs]k_live_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|npm_\w{36}|xox[abprs]-[\w-]{10,}|A[KS]IA[A-Z\d]{16}|AIza[\w-]{35})/g;

const URL_PASSWORD = /(:\/\/[^/\s:@]{0,200}:)[^/\s@]{1,200}@/g;

const CREDENTIAL_FILE =
  /(^|\/)(\.env(\.(?!example$|sample$|template$)[^/]+)?|\.(envrc|netrc|npmrc|pypirc|pgpass|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?)$|\.(pem|key|p12|pfx)$/i;

export function withoutSecrets(text: string): string {
  // Once more after `printable`, which joins what a colour code had split.
  return redact(printable(redact(text)))
    .replace(KEY_BLOCK, "[private key]")
    .replace(TOKEN, "[secret]")
    .replace(URL_PASSWORD, "$1[secret]@");
}

/** Without secrets, control characters, or the paths of the workspaces, the checkout and the home folder. */
export function scrubber(root: string): (text: string) => string {
  const [state, realState] = [statePath(), realPath(statePath())];
  return (text) => {
    const stateless = withoutSecrets(text)
      .replaceAll(realState, "$STATE")
      .replaceAll(state, "$STATE")
      .replace(/\$STATE\/workspaces\/\w+\/\w+\/\d+\/files\//g, "$FILES/")
      .replaceAll(`$FILES/${path.basename(root)}`, ".");
    return replacePath(replacePath(stateless, root, "."), os.homedir(), "~");
  };
}

export function holdsCredentials(file: string): boolean {
  return CREDENTIAL_FILE.test(file);
}
