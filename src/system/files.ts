import fs from "node:fs";
import path from "node:path";
import { hasCode } from "./errors.ts";

/** The result, or undefined if the file that it needs is not there. */
export function ifThere<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG")) return undefined;
    throw error;
  }
}

export function readText(file: string): string | undefined {
  return ifThere(() => fs.readFileSync(file, "utf8"));
}

/** What a file holds from this byte on. */
export function readFrom(file: string, offset: number): Buffer | undefined {
  const descriptor = ifThere(() => fs.openSync(file, "r"));
  if (descriptor === undefined) return undefined;
  try {
    const bytes = Buffer.alloc(Math.max(0, fs.fstatSync(descriptor).size - offset));
    return bytes.subarray(0, fs.readSync(descriptor, bytes, { position: offset }));
  } finally {
    fs.closeSync(descriptor);
  }
}

export function list(folder: string): string[] {
  return ifThere(() => fs.readdirSync(folder)) ?? [];
}

export function lstat(file: string | Buffer): fs.Stats | undefined {
  return ifThere(() => fs.lstatSync(file));
}

/** Every path below the folder that is not itself a folder. Links are listed, not followed. */
export function* walk(folder: string, enter: (name: string) => boolean = () => true): Generator<string> {
  for (const entry of ifThere(() => fs.readdirSync(folder, { withFileTypes: true })) ?? []) {
    const file = path.join(folder, entry.name);
    if (!entry.isDirectory()) yield file;
    else if (enter(file)) yield* walk(file, enter);
  }
}

/** Reads a file that an agent made: a link could lead anywhere, a pipe would hang, and size has no limit of its own. */
export function readUntrusted(file: string, maxBytes: number): { text: string } | { problem: string } | undefined {
  const stats = lstat(file);
  if (!stats) return undefined;
  if (!stats.isFile()) return { problem: "it is not a regular file" };
  if (stats.size > maxBytes) return { problem: `it has ${stats.size} bytes, and the limit is ${maxBytes}` };
  if ((stats.mode & 0o400) === 0) return { problem: "it is not readable" };
  return { text: fs.readFileSync(file, "utf8") };
}

/** The same, where a file that cannot be read is as good as none. */
export function untrustedText(file: string, maxBytes: number): string | undefined {
  const content = readUntrusted(file, maxBytes);
  return content && "text" in content ? content.text : undefined;
}

export function write(file: string, content: string | Uint8Array, mode?: number): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { mode });
}

/** A reader sees the old content or the new, never a part. */
export function writeWhole(file: string, content: string | Uint8Array): void {
  const draft = `${file}.${process.pid}.draft`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.rmSync(draft, { force: true });
  fs.writeFileSync(draft, content, { flag: "wx" });
  fs.renameSync(draft, file);
}

/** Git trusts an index entry only if the file is older than the index, so a copy must keep its age. */
export function copyIndex(from: string, to: string): void {
  fs.rmSync(to, { force: true });
  const stats = lstat(from);
  if (!stats) return;
  fs.copyFileSync(from, to);
  fs.utimesSync(to, stats.atime, stats.mtime);
}

export function remove(target: string): void {
  try {
    fs.rmSync(target, { recursive: true, force: true });
  } catch (error) {
    if (!hasCode(error, "EACCES", "EPERM", "ENOTEMPTY")) throw error;
    // Go's module cache, for one, leaves folders read-only.
    const unlock = (folder: string): boolean => {
      fs.chmodSync(folder, 0o700);
      return true;
    };
    unlock(target);
    Array.from(walk(target, unlock));
    fs.rmSync(target, { recursive: true, force: true });
  }
}

/** With links resolved, as far as the path exists. */
export function realPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPath(parent), path.basename(file));
  }
}

/** Whether the path is the folder or lies below it. Both are normalised, and start from the same place. */
export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** The first folder on the way from the root to this path in whose place there is a file or a link. */
export function blockedFolder(root: string, file: string): string | undefined {
  const folder = path.dirname(file);
  if (folder === ".") return undefined;
  return blockedFolder(root, folder) ?? (lstat(path.join(root, folder))?.isDirectory() === false ? folder : undefined);
}

export function canAccess(file: string, mode: number): boolean {
  try {
    fs.accessSync(file, mode);
    return true;
  } catch {
    return false;
  }
}

/** False if it cannot be made, as where a file stands in its place. */
export function makeFolder(folder: string): boolean {
  try {
    fs.mkdirSync(folder, { recursive: true });
    return true;
  } catch {
    return false;
  }
}

/** A sandbox can open only a folder that exists. False if the user could not write it either. */
export function makeWritable(folder: string): boolean {
  return makeFolder(folder) && canAccess(folder, fs.constants.W_OK);
}
