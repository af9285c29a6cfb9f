// A parcel is a commit that holds one signed JSON file. Its parents are the code that it speaks of, so both arrive together.
import { type KeyObject, sign, verify } from "node:crypto";
import * as z from "zod";
import { type Keyring, keyLine } from "../receipt/key.ts";
import { UserError } from "../system/errors.ts";
import { git } from "../system/git.ts";
import { parseJson } from "../system/json.ts";
import { PROTOCOL } from "./protocol.ts";
import type { Remote } from "./remote.ts";

const FILE = "parcel.json";

const wrapperSchema = z.object({ signer: z.string(), signature: z.string(), content: z.string() });

/** Signed along with the content, so that a parcel cannot pass for one of another kind or session. */
export type Label = `${"spec" | "account" | "stacked" | "refusal"}/${string}`;

export class Untrusted extends UserError {
  constructor(what: string) {
    super(what, "If that is one of your workers, add its `csa key` to `keys` under [verify], and run the batch again.");
  }
}

/** Gives the parcel's commit, whose subject is the label. */
export function pack(
  remote: Remote,
  { label, content, code, key }: { label: Label; content: unknown; code: string[]; key: KeyObject },
): Promise<string> {
  const text = JSON.stringify(content);
  const signature = sign(null, signed(label, text), key).toString("base64");
  return remote.commit(label, code, { [FILE]: JSON.stringify({ signer: keyLine(key), signature, content: text }) });
}

/** The content of a parcel that one of these keys signed under this label. A spec names the keys, and so needs none. */
export async function unpack<Content>(remote: Remote, id: string, label: Label, trusted?: Keyring): Promise<Content> {
  await remote.fetch([id]);
  const wrapper = wrapperSchema.safeParse(parseJson(await git(remote.at, ["cat-file", "blob", `${id}:${FILE}`]))).data;
  const { signer = "", signature = "", content = "null" } = wrapper ?? {};
  const key = trusted?.get(signer);
  if (trusted && !key)
    throw new Untrusted(`The result is signed by a key that is not trusted, ${signer.slice(0, 60)}.`);
  if (key && !verify(null, signed(label, content), key, Buffer.from(signature, "base64")))
    throw new Untrusted("The result does not match its signature, or belongs to another task.");
  return JSON.parse(content);
}

function signed(label: Label, content: string): Buffer {
  return Buffer.from(`csa parcel ${PROTOCOL} ${label}\n${content}`);
}

/** For a `catch` where a result that cannot be trusted is as good as none. */
export function passOverUntrusted(error: unknown): undefined {
  if (error instanceof Untrusted) return undefined;
  throw error;
}
