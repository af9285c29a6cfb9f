// Some installs copy the project's own source among the dependencies. A check would go on testing the copy.
import fs from "node:fs";
import path from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { digest } from "../system/digest.ts";
import { list } from "../system/files.ts";
import { git } from "../system/git.ts";
import type { Project } from "./find-projects.ts";
import { folderAt, isBelow } from "./folder.ts";
import { NODE } from "./node-project.ts";
import type { Workspace } from "./pool.ts";
import { foldersWith, type Setup } from "./setup-plan.ts";

/** npm links a `file:` folder, unless its lockfile says that it was resolved. The others copy it. */
const NPM_COPY = /"resolved": "file:([^"]+)"/g;
const OTHER_COPY = /(?:\bfile:|@(?=\.\.?\/))([^"'#(),:\r\n}]+)/g;

/** The files and folders that were copied, after an install. */
export function copiedSources({ root }: Workspace, setup: Setup, dependencies: readonly string[]): string[] {
  const found = [
    ...setup.projects.filter(({ ecosystem }) => ecosystem === NODE).flatMap((project) => nodeCopies(project, setup)),
    ...dependencies.flatMap((folder) => pythonCopies(root, folder)),
  ];
  const relative = found.map((file) => path.relative(root, path.resolve(root, file)) || ".");
  return [...new Set(relative)].filter((file) => !isBelow("..", file));
}

/** Changes when a tracked file among these sources does. */
export function sourcesKey({ files }: Setup, sources: readonly string[]): string {
  return digest([...files].filter(([file]) => sources.some((source) => isBelow(source, file))));
}

/** uv builds a local package again only if its manifest is newer than the wheel in its cache. */
export async function outdateBuiltWheels(workspace: Workspace, { files }: Setup): Promise<void> {
  const manifests = [...files.keys()].filter((file) => /(^|\/)(pyproject\.toml|setup\.py)$/.test(file));
  if (manifests.length === 0) return;
  const now = new Date();
  for (const file of manifests) fs.lutimesSync(path.join(workspace.root, file), now, now);
  // Or git would write them again after the install, and `uv run` would want to build without a network.
  await git(workspace, ["update-index", "-q", "--refresh"]);
}

function nodeCopies({ folder, installer }: Project, { files }: Setup): string[] {
  const lockfile = folder.read(installer.lockfile ?? "node_modules/.package-lock.json");
  const paths = Array.from(
    lockfile.matchAll(installer.program === "npm" ? NPM_COPY : OTHER_COPY),
    ([, file = ""]) => file,
  );
  // A path may be relative to the package that asks for it.
  const bases = foldersWith(files, NODE.manifest, folder.path);
  return [...new Set(paths)].flatMap((file) =>
    bases.map((base) => (path.isAbsolute(file) ? file : path.join(base, file))),
  );
}

/** pip and uv note where a local package came from. An editable one is no copy, but for what was compiled. */
function pythonCopies(root: string, virtualenv: string): string[] {
  return list(path.join(root, virtualenv, "lib")).flatMap((python) => {
    const packages = path.join(virtualenv, "lib", python, "site-packages");
    const records = list(path.join(root, packages)).filter((name) => name.endsWith(".dist-info"));
    return records.flatMap((name) => {
      const record = folderAt(root, path.join(packages, name));
      const origin = record.read("direct_url.json");
      const source = /"url":\s*"file:\/\/([^"]+)"/.exec(origin)?.[1];
      const linked = /"editable":\s*true/.test(origin) && !/\.(so|dylib),/.test(record.read("RECORD"));
      return source && !linked ? [unescapeUrl(source)] : [];
    });
  });
}
