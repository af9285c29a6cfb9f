import fs from "node:fs";
import path from "node:path";
import { MAX_PACKET_BYTES } from "../contracts/limits.ts";
import { hasCode, messageOf, UserError } from "../system/errors.ts";
import { realPath } from "../system/files.ts";

/** `-` is stdin. */
export async function readPacketFile(file: string, noun = "packet", flag = "--prompt-file"): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of file === "-" || file === "/dev/stdin" ? process.stdin : fs.createReadStream(file)) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_PACKET_BYTES) break;
    }
  } catch (error) {
    const cause = hasCode(error, "ENOENT")
      ? "there is no such file"
      : hasCode(error, "EISDIR")
        ? "it is a folder"
        : messageOf(error);
    throw new UserError(`The ${noun} ${file} cannot be read: ${cause}.`, `Check the path given to ${flag}.`);
  }
  if (bytes > MAX_PACKET_BYTES) {
    throw new UserError(
      `The ${noun} is larger than 4 MiB.`,
      `Put long input into a file, and name that file in the ${noun}.`,
    );
  }
  const text = Buffer.concat(chunks).toString();
  if (text.includes("\0"))
    throw new UserError(
      `The ${noun} ${file} is not UTF-8 text: it holds NUL bytes, as UTF-16 does.`,
      "Save it as UTF-8.",
    );
  return text;
}

/** A batch that is run again is known by its file's real path. */
export async function readBatchFile(file: string, option: string): Promise<{ text: string; file?: string }> {
  const text = await readPacketFile(file, "batch", option);
  return { text, file: file === "-" ? undefined : realPath(path.resolve(file)) };
}
