import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** The XDG specification says to ignore a relative value. */
function xdg(variable: string, fallback: string): string {
  const value = process.env[variable];
  return value && path.isAbsolute(value) ? value : path.join(os.homedir(), fallback);
}

export function stateHome(): string {
  return xdg("XDG_STATE_HOME", ".local/state");
}

export function configHome(): string {
  return xdg("XDG_CONFIG_HOME", ".config");
}

export function statePath(...parts: string[]): string {
  return path.join(stateHome(), "csa-runner", ...parts);
}

/** Packets, logs and workspaces are nobody else's business. */
export function createState(): void {
  fs.mkdirSync(statePath(), { recursive: true, mode: 0o700 });
  fs.chmodSync(statePath(), 0o700);
}

export function userConfigFile(): string {
  return path.join(configHome(), "csa-runner/config.toml");
}

/** A file of the installed package. Every bundle lies in its dist/ folder. */
export function packagePath(...parts: string[]): string {
  return path.join(import.meta.dirname, "..", ...parts);
}

/** The temp folders, which agents may write. */
export function tempFolders(): string[] {
  return ["/tmp", "/var/tmp", os.tmpdir()];
}

export function expandHome(file: string): string {
  return file.replace(/^~(?=\/|$)/, () => os.homedir());
}
