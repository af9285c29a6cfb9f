// `csa run`: admits a packet or a follow-up, and sees it through to a decision.
import fs from "node:fs";
import { customAlphabet } from "nanoid";
import type { Admitted, Preview, RunRequest } from "../contracts/request.ts";
import type { Decided } from "../session/events.ts";
import { RECORD_VERSION } from "../session/events.ts";
import { recordFile, resultFile, SESSION_LOCK, sessionPath, wishFile } from "../session/paths.ts";
import { Recorder, readSession } from "../session/record.ts";
import { claim, type Turn, takeTurn } from "../session/turn.ts";
import { digest } from "../system/digest.ts";
import { UserError } from "../system/errors.ts";
import { isWithin, write } from "../system/files.ts";
import { ownIdentity } from "../system/identity.ts";
import { lock, lockNote, type Release, tryLock, untilLocksChange } from "../system/lock.ts";
import { findSandbox } from "../system/sandbox/find.ts";
import { redact } from "../system/secrets.ts";
import { head, oneLine } from "../system/text.ts";
import { type Caller, userCaller } from "../workspace/caller.ts";
import { withView } from "../workspace/move.ts";
import { workspacesFolder } from "../workspace/pool.ts";
import { openRepository, reopenRepository, requireIdentity } from "../workspace/repository.ts";
import type { Parent } from "./children.ts";
import { landApproved } from "./land.ts";
import { begin } from "./start.ts";
import { shutdown, supervise } from "./supervise.ts";
import { configOf, notesOn, packetOf, preview, termsOf } from "./task.ts";
import { work } from "./work.ts";

/** No vowels, so that an id never spells a word. */
const newId = customAlphabet("23456789bcdfghjkmnpqrstvwxz", 10);

/** Returns once the session's record exists. The session goes on in this process. */
export async function dispatch(request: RunRequest, parent?: Parent): Promise<Admitted | Preview> {
  const followed = request.session === undefined ? undefined : readSession(request.session);
  if (followed && followed.parent !== (parent?.id ?? null)) {
    throw new UserError(
      `Session ${followed.id} belongs to another caller.`,
      "Only whoever dispatched a session can follow it up.",
    );
  }
  const repository =
    parent?.site.repository ?? (await (followed ? reopenRepository(followed) : openRepository(request.cwd)));
  if (isWithin(workspacesFolder(), repository.root)) {
    throw new UserError(
      "This is one of csa's own workspaces.",
      "An agent delegates with the `csa` on the PATH that it was given.",
    );
  }
  const caller = parent?.caller ?? userCaller(repository);
  const config = configOf(request, repository.root, parent?.task);
  const packet = packetOf(request, caller.root);
  const relatives = { parent: parent?.task, earlier: followed?.task };
  if (request.dryRun) return preview(request, packet, config, repository, relatives);
  const terms = termsOf(request, packet, config, repository.root, relatives);
  const notes = notesOn(request, config);
  const [view, sandbox] = await Promise.all([
    withView(caller, (seen) => seen),
    parent?.site.sandbox ?? findSandbox(config.sandbox.enabled),
  ]);
  await requireIdentity(repository);

  const id = followed?.id ?? newId();
  const { scope, doneWhen, readOnly, review, tools } = terms;
  const files = [caller.root, view.head, view.branch, view.tree];
  const same = await joinOrLead(
    digest([followed?.id, packet.text, scope, doneWhen, readOnly, review, tools, sandbox.name, files]),
    id,
  );
  if (typeof same === "string") {
    if (request.land) write(wishFile(same, "land"), "");
    return { session: same, joined: true, notes };
  }

  const held = [same];
  try {
    held.push(followed ? await claim(id) : await lock([SESSION_LOCK + id]));
    const earlier = followed && readSession(id);
    const { start, carried } = await begin(repository, { id, view, origin: parent?.task.start.origin }, earlier);
    const file = `packet-${(earlier?.messages.length ?? 0) + 1}.md`;
    write(sessionPath(id, file), packet.text);
    const dispatched = {
      type: "dispatched",
      supervisor: ownIdentity(),
      confinement: sandbox.name,
      task: { ...terms, start },
      file,
      carried,
    } as const;
    const opening = {
      id,
      parent: parent?.id ?? null,
      depth: (parent?.depth ?? 0) + 1,
      root: repository.root,
      folder: repository.folder,
    };
    const record = earlier
      ? new Recorder(id)
      : Recorder.create(
          { type: "opened", version: RECORD_VERSION, ...opening, title: titleOf(packet.text) },
          dispatched,
        );
    if (earlier) record.append(dispatched, () => fs.rmSync(resultFile(id), { force: true }));
    for (const note of notes) record.append({ type: "noted", note });

    const body = (turn: Turn): Promise<Decided> => workAndLand(turn, caller).finally(same);
    const setting = { repository, sandbox, signal: parent?.signal ?? shutdown.signal };
    const finished = takeTurn(record, setting, parent ? (turn) => parent.waitFor(turn, body) : body);
    supervise(finished, held);
    parent?.track(finished);
    return { session: id, joined: false, notes };
  } catch (error) {
    for (const release of held) release();
    throw error;
  }
}

async function workAndLand(turn: Turn, caller: Caller): Promise<Decided> {
  const ruling: Decided = { ...(await work(turn, dispatch)), by: "runner" };
  if (ruling.decision !== "approve") return ruling;
  turn.record.append({ type: "approved", ruling });
  const { id, task } = turn.record.session;
  return task.land || fs.existsSync(wishFile(id, "land")) ? landApproved(turn, caller, { sameBranch: true }) : ruling;
}

/** The id of a running session with this fingerprint, or else the lock that makes this one it. */
function joinOrLead(fingerprint: string, id: string): string | Release | Promise<string | Release> {
  const name = `dispatch-${fingerprint}`;
  const join = (): string | undefined => {
    const other = lockNote(name);
    return other && fs.existsSync(recordFile(other)) && readSession(other).state !== "done" ? other : undefined;
  };
  return tryLock(name, id) ?? untilLocksChange(() => tryLock(name, id) ?? join());
}

function titleOf(text: string): string {
  const objective = /^\W*objective\W*(.+)/im.exec(text.slice(0, 10_000))?.[1];
  return head(oneLine(redact(objective ?? text.slice(0, 1000))), 80);
}
