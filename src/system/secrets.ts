import { digest } from "./digest.ts";
import { once } from "./once.ts";

const ANYWHERE =
  "SECRET|PASSWORD|PASSWD|PASSPHRASE|SSHPASS|CREDENTIAL|TOKEN(?!IZ)|AUTHORIZATION|WEBHOOK|CONNECTION_?STRING";
const KEYS = "(API|ACCESS|PRIVATE|LICENSE|SSH|DEPLOY|SIGNING|MASTER|APP|GPG)KEY";
const WORDS = "KEYS?|O?AUTH|PAT|PASS|PW|CREDS?|DSN|JWT|COOKIE";
const SECRET_NAME = new RegExp(`${ANYWHERE}|${KEYS}|(^|[_.-])(${WORDS})($|[_.-])|_PWD$|^(OP|BW)_SESSION`, "i");

/** A model's tokens are no secret. */
const COUNT = /(^|_)(MAX|MIN|NUM)_(\w+_)?TOKENS$|TOKENS?_(LIMIT|BUDGET|COUNT)$/i;

/** Shorter values, such as `1` or `true`, are switches, and replacing them would garble everything else. */
const SHORTEST_SECRET = 8;

/** So would these, which are what development databases come with. */
const PLAIN_WORD =
  /^(postgres(ql)?|password|changeme|rabbitmq|keycloak|localhost|development|disabled|required|optional)$/i;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !COUNT.test(name);
}

/** Variables that open more than a model, and so are not a repository's to let in. */
const FAR_REACHING =
  /^(GH|GITHUB|GITLAB|GLAB|CI|AWS|AZURE|GOOGLE|GCLOUD|NPM|NODE_AUTH|PYPI|TWINE|CARGO|DOCKER|VAULT|TEMPORAL|SSH|GPG)_|^\W|\//i;

/** Variables that lead to a credential or a socket. They are dropped, and what they point to is hidden. */
export const POINTERS =
  /^(SSH_(AUTH_SOCK|AGENT_PID|ASKPASS)|GIT_(SSH.*|ASKPASS)|GPG_AGENT_INFO|GNUPGHOME|(DOCKER|CONTAINER)_(HOST|CONFIG|CERT_PATH)|TMUX(_PANE)?|STY|DBUS_SESSION_BUS_ADDRESS|KUBECONFIG|TEMPORAL_(CONFIG_FILE|TLS_CLIENT_KEY_PATH)|GH_CONFIG_DIR|CLOUDSDK_CONFIG|AZURE_CONFIG_DIR|NETRC|AWS_(SHARED_CREDENTIALS|WEB_IDENTITY_TOKEN)_FILE|GOOGLE_APPLICATION_CREDENTIALS)$/;

/** A password for a local server is a fixture, and one for a proxy is needed to reach anything. */
const REMOTE_LOGIN = /^[\w+]+:\/\/[^/\s:@]*:[^/\s]+@(?!localhost\b|127\.|\[::1\])/;

export function isCredentialVariable(name: string, value: string): boolean {
  return isSecretName(name) || POINTERS.test(name) || (REMOTE_LOGIN.test(value) && !/proxy$/i.test(name));
}

export function reachesFar(variable: string): boolean {
  return FAR_REACHING.test(variable) || POINTERS.test(variable);
}

/** Longest first, since one may hold another. */
const secrets = once(() =>
  Object.entries(process.env as Record<string, string>)
    .filter(([name, value]) => isSecretName(name) && value.length >= SHORTEST_SECRET && !PLAIN_WORD.test(value))
    .sort(([, one], [, other]) => other.length - one.length),
);

/** The text with the value of each secret-named variable replaced by its name. */
export function redact(text: string): string {
  return secrets().reduce((rest, [name, value]) => rest.replaceAll(value, `[${name}]`), text);
}

/** Like `redact`, for the manager's own words, which have to be read back as they were written. */
export function conceal(text: string): string {
  return secrets().reduce((rest, [name, value]) => rest.replaceAll(value, seal(name, value)), text);
}

export function reveal(text: string): string {
  return secrets().reduce((rest, [name, value]) => rest.replaceAll(seal(name, value), () => value), text);
}

/** The digest keeps anyone who does not know the value from asking for it by name. */
function seal(name: string, value: string): string {
  return `[${name}#${digest(value).slice(0, 8)}]`;
}
