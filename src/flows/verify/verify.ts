import { requireOptions } from "../../contracts/validate.ts";
import { type Verification, type VerifyRequest, verifyRequestSchema } from "../../contracts/verification.ts";
import { keyLine, MAX_KEY_BYTES, parseKey } from "../../receipt/key.ts";
import { UserError } from "../../system/errors.ts";
import { realPath, untrustedText } from "../../system/files.ts";
import { head, normalizeSaved, oneLine } from "../../system/text.ts";
import { verifyFile } from "./file.ts";
import { verifyRange } from "./range.ts";

export async function verify(request: VerifyRequest, signal?: AbortSignal): Promise<Verification> {
  const { cwd, range, nonce, exact } = requireOptions(verifyRequestSchema, request);
  const keys = (request.keys ?? []).map(readKey);
  if (range !== undefined) {
    if (request.file !== undefined || nonce !== undefined)
      throw new UserError("--range goes with neither a file nor --nonce.", "Verify one thing at a time.");
    return verifyRange({ root: cwd }, { ...request, range, keys }, signal);
  }
  const file = request.file ?? process.env.CSA_RESULT_TOML_PATH_CONTRACT;
  if (file === undefined)
    throw new UserError("There is nothing to verify.", "Give --range origin/main..HEAD, a receipt or a result.toml.");
  if (exact) throw new UserError("--exact is about the commits of a range.", "Leave it out, or give --range A..B.");
  return verifyFile({ ...request, file, keys }, signal);
}

function readKey(given: string): string {
  const key = parseKey(given) ?? parseKey(normalizeSaved(untrustedText(realPath(given), MAX_KEY_BYTES) ?? ""));
  if (key) return keyLine(key);
  throw new UserError(
    `"${head(oneLine(given), 40)}" is neither a key nor a file that holds one.`,
    "Give the line that `csa key` prints.",
  );
}
