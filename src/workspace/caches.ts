import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { lstat } from "../system/files.ts";
import { statePath } from "../system/state.ts";
import type { Pool } from "./pool.ts";

/** The variable that moves each package cache, and where it lies in a home by default. */
const CACHES: Record<string, string> = {
  npm_config_cache: ".npm",
  npm_config_store_dir: ".local/share/pnpm/store",
  YARN_GLOBAL_FOLDER: ".yarn/berry",
  YARN_CACHE_FOLDER: ".cache/yarn",
  BUN_INSTALL_CACHE_DIR: ".bun/install/cache",
  COREPACK_HOME: ".cache/node/corepack",
  UV_CACHE_DIR: ".cache/uv",
  PIP_CACHE_DIR: ".cache/pip",
  PRE_COMMIT_HOME: ".cache/pre-commit",
  GOCACHE: ".cache/go-build",
  GOPATH: "go",
  CARGO_HOME: ".cargo",
  GRADLE_USER_HOME: ".gradle",
  XDG_CACHE_HOME: ".cache",
};

/** These homes also hold the user's programs or settings, so only their caches may be written. */
const PARTS: Record<string, string[]> = {
  GOPATH: ["pkg"],
  CARGO_HOME: ["registry", "git"],
  GRADLE_USER_HOME: ["caches", "wrapper", "daemon", "native", ".tmp"],
};

export interface Caches {
  env: Record<string, string>;
  writable: string[];
}

/** Checks use the user's caches where there are any. Agents never do, so none can patch what others build with. */
export function packageCaches(pool: Pool): Caches {
  const own = statePath("caches", pool);
  fs.mkdirSync(own, { recursive: true });
  const caches: Caches = {
    env: {},
    writable: [own, ...(pool === "check" ? [path.join(os.homedir(), ".m2/repository")] : [])],
  };
  for (const [variable, usual] of Object.entries(CACHES)) {
    const users = process.env[variable] ?? process.env[variable.toUpperCase()] ?? path.join(os.homedir(), usual);
    const parts = (PARTS[variable] ?? [""]).map((part) => path.join(users, part));
    if (pool === "check" && fs.existsSync(parts[0] ?? users)) caches.writable.push(...parts);
    else caches.env[variable] = path.join(own, usual);
  }
  if (caches.env.CARGO_HOME) shareCargoConfig(caches.env.CARGO_HOME);
  return caches;
}

/** Cargo keeps its mirrors and linker settings in the same folder as its cache. */
function shareCargoConfig(cargoHome: string): void {
  const users = path.join(process.env.CARGO_HOME ?? path.join(os.homedir(), ".cargo"), "config.toml");
  const link = path.join(cargoHome, "config.toml");
  if (!fs.existsSync(users) || lstat(link)) return;
  fs.mkdirSync(cargoHome, { recursive: true });
  fs.symlink(users, link, () => {});
}
