// `git lfs prune` deletes content that only a ref of ours points to, so a copy is held for as long as the ref.
import fs from "node:fs";
import path from "node:path";
import { nanoid } from "nanoid";
import { digest } from "../system/digest.ts";
import { list, remove } from "../system/files.ts";
import { type Checkout, git } from "../system/git.ts";
import { statePath } from "../system/state.ts";
import { type Repository, setting } from "./repository.ts";

const POINTER_DIFFS = ["--format=", "--patch", "--text", "--no-textconv", "--no-color", "-G^oid sha256:"];

/** Holds the content that this commit, and those below it, have beyond HEAD. */
export async function holdLfsContent(repository: Repository, session: string, commit: string): Promise<void> {
  if (list(objectsFolder(repository)).length === 0) return;
  const patches = await git(repository, ["log", ...POINTER_DIFFS, commit, "--not", "HEAD", "--"]);
  for (const id of patches.match(/(?<=^\+oid sha256:)[0-9a-f]{64}$/gm) ?? [])
    duplicate(objectFile(repository, id), path.join(heldFolder(repository), session, id));
}

/** Puts back whatever has been pruned, for every session, since one may build on the work of others. */
export function restoreLfsContent(repository: Repository): void {
  const held = heldFolder(repository);
  for (const session of list(held))
    for (const id of list(path.join(held, session)).filter((name) => !path.extname(name)))
      duplicate(path.join(held, session, id), objectFile(repository, id));
}

export function releaseLfsContent(at: Checkout, session: string): void {
  remove(path.join(heldFolder(at), session));
}

function heldFolder({ root }: Checkout): string {
  return statePath("lfs", digest(root));
}

function objectsFolder(repository: Repository): string {
  return path.resolve(repository.commonDir, setting(repository, "lfs.storage") || "lfs", "objects");
}

function objectFile(repository: Repository, id: string): string {
  return path.join(objectsFolder(repository), id.slice(0, 2), id.slice(2, 4), id);
}

/** A hard link takes no space, but cannot cross file systems. */
function duplicate(from: string, to: string): void {
  if (fs.existsSync(to) || !fs.existsSync(from)) return;
  fs.mkdirSync(path.dirname(to), { recursive: true });
  try {
    fs.linkSync(from, to);
  } catch {
    const partial = `${to}.${nanoid()}`;
    fs.copyFileSync(from, partial);
    fs.renameSync(partial, to);
  }
}
