import fs from "node:fs";
import { customAlphabet } from "nanoid";
import type { Criterion } from "../contracts/packet/types.ts";
import { write } from "../system/files.ts";
import { ownIdentity } from "../system/identity.ts";
import { mapStrings } from "../system/json.ts";
import { conceal, redact } from "../system/secrets.ts";
import { head, oneLine } from "../system/text.ts";
import { type EventOf, RECORD_VERSION } from "./events.ts";
import { resultFile, sessionPath } from "./paths.ts";
import { findRecorder, Recorder } from "./record.ts";

/** No vowels, so that an id never spells a word. */
export const newId = customAlphabet("23456789bcdfghjkmnpqrstvwxz", 10);

/** Records a packet, which opens the session, or a follow-up to it. */
export function recordDispatch(
  opening: Pick<EventOf<"opened">, "id" | "parent" | "depth" | "root" | "folder">,
  dispatch: Pick<EventOf<"dispatched">, "kind" | "task" | "carried" | "confinement">,
  { text, title = titleOf(text) }: { text: string; title?: string },
): Recorder {
  const { id } = opening;
  const record = findRecorder(id);
  const file = `packet-${(record?.session.messages.length ?? 0) + 1}.md`;
  write(sessionPath(id, file), conceal(text));
  const { doneWhen, later, config } = dispatch.task;
  const task = {
    ...dispatch.task,
    doneWhen: doneWhen.map(withoutSecrets),
    later: later?.map(withoutSecrets),
    concealedGate: config.run.gate.map(conceal),
  };
  const dispatched = { type: "dispatched", supervisor: ownIdentity(), file, ...dispatch, task } as const;
  if (!record) return Recorder.create({ type: "opened", version: RECORD_VERSION, ...opening, title }, dispatched);
  // The earlier result must not be taken for this one's.
  record.append(dispatched, () => fs.rmSync(resultFile(id), { force: true }));
  return record;
}

/** `kind` and the like are the runner's own words, whatever value a secret has. */
function withoutSecrets(criterion: Criterion): Criterion {
  const written = Object.entries(criterion).filter(([key]) => ["text", "command", "path", "content"].includes(key));
  return { ...criterion, ...mapStrings(Object.fromEntries(written), conceal) };
}

function titleOf(text: string): string {
  const start = text.slice(0, 4000);
  return head(oneLine(redact(/^[^\w\n]*objective\W*(.+)/im.exec(start)?.[1] ?? /\w.*/.exec(start)?.[0] ?? start)), 80);
}
