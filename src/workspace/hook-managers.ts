// With a hook manager, the hook is a stub, and what it runs is written in the manager's config.
import { list } from "../system/files.ts";
import { shellWord } from "../system/text.ts";
import { folderAt } from "./folder.ts";
import { readManifest } from "./node-project.ts";

const MANAGER = /^(\.?lefthook(-local)?(\.\w+)?|\.pre-commit-config\.ya?ml)$/;
const LINT_STAGED = /^(\.lintstagedrc(\.\w+)?|lint-staged\.config\.\w+)$/;

/** A command's key in YAML, TOML or JSON, and its value with the more deeply indented lines that follow. */
const COMMAND = /^([ \t]*)(?:- )?"?(?:run|entry)"?\s*[:=](.*(?:\n\1 {2,}(?![\w-]+:\s).*)*)/gm;
const FOLDER = /^[ \t]*"?root"?\s*[:=]\s*["']?([^"'\s,]+)/gm;
const EXTENDED = /[\w./-]+\.(?:ya?ml|toml)\b/g;

/** The managers' files and folders in the root. */
export function managerFiles(root: string): string[] {
  return list(root).filter((name) => MANAGER.test(name) || LINT_STAGED.test(name));
}

/** Shell commands that their configs may run. One too many costs a review at worst. */
export function managerCommands(root: string): string[] {
  const folder = folderAt(root, ".");
  const configured = managerFiles(root).flatMap((name) => {
    const text = folder.read(name).replaceAll("\r", "");
    return MANAGER.test(name) ? commandsByKey(text) : commandsByGlob(text);
  });
  const inManifest = Object.values(readManifest(folder)["lint-staged"]).flat();
  return [...configured, ...inManifest.filter((command) => typeof command === "string")];
}

function commandsByKey(text: string): string[] {
  const commands = Array.from(text.matchAll(COMMAND), ([, , value = ""]) =>
    unquoted(value.replace(/^\s*[|>][+-]?/, "")),
  );
  const folders = Array.from(text.matchAll(FOLDER), ([, folder = ""]) => shellWord(folder));
  const elsewhere = folders.flatMap((folder) => commands.map((command) => `cd ${folder}\n${command}`));
  const extended = /^extends\b.*(\n[\s-].*)*/m.exec(text)?.[0].match(EXTENDED) ?? [];
  return [...commands, ...elsewhere, ...extended];
}

/** lint-staged's may be a program, so every string in it counts, and every bare YAML value, but for the globs. */
function commandsByGlob(text: string): string[] {
  const quoted = Array.from(text.matchAll(/(["'`])(.*?)\1(\s*:)?/g), ([, , value = "", key]) => (key ? "" : value));
  const bare = Array.from(text.matchAll(/(?:^\s*-|:) +([\w.].*)$/gm), ([, value = ""]) => value);
  return [...quoted, ...bare].filter((command) => /^[^\s*]+(\s|$)/.test(command));
}

function unquoted(value: string): string {
  return value.trim().replace(/^(["']+)(.*)\1,?$/s, "$2");
}
