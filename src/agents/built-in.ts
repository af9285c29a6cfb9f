import type { Adapter } from "./adapter.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

/** In the order that `auto` tries them. */
export const ADAPTERS: readonly Adapter[] = [claudeCode, codex, gemini, opencode];
