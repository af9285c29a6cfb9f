import os from "node:os";
import path from "node:path";
import { readText } from "../system/files.ts";
import { findProgram } from "../system/programs.ts";
import { configHome } from "../system/state.ts";
import { usersFolder } from "./caches.ts";
import type { Workspace } from "./pool.ts";

/** Variables that keep a tool from carrying anything from one workspace, or one use of it, to another. */
export function toolSettings({ root, pool }: Pick<Workspace, "root" | "pool">): Record<string, string> {
  const cargoConfig = readText(path.join(usersFolder("CARGO_HOME", ".cargo"), "config.toml")) ?? "";
  return {
    // Through a hard link, an edit to a dependency would reach the cache, and every later install.
    UV_LINK_MODE: "copy",
    pnpm_config_package_import_method: "clone-or-copy",
    ...(findProgram("pnpm") && { npm_config_package_import_method: "clone-or-copy" }),
    ...(/^\s*(build\.)?target-dir\s*=/m.test(cargoConfig) && { CARGO_TARGET_DIR: path.join(root, "target") }),
    // Go repeats a test's last result without knowing what the programs that the test starts would read.
    ...(pool === "check" && { GOFLAGS: `${goFlags()} -count=1`.trim() }),
  };
}

/** The variable hides what `go env -w` has saved. */
function goFlags(): string {
  const config = process.platform === "darwin" ? path.join(os.homedir(), "Library/Application Support") : configHome();
  const saved = readText(process.env.GOENV || path.join(config, "go/env")) ?? "";
  return process.env.GOFLAGS || (/^GOFLAGS=(.*)/m.exec(saved)?.[1] ?? "");
}
