// Signs and opens one receipt. Nothing here touches git or a file.
import { type KeyObject, sign, verify } from "node:crypto";
import * as z from "zod";
import {
  MAX_RECEIPT_BYTES,
  PREDICATE_TYPE,
  RECEIPT_VERSION,
  type Receipt,
  receiptSchema,
} from "../contracts/receipt.ts";
import { validate } from "../contracts/validate.ts";
import { parseJson } from "../system/json.ts";
import { type Keyring, keyLine, keyring, parseKey } from "./key.ts";

const PAYLOAD_TYPE = "application/vnd.in-toto+json";
const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
const MOST_SIGNATURES = 8;

const envelopeSchema = z.object({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: z.string(),
  signatures: z.array(z.object({ sig: z.string() })).max(MOST_SIGNATURES),
});

/** As much as has to be read before the signature is known to be good. */
const headSchema = z.object({ predicate: z.object({ signer: z.string(), version: z.number() }) });

const statementSchema = z.object({
  _type: z.literal(STATEMENT_TYPE),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: receiptSchema,
});

export interface Signed {
  receipt: Receipt;
  envelope: string;
}

/** `problem` is worded to follow "The receipt". */
export type Opened =
  { receipt: Receipt } | { refusal: "malformed" | "bad_signature" | "unknown_key"; problem: string; signer?: string };

export function seal(content: Omit<Receipt, "version" | "signer">, key: KeyObject): Signed {
  const receipt: Receipt = { version: RECEIPT_VERSION, signer: keyLine(key), ...content };
  const { result_tree, change } = receipt;
  const subject = [
    { name: "tree", digest: { gitTree: result_tree } },
    ...(change.digest ? [{ name: "change", digest: { sha256: change.digest } }] : []),
  ];
  const statement = { _type: STATEMENT_TYPE, subject, predicateType: PREDICATE_TYPE, predicate: receipt };
  const payload = Buffer.from(JSON.stringify(statement));
  const signatures = [{ sig: sign(null, signedBytes(payload), key).toString("base64") }];
  const envelope = { payloadType: PAYLOAD_TYPE, payload: payload.toString("base64"), signatures };
  return { receipt, envelope: `${JSON.stringify(envelope)}\n` };
}

/** The receipt in an envelope from anyone, if one of these keys signed it. What it approves is the caller's to judge. */
export function openEnvelope(text: string, trusted: Keyring): Opened {
  const malformed = (problem: string): Opened => ({ refusal: "malformed", problem });
  if (text.length > MAX_RECEIPT_BYTES) return malformed("is larger than 1 MiB");
  const envelope = envelopeSchema.safeParse(parseJson(text)).data;
  if (!envelope) return malformed("is no DSSE envelope of an in-toto Statement");

  const payload = decode(envelope.payload);
  const statement = parseJson(payload.toString());
  const { signer = "", version = 0 } = headSchema.safeParse(statement).data?.predicate ?? {};
  const key = trusted.get(signer) ?? parseKey(signer);
  const bytes = signedBytes(payload);
  if (!key || !envelope.signatures.some(({ sig }) => verify(null, bytes, key, decode(sig))))
    return { refusal: "bad_signature", problem: "does not match its signature, so it was edited or damaged" };
  if (!trusted.has(signer))
    return { refusal: "unknown_key", problem: `is signed by an unknown key, ${keyLine(key)}`, signer: keyLine(key) };

  if (version > RECEIPT_VERSION)
    return malformed(`has version ${version}, and this csa reads up to version ${RECEIPT_VERSION}: upgrade csa-runner`);
  const valid = validate(statementSchema, statement);
  return valid.ok ? { receipt: valid.value.predicate } : malformed(`is malformed (${valid.problem})`);
}

/** The receipt in an envelope that is intact, whoever signed it. It vouches for nothing. */
export function readEnvelope(text: string): Receipt | undefined {
  const stranger = openEnvelope(text, keyring([]));
  const opened = "signer" in stranger ? openEnvelope(text, keyring([stranger.signer ?? ""])) : stranger;
  return "receipt" in opened ? opened.receipt : undefined;
}

/** DSSE's pre-authentication encoding. */
function signedBytes(payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}

/** DSSE allows both alphabets. Node skips whatever else it meets, which would let an edited text verify. */
function decode(text: string): Buffer {
  const bytes = Buffer.from(text, "base64");
  const standard = bytes.toString("base64");
  const exact = text === standard || text === standard.replaceAll("+", "-").replaceAll("/", "_");
  return exact ? bytes : Buffer.alloc(0);
}
