import { findProjects } from "../workspace/find-projects.ts";
import { type Folder, folderAt } from "../workspace/folder.ts";
import { NODE, readManifest } from "../workspace/node-project.ts";
import { inFolder } from "../workspace/setup-plan.ts";

/** The commands that run a repository's tests: the root's, or else those of the projects below it. */
export function findTestCommands(root: string): string[] {
  const own = commandsIn(folderAt(root, "."));
  if (own.length > 0) return own;
  const folders = new Set(findProjects(root, "").map(({ folder }) => folder.path));
  return [...folders].flatMap((name) => commandsIn(folderAt(root, name)).map((command) => inFolder(name, command)));
}

function commandsIn(folder: Folder): string[] {
  const hasRecipe = (...files: string[]): boolean =>
    files.some((file) => /^\uFEFF?@?test( +[*+]\w+| +\w+=\S+)* *:(?!=)/m.test(folder.read(file)));
  // A recipe is the project's own word on how to test it, whatever its languages.
  if (hasRecipe("justfile", "Justfile", ".justfile")) return ["just test"];
  if (hasRecipe("Makefile", "makefile", "GNUmakefile")) return ["make test"];
  return [
    nodeTests(folder),
    pythonTests(folder),
    folder.has("Cargo.toml") && `cargo test${/^\[workspace\]/m.test(folder.read("Cargo.toml")) ? " --workspace" : ""}`,
    folder.has("go.mod") && "go test ./...",
  ].filter((command) => command !== false);
}

function nodeTests(folder: Folder): string | false {
  const { test } = readManifest(folder).scripts;
  // `npm init` writes a script that only fails.
  if (typeof test !== "string" || /no test specified|^\s*$/.test(test)) return false;
  const program = NODE.installer(folder)?.program ?? "npm";
  return program === "bun" ? "bun run test" : `${program} test`;
}

function pythonTests(folder: Folder): string | false {
  const named = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"].some((file) =>
    folder.read(file).includes("pytest"),
  );
  if (!named && !folder.has("pytest.ini") && !folder.has("conftest.py")) return false;
  // Checks have no network, and setup has installed everything by then.
  return folder.has("uv.lock") ? "uv run --no-sync pytest" : "python3 -m pytest";
}
