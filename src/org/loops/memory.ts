// What is remembered of a loop between runs, for each checkout.
import path from "node:path";
import * as z from "zod";
import { digest } from "../../system/digest.ts";
import { UserError } from "../../system/errors.ts";
import { readText, writeWhole } from "../../system/files.ts";
import { parseJson } from "../../system/json.ts";
import { statePath } from "../../system/state.ts";

const VERSION = 1;

const memorySchema = z.object({
  version: z.literal(VERSION),
  /** Every scheduled time up to this one has been dealt with. */
  at: z.iso.datetime().optional(),
  skipped: z.boolean().optional(),
  /** Why the run that is due has not started. */
  failure: z.string().optional(),
  session: z.string().optional(),
  /** Whether the session has been taken up again after a crash. */
  resumed: z.boolean().optional(),
  /** The id of the next run. It is written before the dispatch, since a runner may not live to hear the answer. */
  upcoming: z.string().optional(),
});

export type Memory = Omit<z.infer<typeof memorySchema>, "version">;

export function loopFolder(root: string, name: string): string {
  return statePath("loops", digest([root, name]));
}

export function recall(folder: string): Memory | undefined {
  const file = path.join(folder, "state.json");
  const text = readText(file);
  if (text === undefined) return undefined;
  const parsed = memorySchema.safeParse(parseJson(text));
  if (parsed.success) return parsed.data;
  throw new UserError(
    `${file} is damaged, or newer than version ${VERSION}.`,
    "Upgrade csa-runner, or delete the file to start this loop afresh.",
  );
}

export function remember(folder: string, memory: Memory): void {
  writeWhole(path.join(folder, "state.json"), JSON.stringify({ ...memory, version: VERSION }));
}
