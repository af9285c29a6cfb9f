import path from "node:path";
import { digest } from "../system/digest.ts";
import { lstat, readUntrusted } from "../system/files.ts";
import { shellWord } from "../system/text.ts";
import { COMPILER_CACHE } from "./install-record.ts";

interface Ecosystem {
  manifest: string;
  /** The first lockfile that is there decides. */
  installers: Record<string, string>;
  /** Other files that steer an install. */
  settings: string[];
  /** Makes again what the project's own install scripts built from its source. */
  regenerate?: string;
  compilerCache?: string;
}

const ECOSYSTEMS: Ecosystem[] = [
  {
    manifest: "package.json",
    installers: {
      "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
      "yarn.lock": "yarn install --frozen-lockfile",
      "bun.lock": "bun install --frozen-lockfile",
      "npm-shrinkwrap.json": "npm ci --prefer-offline --no-audit --no-fund",
      "package-lock.json": "npm ci --prefer-offline --no-audit --no-fund",
    },
    settings: [".npmrc", ".yarnrc.yml", "pnpm-workspace.yaml"],
    regenerate: "npm run --if-present postinstall && npm run --if-present prepare",
  },
  {
    manifest: "pyproject.toml",
    installers: { "uv.lock": "uv sync --locked" },
    settings: ["uv.toml", "requirements.txt"],
  },
  {
    manifest: "Cargo.toml",
    installers: { "Cargo.lock": "cargo fetch --locked" },
    settings: [],
    compilerCache: COMPILER_CACHE,
  },
  { manifest: "go.mod", installers: { "go.sum": "go mod download" }, settings: [] },
];

/** What an install makes that depends on the lockfile alone. */
const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|vendor|\.yarn(\/[^/]+)?|\.pnp\.[^/]+|[^/]+\.egg-info)$/;

const MAX_LOCKFILE_BYTES = 200 * 1024 * 1024;

export interface Setup {
  install: string[];
  regenerate: string[];
  compilerCaches: string[];
  /** Changes when the install has to be done again. */
  key: string;
}

export function isDependency(file: string): boolean {
  return DEPENDENCIES.test(file);
}

/** How to prepare these files: as configured, or as the lockfiles between the root and the caller's folder say. */
export function planSetup(root: string, callerFolder: string, configured: string[] | undefined): Setup {
  const parts = callerFolder.split("/").filter(Boolean);
  const folders = ["", ...parts.map((_, index) => parts.slice(0, index + 1).join("/"))];
  const setup: Omit<Setup, "key"> = { install: [], regenerate: [], compilerCaches: [] };
  const inputs = (configured ?? []).flatMap((command) => command.split(/\s+/));
  for (const folder of folders) {
    const there = (command: string): string => (folder ? `cd ${shellWord(folder)} && ${command}` : command);
    const has = (name: string): boolean => lstat(path.join(root, folder, name)) !== undefined;
    for (const { manifest, installers, settings, regenerate, compilerCache } of ECOSYSTEMS) {
      inputs.push(...[manifest, ...Object.keys(installers), ...settings].map((name) => path.join(folder, name)));
      const install = has(manifest) && Object.entries(installers).find(([lockfile]) => has(lockfile))?.[1];
      if (!install) continue;
      setup.install.push(there(install));
      if (regenerate) setup.regenerate.push(there(regenerate));
      if (compilerCache) setup.compilerCaches.push(path.join(folder, compilerCache));
    }
  }
  if (configured) setup.install = setup.regenerate = configured;
  if (setup.install.length === 0) return { ...setup, key: "" };
  const contents = inputs
    .filter((file) => file.length < 255)
    .map((file) => readUntrusted(path.join(root, file), MAX_LOCKFILE_BYTES));
  return { ...setup, key: digest([setup.install, contents]) };
}
