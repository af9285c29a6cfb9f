import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isWithin, makeWritable, realPath } from "../system/files.ts";
import { findProgram } from "../system/programs.ts";
import { statePath } from "../system/state.ts";
import { lend } from "./lend.ts";
import type { Pool } from "./pool.ts";

interface Cache {
  /** Where it lies in a home by default. */
  usual: string;
  /** In a folder that also holds the user's programs or settings, the parts that checks may write. */
  parts?: string[];
  /** The parts that builds use as they are, unverified. Without a network there is no reason to write them. */
  sealed?: string[];
  /** The user's programs and settings there, which a cache of the runner's links to. */
  lent?: string[];
}

/** By the variable that moves it. */
const CACHES: Record<string, Cache> = {
  XDG_CACHE_HOME: { usual: ".cache", lent: ["ms-playwright/*", "Cypress/*"] },
  npm_config_cache: { usual: ".npm" },
  PNPM_HOME: { usual: ".local/share/pnpm", parts: [], lent: [".tools/*/*"] },
  pnpm_config_store_dir: { usual: ".local/share/pnpm/store" },
  YARN_GLOBAL_FOLDER: { usual: ".yarn/berry", sealed: ["cache"] },
  BUN_INSTALL_CACHE_DIR: { usual: ".bun/install/cache" },
  COREPACK_HOME: { usual: ".cache/node/corepack", lent: ["lastKnownGood.json", "v1/*/*"] },
  PUPPETEER_CACHE_DIR: { usual: ".cache/puppeteer", lent: ["*/*"] },
  UV_CACHE_DIR: { usual: ".cache/uv" },
  PIP_CACHE_DIR: { usual: ".cache/pip" },
  PRE_COMMIT_HOME: { usual: ".cache/pre-commit" },
  GOCACHE: { usual: ".cache/go-build" },
  GOPATH: { usual: "go", parts: [], lent: ["bin/*"] },
  GOMODCACHE: { usual: "go/pkg/mod", sealed: ["."] },
  CARGO_HOME: { usual: ".cargo", parts: ["registry", "git"], sealed: ["registry", "git"] },
  GRADLE_USER_HOME: {
    usual: ".gradle",
    parts: ["caches", "wrapper", "daemon", "native", ".tmp"],
    lent: ["gradle.properties", "init.gradle", "init.d/*"],
  },
};

/** The variables that move many usual places at once. */
const BASES = { ".cache/": "XDG_CACHE_HOME", ".local/share/": "XDG_DATA_HOME", "go/": "GOPATH" };

export interface Caches {
  /** Each is named, also where it is the user's, or a tool's own config could send it to a folder that is read-only. */
  folders: Record<string, string>;
  writable: string[];
  sealed: string[];
}

/** Checks use the user's caches where there are any. Agents never do, so none can patch what others build with. */
export function packageCaches(pool: Pool, caller: string): Caches {
  const own = realPath(statePath("caches", pool));
  fs.mkdirSync(own, { recursive: true });
  const maven = pool === "check" ? [path.join(os.homedir(), ".m2/repository")] : [];
  const caches: Caches = { folders: {}, writable: [own, ...maven], sealed: [] };
  for (const [variable, { usual, parts = ["."], sealed = [], lent = [] }] of Object.entries(CACHES)) {
    const users = usersFolder(variable, usual);
    const writable = parts.map((part) => path.join(users, part));
    // Many tools write to ~/.cache without asking where the cache is.
    const shared =
      pool === "check" && (usual === ".cache" || writable.some(fs.existsSync)) && !isWithin(caller, realPath(users));
    const folder = shared && writable.every(makeWritable) ? users : path.join(own, usual);
    if (folder === users) caches.writable.push(...writable);
    else lend(users, folder, variable === "CARGO_HOME" ? cargoSettings(users) : lent);
    caches.folders[variable] = folder;
    caches.sealed.push(...sealed.map((part) => path.join(folder, part)));
  }

  // uv neither installs a Python in the user's folder, which is read-only, nor follows links to those that are there.
  if (!fs.existsSync(usersFolder("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python")))
    caches.folders.UV_PYTHON_INSTALL_DIR = path.join(own, "pythons");
  // Older releases of pnpm read this name, but npm warns of it.
  if (findProgram("pnpm")) caches.folders.npm_config_store_dir = caches.folders.pnpm_config_store_dir ?? own;
  return caches;
}

export function usersFolder(variable: string, usual: string): string {
  const set = process.env[variable] || process.env[variable.toUpperCase()];
  if (set && path.isAbsolute(set)) return set;
  const [prefix = "", base = ""] = Object.entries(BASES).find(([prefix]) => usual.startsWith(prefix)) ?? [];
  const moved = process.env[base];
  return moved ? path.join(moved, usual.slice(prefix.length)) : path.join(os.homedir(), usual);
}

/** Cargo also reads `.cargo` in every folder above a workspace, and would take each list in it twice. */
function cargoSettings(users: string): string[] {
  const above = path.basename(users) === ".cargo" && isWithin(realPath(path.dirname(users)), realPath(statePath()));
  return above ? [] : ["config.toml", "config"];
}
