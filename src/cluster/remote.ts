// The git remote through which a batch's code and parcels travel. All its refs lie under one name, and none is ever moved.
import path from "node:path";
import { digest } from "../system/digest.ts";
import { realPath } from "../system/files.ts";
import { type Checkout, git } from "../system/git.ts";
import { PROTOCOL } from "./protocol.ts";

/** Keeps a command line well within the system's limit. */
const REFS_AT_ONCE = 500;

/** The same however the repository is reached, and with no login in it. */
export function remoteName(url: string): string {
  const [, host, place] =
    /^\w[\w+.-]*:\/\/(?:[^/]*@)?([^/:]*)(?::\d+)?(\/.*)$/.exec(url) ?? /^(?:[^/]*@)?([^/:]+):(.*)$/.exec(url) ?? [];
  const name = host ? path.join(host.toLowerCase(), place ?? "") : realPath(place ?? url);
  return name.replace(/(\/?\.git)?\/*$/, "");
}

/** A job names no remote, so a worker can be given work only for those that it was started with. */
export function queueFor(queue: string, url: string): string {
  return `${queue}/v${PROTOCOL}/${digest(remoteName(url))}`;
}

export class Remote {
  readonly at: Checkout;
  /** Here and on the remote. */
  readonly refs: string;
  readonly #url: string;
  readonly #here = new Map<string, Promise<unknown>>();

  constructor(at: Checkout, url: string, batch: string) {
    this.at = at;
    this.#url = url;
    this.refs = `refs/csa/${batch}/cluster`;
  }

  /** Each commit becomes a ref under its `folder`, since not every server gives out a commit that is none. */
  async send(commits: readonly { commit: string; folder: string }[]): Promise<void> {
    await this.#push(commits.map(({ commit, folder }) => `${commit}:${this.refs}/${folder}/${commit}`));
    for (const { commit } of commits) this.#here.set(commit, Promise.resolve());
  }

  async fetch(commits: readonly (string | undefined)[]): Promise<void> {
    const wanted = [...new Set(commits)].filter((commit) => commit !== undefined);
    const odd = wanted.find((commit) => !isCommitId(commit));
    if (odd !== undefined) throw new Error("A commit was named by something other than its id.");
    for (const some of inChunks(wanted.filter((commit) => !this.#here.has(commit)))) {
      const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
      const fetching = git(this.at, [
        "fetch",
        ...flags,
        "--",
        this.#url,
        ...some.map((id) => `${id}:${this.refs}/got/${id}`),
      ]);
      for (const commit of some) this.#here.set(commit, fetching);
      await fetching.catch((error) => {
        for (const commit of some) this.#here.delete(commit);
        throw error;
      });
    }
    await Promise.all(wanted.flatMap((commit) => this.#here.get(commit) ?? []));
  }

  async list(folder = ""): Promise<{ commit: string; ref: string }[]> {
    const listed = await git(this.at, ["ls-remote", "--refs", "--", this.#url, `${path.join(this.refs, folder)}/*`]);
    return [...listed.matchAll(/^(\w+)\t(.+)$/gm)].map(([, commit = "", ref = ""]) => ({ commit, ref }));
  }

  async clear(): Promise<void> {
    await this.#push((await this.list()).map(({ ref }) => `:${ref}`));
  }

  async #push(refspecs: string[]): Promise<void> {
    const flags = ["--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
    for (const some of inChunks(refspecs)) await git(this.at, ["push", ...flags, "--", this.#url, ...some]);
  }
}

export function isCommitId(text: unknown): text is string {
  return typeof text === "string" && /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}

function inChunks<T>(items: T[]): T[][] {
  const length = Math.ceil(items.length / REFS_AT_ONCE);
  return Array.from({ length }, (_, index) => items.slice(index * REFS_AT_ONCE, (index + 1) * REFS_AT_ONCE));
}
