// The git remote through which a batch's code and parcels travel. Every fetch and push takes time for each ref at both
// ends, so the refs must not grow with the tasks: a sender has one, from which all that it has sent can be reached.

import path from "node:path";
import { nanoid } from "nanoid";
import { digest } from "../system/digest.ts";
import { messageOf, ToolError, UserError } from "../system/errors.ts";
import { realPath } from "../system/files.ts";
import { type Checkout, git, importData, tryGit } from "../system/git.ts";
import { group } from "../system/group.ts";
import { oneLine } from "../system/text.ts";
import { PROTOCOL } from "./protocol.ts";

/** Keeps a command line well within the system's limit. */
const REFS_AT_ONCE = 500;

/** The last commits that were fetched keep a ref, by which git tells the server what it need not send again. */
const REMEMBERED = 16;

const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
const PUSH = ["push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];

/** The remote or the server could not be reached, which may pass. */
export class Outage extends ToolError {}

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
  readonly #sender = digest(nanoid());
  #sent: string | undefined;
  #fetched = 0;
  #last: Promise<unknown> = Promise.resolve();

  constructor(at: Checkout, url: string, batch: string) {
    this.at = at;
    this.#url = url;
    this.refs = `refs/csa/${batch}/cluster`;
  }

  /** A commit that no ref names. */
  commit(subject: string, parents: string[], files: Record<string, string> = {}): Promise<string> {
    const stream = [
      `commit ${this.refs}/made\nmark :1\ncommitter csa <csa> ${Math.floor(Date.now() / 1000)} +0000\n`,
      importData(subject),
      ...[...new Set(parents)].map((commit) => `merge ${commit}\n`),
      ...Object.entries(files).map(([name, text]) => `M 100644 inline ${name}\n${importData(text)}`),
      `\nget-mark :1\nreset ${this.refs}/made\n`,
    ];
    return git(this.at, ["fast-import", "--quiet"], stream.join(""));
  }

  send(commit: string): Promise<void> {
    return this.#inTurn(async () => {
      const all = this.#sent ? await this.commit("sent", [this.#sent, commit]) : commit;
      await this.#reach(PUSH, [`+${all}:${this.refs}/from/${this.#sender}`]);
      this.#sent = all;
      this.#here.set(commit, Promise.resolve());
    });
  }

  async fetch(commits: readonly (string | undefined)[]): Promise<void> {
    const wanted = [...new Set(commits)].filter((commit) => commit !== undefined);
    if (!wanted.every(isCommitId)) throw new Error("A commit was named by something other than its id.");
    const missing = wanted.filter((commit) => !this.#here.has(commit));
    const fetching = this.#fetchById(missing).catch((error) => {
      for (const commit of missing) this.#here.delete(commit);
      throw error;
    });
    for (const commit of missing) this.#here.set(commit, fetching);
    await Promise.all(wanted.flatMap((commit) => this.#here.get(commit) ?? []));
  }

  /** Every commit that anyone has sent on top of `base`, by its subject. This fetches them all. */
  async list(base: string): Promise<(subject: string) => string[]> {
    await this.#fetchAll();
    const log = await git(this.at, ["rev-list", "--format=%s", `--glob=${this.refs}/from`, `^${base}`, "--"]);
    const sent = Array.from(
      log.matchAll(/^commit (\w+)\n(.*)/gm),
      ([, id = "", subject = ""]) => [subject, id] as const,
    );
    for (const [, commit] of sent) this.#here.set(commit, Promise.resolve());
    const commits = group(sent);
    return (subject) => commits.get(subject) ?? [];
  }

  async clear(): Promise<void> {
    const listed = await this.#reach(["ls-remote", "--refs"], [`${this.refs}/*`]);
    const deletions = [...listed.matchAll(/\t(.+)$/gm)].map(([, ref]) => `:${ref}`);
    for (const some of inChunks(deletions)) await this.#reach(PUSH, some);
  }

  async #fetchById(commits: string[]): Promise<void> {
    const refspec = (id: string, index: number): string =>
      index < REMEMBERED ? `+${id}:${this.refs}/got/${this.#fetched++ % REMEMBERED}` : id;
    try {
      for (const some of inChunks(commits)) await this.#reach(FETCH, some.map(refspec));
    } catch (error) {
      // Before version 2 of git's protocol, a server gives out only what a ref names.
      if (!/unadvertised object|not our ref/.test(messageOf(error))) throw error;
      await this.#fetchAll();
    }
  }

  #fetchAll(): Promise<unknown> {
    return this.#inTurn(() => this.#reach(FETCH, [`+${this.refs}/from/*:${this.refs}/from/*`]));
  }

  /** For what moves a ref. */
  #inTurn<T>(action: () => Promise<T>): Promise<T> {
    const next = this.#last.then(action, action);
    this.#last = next;
    return next;
  }

  async #reach(command: string[], refs: string[]): Promise<string> {
    const { exitCode, stdout, stderr } = await tryGit(this.at, [...command, "--", this.#url, ...refs]);
    if (exitCode === 0) return stdout;
    const told = oneLine(stderr.replaceAll(this.#url, remoteName(this.#url)));
    if (/\[remote rejected\].*(declined|deny|denied)/.test(stderr))
      throw new UserError(`The remote refused a push: ${told}`, "Have it accept this under refs/csa/.");
    throw new Outage(`git ${command[0]} failed: ${told}`);
  }
}

export function isCommitId(text: unknown): text is string {
  return typeof text === "string" && /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}

function inChunks<T>(items: T[]): T[][] {
  const length = Math.ceil(items.length / REFS_AT_ONCE);
  return Array.from({ length }, (_, index) => items.slice(index * REFS_AT_ONCE, (index + 1) * REFS_AT_ONCE));
}
