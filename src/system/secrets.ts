const SECRET_NAME =
  /SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|TOKEN(?!S|IZ)|AUTHORIZATION|WEBHOOK|CONNECTION_?STRING|(API|ACCESS|PRIVATE|LICENSE)_?KEY|(^|[_.-])(KEYS?|AUTH|PAT|PASS|DSN|JWT|COOKIE)($|[_.-])|_PWD$|^(OP|BW)_SESSION/i;

/** Shorter values, such as `1` or `true`, are switches, and replacing them would garble everything else. */
const SHORTEST_SECRET = 8;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

let secrets: [name: string, value: string][] | undefined;

/** The text with the value of each secret-named variable replaced by its name. */
export function redact(text: string): string {
  secrets ??= Object.entries(process.env as Record<string, string>)
    .filter(([name, value]) => isSecretName(name) && value.length >= SHORTEST_SECRET)
    .sort(([, one], [, other]) => other.length - one.length);
  return secrets.reduce((rest, [name, value]) => rest.replaceAll(value, `[${name}]`), text);
}
