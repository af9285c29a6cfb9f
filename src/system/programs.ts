import path from "node:path";
import which from "which";

/** The absolute path of a program on the caller's PATH. */
export function findProgram(name: string, firstIn: readonly string[] = []): string | undefined {
  const found = which.sync(name, { nothrow: true, path: [...firstIn, process.env.PATH].join(":") });
  return found ? path.resolve(found) : undefined;
}
