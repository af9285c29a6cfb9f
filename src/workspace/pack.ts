// Commits leave the sandbox as a pack on stdout, so that unconfined git need not read a workspace's `.git`.
import { type Checkout, git } from "../system/git.ts";

/** The shell command that prints what `tips` add to `base`. All three are shell words. */
export function packCommand(program: string, tips: readonly string[], base: string): string {
  return `printf '%s\\n' ${tips.join(" ")} ^${base} | ${program} pack-objects --quiet --revs --local --stdout`;
}

export async function unpack(at: Checkout, pack: Uint8Array): Promise<void> {
  await git(at, ["unpack-objects", "-q"], pack);
}
