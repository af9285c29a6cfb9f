export interface RepositoryName {
  host: string;
  owner: string;
  name: string;
}

const REMOTE =
  /^(?:(?<scheme>https?|ssh|git|git\+ssh):\/\/(?:[^/]*@)?(?<host>[\w.-]+)(?::\d+)?\/|(?:[^/@]*@)?(?<scp>[\w.-]+):\/?)/;
const PATH = /^(\w[\w.-]*)\/([\w.-]+?)(?:\.git)?\/?$/;

/** The repository that a remote's URL names. With `ssh`, the host may be an alias in the user's SSH config. */
export function readRemoteUrl(url: string): (RepositoryName & { ssh: boolean }) | undefined {
  const match = REMOTE.exec(url);
  const { scheme, host, scp } = match?.groups ?? {};
  const [, owner, name] = (match && PATH.exec(url.slice(match[0].length))) ?? [];
  if (!owner || !name) return undefined;
  return { host: apiHost(host ?? scp ?? ""), owner, name, ssh: scheme?.endsWith("ssh") ?? true };
}

/** `[HOST/]OWNER/REPO`, as in `GH_REPO`. */
export function readRepositoryName(text: string, host: string): RepositoryName | undefined {
  return readRemoteUrl(text) ?? readRemoteUrl(`https://${text}`) ?? readRemoteUrl(`https://${host}/${text}`);
}

export function apiHost(host: string): string {
  return host.toLowerCase().replace(/^(ssh|www)\.(?=github\.com$)/, "");
}

export function fullName({ owner, name }: RepositoryName): string {
  return `${owner}/${name}`;
}

/** GitHub's names of people and repositories ignore letter case. */
export function sameName(one: string | undefined, other: string | undefined): boolean {
  return one !== undefined && one.toLowerCase() === other?.toLowerCase();
}
