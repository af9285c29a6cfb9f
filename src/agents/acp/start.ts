import fs from "node:fs";
import { loadBundle } from "../../system/bundle.ts";
import { UserError } from "../../system/errors.ts";
import type { Call, News } from "../adapter.ts";
import type { Dialogue } from "./dialogue.ts";

/** The tools that have ended a turn for this supervisor with neither cost nor tokens. */
const unmetered = new Set<string>();

/** Loads the SDK only now, so that a supervisor with no such tool never pays for it. */
export function startDialogue(tool: string, call: Call, promptFile: string, hear: (news: News) => void): Dialogue {
  const { openDialogue } = loadBundle<typeof import("./dialogue.ts")>("acp");
  return openDialogue(call, fs.readFileSync(promptFile, "utf8"), (news) => {
    if (news.usage && Object.keys(news.usage).length === 0) unmetered.add(tool);
    hear(news);
  });
}

export function requireMetered(tool: string): void {
  if (!unmetered.has(tool)) return;
  throw new UserError(
    "It was not started again: the budget cannot be kept to, as its last turn reported neither cost nor tokens.",
    "Leave the budget out and use --deadline.",
  );
}
