import skill from "../../prompts/manager.md?raw";
import { TOOLS } from "../mcp/tools.ts";
import { digest } from "../system/digest.ts";
import { UserError } from "../system/errors.ts";
import { normalizeSaved } from "../system/text.ts";
import { readOwn } from "./client.ts";
import type { Step } from "./steps.ts";

/** Tells a file that an earlier release wrote, which may be replaced, from one that the user has edited. */
const SEAL = /\n<!-- Written by `csa setup`: (\w+) -->\s*$/;

export const SKILL = skill;

/** A Claude Code agent. With no other tool, not reading the code is no longer up to the model. */
export function strictProfile(): string {
  const tools = Object.keys(TOOLS).filter((name) => name !== "check");
  const page = skill.replace(/^---\n.*?\n---\n/s, "").replace(/\n## The fast path\n.*/s, "");
  return `---
name: csa-manager
description: A manager that can only delegate through csa. Start it with claude --agent csa-manager.
tools: ${[...tools.map((name) => `mcp__csa__${name}`), "AskUserQuestion"].join(", ")}
---
${page}
You have no shell and no access to files, so every change, however small, is dispatched.
`;
}

export function isOurs(file: string): boolean {
  const text = normalizeSaved(readOwn(file) ?? "");
  return SEAL.exec(text)?.[1] === sealOf(text.replace(SEAL, ""));
}

export function installPage(file: string, page: string): Step[] {
  const [present, text] = [readOwn(file), `${page}\n<!-- Written by \`csa setup\`: ${sealOf(page)} -->\n`];
  if (present === text) return [];
  if (present === undefined || isOurs(file)) return [{ write: file, text }];
  throw new UserError(`${file} holds edits of your own.`, "Move it away, and run setup again.");
}

function sealOf(page: string): string {
  return digest(page).slice(0, 12);
}
