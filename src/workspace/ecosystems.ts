import type { Folder } from "./folder.ts";
import { NODE } from "./node-project.ts";

export interface Installer {
  program: string;
  command: string;
  /** Absent where the project has none. */
  lockfile?: string;
}

/** A command that runs in a folder below the project's. */
export interface Script {
  folder: string;
  command: string;
  /** The files that it starts, relative to that folder. */
  starts: string[];
}

export interface Ecosystem {
  manifest: string;
  /** The paths that steer an install. */
  inputs: RegExp;
  /** For a folder that has the manifest, if there is something to install. */
  installer(folder: Folder): Installer | undefined;
  /** Whether the project's install covers this folder below it, whatever lockfile lies there. */
  covers?(project: Folder, installer: Installer, member: string): boolean;
  /** The project's own install scripts, given the folders below it that have a manifest. */
  scripts?(project: Folder, installer: Installer, folders: string[]): Script[];
  /** Whether installing again, over the dependencies, is the way to rebuild what the install built from the source. */
  rebuildsByInstalling?: boolean;
}

const PYTHON: Ecosystem = {
  manifest: "pyproject.toml",
  inputs: /(^|\/)(pyproject\.toml|setup\.(py|cfg)|(uv|poetry|pdm)\.(lock|toml)|\.python-version|requirements.*\.txt)$/,
  installer: (folder) => locked(folder, "uv.lock", "uv", "sync --locked --all-packages"),
  rebuildsByInstalling: true,
};

export const RUST: Ecosystem = {
  manifest: "Cargo.toml",
  inputs: /(^|\/)(Cargo\.(toml|lock)|\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?)$/,
  // Libraries often have git ignore their lockfile. One that is merely missing would be the agent's to add.
  installer: (folder) =>
    /^\/?Cargo\.lock\s*$/m.test(folder.read(".gitignore"))
      ? { program: "cargo", command: "cargo fetch" }
      : locked(folder, "Cargo.lock", "cargo", "fetch --locked"),
};

const GO: Ecosystem = {
  manifest: "go.mod",
  inputs: /(^|\/)go\.(mod|sum|work|work\.sum)$/,
  installer: (folder) =>
    folder.has("vendor/modules.txt") ? undefined : locked(folder, "go.sum", "go", "mod download"),
};

export const ECOSYSTEMS = [NODE, PYTHON, RUST, GO];

/** What an install makes that depends on the lockfile alone. */
const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|vendor|\.yarn\/[^/]+|\.pnp\.[^/]+|[^/]+\.egg-info|Cargo\.lock)$/;

export function isDependency(file: string): boolean {
  return DEPENDENCIES.test(file);
}

function locked(folder: Folder, lockfile: string, program: string, words: string): Installer | undefined {
  return folder.has(lockfile) ? { program, command: `${program} ${words}`, lockfile } : undefined;
}
