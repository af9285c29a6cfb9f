// A check's text as it may be published: with no secret's value and no path of the machine.
import os from "node:os";
import { lstat, realPath } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import { head, replacePath } from "../system/text.ts";

/** Stands for the checkout. It is the one replacement that can be undone elsewhere. */
export const ROOT = "[ROOT]";

const MAX_TEXT_BYTES = 16 * 1024;

/** In quotes a path may hold spaces. After `//` it is a URL's host. */
const ABSOLUTE_PATH =
  /(?<=")\/[^"]+(?=")|(?<=')\/[^']+(?=')|(?<=^|[\s"'`=:<>([{|;&,@]|:-|file:\/\/|\s-[A-Za-z])\/(?!\/)(\\ |[^\s"'`;|&()<>:,}\]])+/g;

/** The same on every machine. */
const UNIVERSAL = /^\/(dev\/\w+|tmp\/?|(usr\/)?bin\/[\w.+-]+)$/;

/** A password for a local server is a fixture. */
const REMOTE_LOGIN = /(?<=:\/\/)[^/\s:@]*:[^/\s$@][^/\s@]*(?=@(?!localhost\b|127\.|\[::1\]))/g;

/** The record's stand-in for a secret ends in part of its digest. */
const CONCEALED = /\[(\w+)#[0-9a-f]{8}\]/g;

export function publishable(text: string, root: string): { text: string; redacted: boolean } {
  const portable = replacePath(text, root, ROOT);
  const homes = [os.homedir(), realPath(os.homedir())].filter((home) => home.length > 1);
  const pathless = redact(portable)
    .replace(CONCEALED, "[$1]")
    .replace(REMOTE_LOGIN, "[LOGIN]")
    .replace(ABSOLUTE_PATH, (found) => (isOfMachine(found) ? "[PATH]" : found));
  const safe = head(
    homes.reduce((rest, home) => replacePath(rest, home, "[PATH]"), pathless),
    MAX_TEXT_BYTES,
  );
  return { text: safe, redacted: safe !== portable };
}

/** A route such as /api/users, or a pattern of sed's, starts at no folder of this machine. */
function isOfMachine(found: string): boolean {
  const [top] = /^\/[\w.-]+(?=[/\s]|$)/.exec(found) ?? [];
  return top !== undefined && !UNIVERSAL.test(found) && lstat(top) !== undefined;
}
