/** A mistake or refusal that the user can act on. Any other thrown error is a bug. */
export class UserError extends Error {
  /** What to do about it. */
  readonly fix: string;
  /** 2 when nothing was started, 1 when a well-formed request was refused. */
  readonly exitCode: 1 | 2;

  constructor(cause: string, fix: string, exitCode: 1 | 2 = 2) {
    super(cause);
    this.fix = fix;
    this.exitCode = exitCode;
  }

  /** Each bundle has a copy of this class, and must know the others' errors. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && "fix" in value && "exitCode" in value;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a system call failed with one of these codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** A tool that the runner relies on failed, in its own words. The cause lies in the repository or the machine. */
export class ToolError extends Error {}

export function isDiskFull(error: unknown): boolean {
  const told =
    error instanceof ToolError && /No space left on device|Out of diskspace|quota exceeded/.test(error.message);
  return told || hasCode(error, "ENOSPC", "EDQUOT");
}

/** The error as the user should see it, or undefined if it is a bug. */
export function explain(error: unknown): UserError | undefined {
  if (error instanceof UserError) return error;
  if (isDiskFull(error))
    return new UserError(messageOf(error), "Free some space, for example with `csa session clean`.");
  if (error instanceof ToolError) return new UserError(error.message, "Mend what it reports, and try again.");
  if (!hasCode(error, "EACCES", "EPERM", "EROFS", "ENOTDIR", "EEXIST")) return undefined;
  return new UserError(
    messageOf(error),
    "csa keeps its state under $XDG_STATE_HOME (by default ~/.local/state), which it must be able to write.",
  );
}
