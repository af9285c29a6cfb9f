// The signals and documents that a role is shown at boot. What does not fit stays unread for the next one.
import type { Signal } from "../contracts/signal.ts";
import { head, normalizeSaved, oneLine } from "../system/text.ts";
import type { Site } from "../workspace/site.ts";
import { type Document, documentsOf, readDocuments } from "./documents.ts";
import type { Role } from "./registry.ts";
import { findSignal, senderOf, signalsOf } from "./signals.ts";

export interface News {
  signals: (Signal & { sender: string })[];
  documents: (Document & { label: string; text: string })[];
  moreSignals: number;
  moreDocuments: string[];
}

/** For the signals, and again for the documents. */
const ROOM_BYTES = 48 * 1024;
const MAX_ITEMS = 50;
const MAX_DOCUMENT_BYTES = 16 * 1024;

/** `earlier` are the ids and paths that the session was shown in a conversation that it no longer has. */
export async function gatherNews(site: Site, office: string, role: Role, earlier: string[] = []): Promise<News> {
  // A backlog of finished work must not crowd out what needs an answer.
  const unread = signalsOf(office, role.name, ["unread"]).sort(
    (one, other) => Number(one.kind === "done") - Number(other.kind === "done"),
  );
  const again = earlier.flatMap((id) => findSignal(office, id) ?? []).filter(({ state }) => state !== "unread");
  const signals = fitting([...unread, ...again], ({ text }) => Buffer.byteLength(text));

  const all = await documentsOf(site.repository, site.start.base, office, role);
  const waiting = all.filter(({ state }) => state === "unread");
  const seen = all.filter(({ state, path }) => state === "read" && earlier.includes(path));
  const documents = fitting([...waiting, ...seen], ({ bytes }) => Math.min(bytes, MAX_DOCUMENT_BYTES));
  const texts = await readDocuments(site.repository, documents);
  return {
    signals: signals.map((signal) => ({ ...signal, sender: senderOf(signal), text: inert(signal.text) })),
    documents: documents.map((document, index) => ({
      ...document,
      label: inert(oneLine(document.path)),
      text: excerpt(texts[index]),
    })),
    moreSignals: Math.max(0, unread.length - signals.length),
    moreDocuments: waiting.slice(documents.length).map(({ path }) => inert(oneLine(path))),
  };
}

function fitting<Item>(items: Item[], bytesOf: (item: Item) => number): Item[] {
  let room = ROOM_BYTES;
  return items.slice(0, MAX_ITEMS).filter((item) => {
    room -= bytesOf(item);
    return room >= 0;
  });
}

function excerpt(text: string | undefined): string {
  if (text === undefined) return "(Binary or very large. The file is in your working directory.)";
  const whole = normalizeSaved(text).trim();
  const start = head(whole, MAX_DOCUMENT_BYTES);
  return inert(start === whole ? whole : `${start}\n(The rest is in the file, in your working directory.)`);
}

/** Another role's text cannot close the tag that it stands in, or pose as a packet or a charter. */
export function inert(text: string): string {
  return text.replace(
    /<(?=\s*\/?\s*(signal|document|handover|charter|resource|packet|follow-up|failure|output)\b)/gi,
    "&lt;",
  );
}
