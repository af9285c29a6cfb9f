import { digest } from "../system/digest.ts";
import { list, realPath } from "../system/files.ts";
import { statePath } from "../system/state.ts";

/** The folder with a repository's signals, and with what each role has been shown. Its worktrees share it. */
export function officeOf({ commonDir }: { commonDir: string }): string {
  return statePath("offices", digest(realPath(commonDir)));
}

export function allOffices(): string[] {
  return list(statePath("offices")).map((name) => statePath("offices", name));
}
