import { digest } from "./digest.ts";

const SECRET_NAME =
  /SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|TOKEN(?!S|IZ)|AUTHORIZATION|WEBHOOK|CONNECTION_?STRING|(API|ACCESS|PRIVATE|LICENSE)_?KEY|(^|[_.-])(KEYS?|AUTH|PAT|PASS|DSN|JWT|COOKIE)($|[_.-])|_PWD$|^(OP|BW)_SESSION/i;

/** Shorter values, such as `1` or `true`, are switches, and replacing them would garble everything else. */
const SHORTEST_SECRET = 8;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

let known: [name: string, value: string][] | undefined;

/** Longest first, since one may hold another. */
function secrets(): [name: string, value: string][] {
  known ??= Object.entries(process.env as Record<string, string>)
    .filter(([name, value]) => isSecretName(name) && value.length >= SHORTEST_SECRET)
    .sort(([, one], [, other]) => other.length - one.length);
  return known;
}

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
