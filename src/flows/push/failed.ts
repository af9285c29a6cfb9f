import { UserError } from "../../system/errors.ts";
import type { GitResult } from "../../system/git.ts";
import { redact } from "../../system/secrets.ts";
import { ends, oneLine, printable } from "../../system/text.ts";

export function failed(what: string, { stdout, stderr }: GitResult): UserError {
  const said = printable(redact(`${stdout}\n${stderr}`)).trim();
  return new UserError(`${oneLine(what)}:\n${ends(said, 4000)}`, "Mend what git reports, and push again.", 1);
}
