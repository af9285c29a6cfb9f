// Whoever dispatched a session: the user in a checkout, or a parent agent in its workspace.

import path from "node:path";
import type { Move } from "../contracts/evidence.ts";
import { UserError } from "../system/errors.ts";
import { copyIndex } from "../system/files.ts";
import { type Checkout, tryGit } from "../system/git.ts";
import { commitTree } from "./objects.ts";
import type { Workspace } from "./pool.ts";
import type { Repository } from "./repository.ts";
import type { Site } from "./site.ts";
import { captureTree, captureWorkspace } from "./snapshot.ts";

export interface Caller {
  root: string;
  /** The user's checkout, with its real index. A parent has none that takes commits. */
  repository?: Repository;
  /** Looks through a copy of the index at this path, so that looking changes nothing. */
  look(index: string): Promise<View>;
  /** Told of approved work before it is moved into the files. */
  expect?(move: Move): Promise<void>;
}

export interface View {
  head: string;
  headTree: string;
  branch: string | null;
  /** The files as they are, uncommitted work included. */
  tree: string;
  /** The same files, with an index that matches `tree`. */
  files: Checkout & { index: string };
}

export function userCaller(repository: Repository): Caller {
  const look = async (index: string): Promise<View> => {
    copyIndex(path.join(repository.gitDir, "index"), index);
    const files = { root: repository.root, gitDir: repository.gitDir, index };
    const [{ tree }, located] = await Promise.all([
      captureTree(files),
      tryGit(repository, ["rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD", "--"]),
    ]);
    if (located.exitCode !== 0) {
      throw new UserError(
        "This branch has no commit yet.",
        'Make one first: git add -A && git commit -m "First commit"',
      );
    }
    const [head = "", headTree = "", name = ""] = located.stdout.split("\n");
    return { head, headTree, branch: name.startsWith("refs/") ? name : null, tree, files };
  };
  return { root: repository.root, repository, look };
}

export function parentCaller(site: Site, workspace: Workspace): Caller {
  const look = async (index: string): Promise<View> => {
    copyIndex(workspace.index, index);
    const files = { ...workspace, index };
    const { base, baseTree, branch } = site.start;
    const { tree } = await captureWorkspace(site, files);
    return { head: base, headTree: baseTree, branch, tree, files };
  };
  return { root: workspace.root, look };
}

/** What the caller sees, as a commit: HEAD, or one on top of it that no branch has. */
export async function commitOf({ files, head, headTree, tree }: View): Promise<string> {
  return tree === headTree
    ? head
    : commitTree(files, { tree, parent: head, message: "Uncommitted work of the caller" });
}
