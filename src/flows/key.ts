import { createPublicKey } from "node:crypto";
import { readUserConfig } from "../contracts/read-config.ts";
import { keyFile, keyLine, makeKey, signingKey } from "../receipt/key.ts";

export interface PublicKey {
  /** The line for `keys` under [verify]. */
  key: string;
  /** The same for other tools, such as cosign. */
  pem: string;
  /** Where the private half is. */
  file: string;
}

/** Makes the user's key if there is none. */
export function publicKey(): PublicKey {
  const config = readUserConfig();
  makeKey(config);
  const key = createPublicKey(signingKey(config));
  return { key: keyLine(key), pem: key.export({ type: "spki", format: "pem" }).toString(), file: keyFile(config) };
}
