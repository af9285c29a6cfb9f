// An agent's requests to its supervisor. Files are the one channel that works from inside every tool's sandbox.
import fs from "node:fs";
import path from "node:path";
import { nanoid } from "nanoid/non-secure";
import type { Reply, Request } from "../contracts/request.ts";
import { list, readText, untrustedText, writeWhole } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { until } from "../system/until.ts";

/** Set for agents alone, to the folder that their supervisor watches. */
export const CHANNEL_VARIABLE = "CSA_REQUESTS";

/** Room for the largest packet with every character escaped. */
const MAX_REQUEST_BYTES = 32 * 1024 * 1024;

export async function sendRequest(folder: string, request: Request): Promise<Reply> {
  const name = path.join(folder, nanoid());
  writeWhole(`${name}.request`, JSON.stringify(request));
  const ended = {
    cause: "The attempt that this command belongs to is over.",
    fix: `Unset ${CHANNEL_VARIABLE} if you are no agent of csa.`,
    exitCode: 2,
  } as const;
  return until(folder, () => {
    const reply = parseJson(readText(`${name}.reply`) ?? "") as Reply | undefined;
    return reply ?? (fs.existsSync(path.join(folder, "open")) ? undefined : { refusal: ended });
  });
}

/** Answers requests one at a time until the signal is aborted. */
export async function serveRequests(
  folder: string,
  answer: (request: unknown) => Promise<Reply>,
  signal: AbortSignal,
): Promise<void> {
  writeWhole(path.join(folder, "open"), "");
  const seen = new Set<string>();
  const serve = async (): Promise<undefined> => {
    for (const name of list(folder).filter((file) => file.endsWith(".request") && !seen.has(file))) {
      if (signal.aborted) return;
      seen.add(name);
      const reply = await answer(parseJson(untrustedText(path.join(folder, name), MAX_REQUEST_BYTES) ?? ""));
      writeWhole(path.join(folder, name.replace(/request$/, "reply")), JSON.stringify(reply));
    }
  };
  // An agent that wrecks its own channel loses only the means to delegate.
  await until(folder, serve, signal).catch(() => {});
  await fs.promises.rm(folder, { recursive: true, force: true }).catch(() => {});
}
