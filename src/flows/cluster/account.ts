// A session as a parcel, so that another machine can go on with it, check it or land it as one of its own.
import type { KeyObject } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { pack, passOverUntrusted, Untrusted, unpack } from "../../cluster/parcel.ts";
import { isCommitId, type Remote } from "../../cluster/remote.ts";
import { callersId, innerPath, ROOT, workersId } from "../../cluster/spec.ts";
import type { Config } from "../../contracts/config.ts";
import type { Start, Task } from "../../contracts/task.ts";
import { officeOf } from "../../org/office.ts";
import type { Keyring } from "../../receipt/key.ts";
import { type Carried, carriedOf, type Posted } from "../../session/carried.ts";
import { recordDispatch } from "../../session/open.ts";
import { authorDir, receiptFile, sessionPath } from "../../session/paths.ts";
import { findSession, Recorder } from "../../session/record.ts";
import { writeResult } from "../../session/result.ts";
import type { Session } from "../../session/session.ts";
import { isWithin, lstat, readText, realPath, remove, write } from "../../system/files.ts";
import { mapStrings } from "../../system/json.ts";
import { conceal, reveal } from "../../system/secrets.ts";
import { oneLine, replacePath, some } from "../../system/text.ts";
import type { Repository } from "../../workspace/repository.ts";

const MAX_ARTIFACT_BYTES = 20 * 1024 * 1024;

/** One machine's end of a batch. */
export interface Post {
  batch: string;
  repository: Repository;
  remote: Remote;
  config: Config;
  /** The batch's. */
  start: Start;
  key: KeyObject;
  trusted: Keyring;
  /** On a worker, the spec of the run that it serves. */
  run?: string;
}

export interface Account {
  serial: number;
  run?: string;
  title: string;
  carried: Carried;
  terms: Pick<Task, "scope" | "inheritedScopes" | "doneWhen" | "readOnly" | "review" | "role" | "batch">;
  start: Pick<Start, "base" | "baseTree" | "conflicts">;
  /** The one that its work was held to, which may not be today's. */
  gate: string[];
  /** The packet and each follow-up. */
  texts: string[];
  receipt?: string;
  /** In base64, by their paths below artifacts/. */
  artifacts: Record<string, string>;
}

/** For the holder of the session's lock. `where` is told to whoever gets it. */
export async function packAccount(post: Post, session: Session, where?: string): Promise<Posted> {
  const { id, title, task, work, setAside } = session;
  const { scope, inheritedScopes, doneWhen, readOnly, review, role, batch, start } = task;
  const { artifacts, tooLarge } = readArtifacts(session);
  const notes = [
    ...session.notes,
    ...(where ? [`It ran on ${where}, which has its logs.`] : []),
    ...(tooLarge.length > 0 ? [`These artifacts were too large to send: ${some(tooLarge.map(oneLine), 3)}.`] : []),
  ];
  const told = {
    title,
    carried: carriedOf({ ...session, notes }),
    terms: { scope, inheritedScopes, doneWhen, readOnly, review, role: role && { ...role, office: "" }, batch },
    start: { base: start.base, baseTree: start.baseTree, conflicts: start.conflicts },
    gate: task.config.run.gate,
    texts: session.messages.map(({ file }) => readText(sessionPath(id, file)) ?? ""),
  };
  const serial = (session.posted?.serial ?? 0) + 1;
  const content: Account = {
    ...mapStrings(told, (text) => replacePath(conceal(text), post.repository.root, ROOT)),
    serial,
    run: post.run,
    artifacts,
    receipt: readText(receiptFile(id)),
  };
  const code = [start.base, ...(work ? [work.commit] : []), ...setAside];
  return {
    parcel: await pack(post.remote, { label: `account/${callersId(id)}`, content, code, key: post.key }),
    serial,
    partial: tooLarge.length > 0,
  };
}

