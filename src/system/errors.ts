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
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a system call failed with one of these codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}
