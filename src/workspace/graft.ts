import fs from "node:fs";
import path from "node:path";
import { nanoid } from "nanoid";
import { entries, git } from "../system/git.ts";
import { statePath } from "../system/state.ts";
import type { Repository } from "./repository.ts";

/** The tree of `onto`, with these files as they are in `from`, or without them if there is no `from`. */
export async function graft(repository: Repository, onto: string, files: string[], from?: string): Promise<string> {
  const wanted = new Set(files);
  const listed = from ? entries(await git(repository, ["ls-tree", "-r", "-z", from])) : [];
  const lines = [
    ...files.map((file) => `0 ${"0".repeat(onto.length)}\t${file}`),
    ...listed.filter((line) => wanted.has(line.slice(line.indexOf("\t") + 1))),
  ];
  const at = { ...repository, index: statePath("views", nanoid()), settings: ["core.sparseCheckout=false"] };
  fs.mkdirSync(path.dirname(at.index), { recursive: true });
  try {
    await git(at, ["read-tree", onto]);
    await git(at, ["update-index", "-z", "--index-info"], lines.map((line) => `${line}\0`).join(""));
    return await git(at, ["write-tree"]);
  } finally {
    fs.rmSync(at.index, { force: true });
  }
}
