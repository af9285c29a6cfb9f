import path from "node:path";
import { execa } from "execa";

/** Builds and packs the working tree, and gives the tarball's path. */
export async function pack(folder) {
  const cwd = path.resolve(import.meta.dirname, "../..");
  const { stdout } = await execa({ cwd })`npm pack --json --pack-destination ${folder}`;
  return path.join(folder, JSON.parse(stdout)[0].filename);
}
