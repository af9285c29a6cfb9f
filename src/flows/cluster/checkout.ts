// A worker's checkouts, which stand where the caller's would. Each serves one run of a batch at a time, and keeps its
// path for the next, so that its workspaces stay warm.
import fs from "node:fs";
import path from "node:path";
import { unpack } from "../../cluster/parcel.ts";
import type { Job } from "../../cluster/protocol.ts";
import { Remote, remoteName } from "../../cluster/remote.ts";
import { ROOT, type Spec, specSchema } from "../../cluster/spec.ts";
import { readUserConfig } from "../../contracts/read-config.ts";
import { keyring, signingKey } from "../../receipt/key.ts";
import { digest } from "../../system/digest.ts";
import { isWithin, realPath, remove, write } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import { mapStrings } from "../../system/json.ts";
import { type Release, tryLock } from "../../system/lock.ts";
import { reveal } from "../../system/secrets.ts";
import { statePath } from "../../system/state.ts";
import { replacePath } from "../../system/text.ts";
import { openRepository } from "../../workspace/repository.ts";
import { guardRoleFiles } from "../org/appoint.ts";
import type { Post } from "./account.ts";

export interface Branch extends Post {
  spec: Spec;
  run: string;
}

interface Slot {
  root: string;
  release: Release;
  users: number;
  job?: Job;
  branch?: Promise<Branch>;
}

export class Checkouts {
  readonly #url: string;
  readonly #slots: Slot[] = [];

  constructor(url: string) {
    this.#url = url;
  }

  async use<T>(job: Job, action: (branch: Branch) => Promise<T>): Promise<T> {
    const idle = this.#slots.filter(({ users }) => users === 0);
    const slot =
      this.#slots.find((each) => each.job?.spec === job.spec) ??
      idle.find((each) => each.job?.batch === job.batch) ??
      idle[0] ??
      this.#newSlot();
    if (slot.job?.spec !== job.spec) Object.assign(slot, { job, branch: openBranch(slot.root, this.#url, job) });
    slot.users++;
    try {
      const branch = await (slot.branch as Promise<Branch>).catch((error) => {
        slot.job = undefined;
        throw error;
      });
      return await action(branch);
    } finally {
      slot.users--;
    }
  }

  close(): void {
    for (const { release } of this.#slots) release();
  }

  /** Another worker of the same user may have the first ones. */
  #newSlot(): Slot {
    const name = remoteName(this.#url);
    for (let index = 0; ; index++) {
      const root = path.join(realPath(statePath("cluster")), `${digest(name)}-${index}`, path.basename(name) || "root");
      const release = tryLock(`cluster-${digest(root)}`);
      if (release) return this.#slots[this.#slots.push({ root, release, users: 0 }) - 1] as Slot;
    }
  }
}

async function openBranch(root: string, url: string, job: Job): Promise<Branch> {
  if (!/^[a-z0-9]+$/.test(job.batch)) throw new Error("The job names no batch.");
  const at = { root, gitDir: path.join(root, ".git") };
  fs.mkdirSync(root, { recursive: true });
  // Left by a git that died with its worker.
  fs.rmSync(path.join(at.gitDir, "index.lock"), { force: true });
  await git({ root }, ["init", "--quiet", `--object-format=${job.spec.length === 64 ? "sha256" : "sha1"}`]);
  const remote = new Remote(at, url, job.batch);
  const told = specSchema.parse(await unpack(remote, job.spec, `spec/${job.batch}`));
  const spec = mapStrings(told, (text) => replacePath(reveal(text), ROOT, root));

  await git(at, ["checkout", "--quiet", "--force", "--detach", spec.head]);
  await git(at, ["clean", "-ffdxq"]);
  const listed = await git(at, ["for-each-ref", "--format=delete %(refname)", "refs/csa/*/cluster/**"]);
  const stale = listed.split("\n").filter((line) => line && !line.includes(remote.refs));
  if (stale.length > 0) await git(at, ["update-ref", "--stdin"], `${stale.join("\n")}\n`);
  const settings = { "user.name": spec.author.name, "user.email": spec.author.email };
  for (const [name, value] of Object.entries(settings)) await git(at, ["config", "--", name, value]);
  await installHooks(root, spec.hooks);

  // The repository's csa.toml is never read here, since it can name programs.
  const config = guardRoleFiles(readUserConfig(spec.settings));
  const { head, tree, branch } = spec;
  return {
    spec,
    remote,
    config,
    batch: job.batch,
    run: job.spec,
    repository: await openRepository(root),
    start: { head, branch, base: head, baseTree: tree, origin: head, conflicts: [], foreign: true },
    key: signingKey(config),
    trusted: keyring(spec.keys),
  };
}

/** The runner's own git runs no hook, so these run only inside a sandbox. */
async function installHooks(root: string, hooks: Spec["hooks"]): Promise<void> {
  const own = path.join(root, ".git/hooks");
  remove(own);
  const folder = hooks.path ? root : own;
  for (const [name, text] of Object.entries(hooks.files)) {
    const file = path.join(folder, name);
    // The commit may hold a link where the file is to go.
    if (realPath(file) === file && isWithin(folder, file)) write(file, text, 0o755);
  }
  if (hooks.path && realPath(path.join(root, hooks.path)) !== path.join(root, hooks.path))
    throw new Error("The hooks' folder is a link.");
  await git({ root }, ["config", "core.hooksPath", hooks.path ?? own]);
}