export async function openAccount({ remote, trusted }: Post, id: string, parcel: string): Promise<Account> {
  const account = await unpack<Account>(remote, parcel, `account/${callersId(id)}`, trusted);
  const { start, carried, artifacts } = account;
  // These reach git's command line, and the file system.
  const { work, evidence, setAside } = carried;
  const ids = [
    start.base,
    start.baseTree,
    ...setAside,
    ...[work, evidence?.work].flatMap((it) => (it ? [it.commit, it.tree] : [])),
  ];
  const named = z.array(innerPath).safeParse(Object.keys(artifacts)).success;
  if (!ids.every(isCommitId) || !named) throw new Untrusted("The result is malformed.");
  return account;
}

/** The newest account of the session that a trusted key has signed, also one that Temporal never heard of. */
export async function newestAccount(
  post: Post,
  id: string,
  sent: (label: string) => string[],
): Promise<[string, Account] | undefined> {
  let newest: [string, Account] | undefined;
  for (const parcel of sent(`account/${callersId(id)}`)) {
    const account = await openAccount(post, id, parcel).catch(passOverUntrusted);
    if (account && account.serial > (newest?.[1].serial ?? 0)) newest = [parcel, account];
  }
  return newest;
}

/** Makes the account this machine's session of that id, for the holder of its lock. */
export function importAccount(post: Post, id: string, parcel: string, given: Account): Session {
  const known = findSession(id);
  if (known?.posted?.parcel === parcel) return known;
  const { root, folder } = post.repository;
  const { serial, receipt, artifacts, ...told } = given;
  const { title, carried, terms, start, gate, texts } = mapStrings(told, (text) => replacePath(text, ROOT, root));
  const { scope, inheritedScopes, doneWhen, readOnly, review, role, batch } = terms;
  const task: Task = {
    scope,
    inheritedScopes,
    doneWhen,
    readOnly,
    review,
    batch: batch && { ...batch, after: batch.after.map(post.start.foreign ? workersId : callersId) },
    role: role && { ...role, office: officeOf(post.repository) },
    land: false,
    tools: [],
    config: { ...post.config, run: { ...post.config.run, gate: gate.map(reveal) } },
    start: { ...post.start, base: start.base, baseTree: start.baseTree, conflicts: start.conflicts },
  };
  const opening = { id, parent: post.start.foreign ? null : post.batch, depth: 1, root, folder };
  const dispatch = { kind: "run", task, confinement: carried.confinement } as const;
  const record = known ? new Recorder(id) : recordDispatch(opening, dispatch, { text: "", title });

  const messages = carried.messages.map((message, index) => ({ ...message, file: `packet-${index + 1}.md` }));
  for (const [index, { file }] of messages.entries()) write(sessionPath(id, file), texts[index] ?? "");
  if (receipt) write(receiptFile(id), receipt);
  remove(authorDir(id));
  const files = Object.entries(artifacts).map(([name, content]) => {
    write(authorDir(id, "artifacts", name), Buffer.from(content, "base64"));
    return authorDir(id, "artifacts", name);
  });
  const evidence = carried.evidence && {
    ...carried.evidence,
    checks: carried.evidence.checks.map((check) => ({ ...check, log: undefined })),
  };
  record.append(
    {
      type: "imported",
      posted: { parcel, serial },
      carried: carriedOf({ ...carried, messages, evidence }),
      task,
      artifacts: files,
    },
    writeResult,
  );
  return record.session;
}

function readArtifacts({ id, artifacts: files }: Session): { artifacts: Account["artifacts"]; tooLarge: string[] } {
  const folder = path.join(realPath(sessionPath(id)), "author/artifacts");
  const [artifacts, tooLarge]: [Account["artifacts"], string[]] = [{}, []];
  let room = MAX_ARTIFACT_BYTES;
  // A link could lead to any file of this machine.
  for (const file of files.map(realPath).filter((real) => isWithin(folder, real) && lstat(real)?.isFile())) {
    const [name, size] = [path.relative(folder, file), lstat(file)?.size ?? 0];
    if (size > room) tooLarge.push(name);
    else {
      artifacts[name] = fs.readFileSync(file, "base64");
      room -= size;
    }
  }
  return { artifacts, tooLarge };
}
