// The one way in which a session of any kind starts: join it if it is running, or else record it and see it through.

import type { Admitted } from "../contracts/request.ts";
import type { Kind, Task } from "../contracts/task.ts";
import type { Decided } from "../session/events.ts";
import { keepAs, keptSession } from "../session/kept.ts";
import { newId, recordDispatch } from "../session/open.ts";
import { SESSION_LOCK, wishFile } from "../session/paths.ts";
import { readSession } from "../session/record.ts";
import type { Session } from "../session/session.ts";
import { claim, type Turn, takeTurn } from "../session/turn.ts";
import { write } from "../system/files.ts";
import { keepHeadroom } from "../system/headroom.ts";
import { lock } from "../system/lock.ts";
import { findSandbox } from "../system/sandbox/find.ts";
import type { View } from "../workspace/caller.ts";
import { envFiles } from "../workspace/env-files.ts";
import { withView } from "../workspace/move.ts";
import { requireIdentity } from "../workspace/repository.ts";
import { joinOrLead } from "./join.ts";
import type { Order } from "./order.ts";
import { bindRole } from "./org/bind.ts";
import type { Beginning } from "./start.ts";
import { shutdown, supervise } from "./supervise.ts";

export type Terms = Omit<Task, "start">;

export interface Admission {
  kind: Kind;
  /** The session to take up again. */
  session?: string;
  /** The id that a new one is to have. */
  newId?: string;
  /** In place of `session`: what the session is about. The one that was last admitted with this key is taken up again. */
  key?: unknown;
  /** The packet, question or file, as the record keeps it. */
  text: string;
  /** By default the start of the text. */
  title?: string;
  terms: Terms;
  /** What else has to be equal for a running session to be joined, such as the files. */
  sameness: unknown[];
  begin(id: string, earlier: Session | undefined): Promise<Beginning>;
  body: (turn: Turn, earlier: Session | undefined) => Promise<Decided>;
}

/** The caller's files as they are. While git reads them, the sandbox is tried and what it has to hide is found. */
export async function look({ caller, config, repository }: Order): Promise<View> {
  keepHeadroom();
  const confining = findSandbox(config.sandbox.enabled).then(() => envFiles(repository));
  const [view] = await Promise.all([withView(caller, (seen) => seen), confining]);
  await requireIdentity(repository);
  return view;
}

/** The terms of a session that has no packet of its own. */
export function bareTerms({ config, asker }: Order): Terms {
  return {
    scope: { allow: [], forbid: [], prose: [] },
    inheritedScopes: asker ? [asker.task.scope, ...asker.task.inheritedScopes] : [],
    doneWhen: [],
    readOnly: asker?.task.readOnly ?? false,
    review: false,
    land: false,
    tools: [],
    config,
  };
}

/** Returns once the session's record exists. The session goes on in this process. */
export async function admit(order: Order, admission: Admission): Promise<Admitted> {
  const { repository, caller, host, asker, notes } = order;
  const { kind, key, text } = admission;
  const terms = bindRole(order, kind, admission.terms);
  const sandbox = await findSandbox(terms.config.sandbox.enabled);
  const known = admission.session ?? (key === undefined ? undefined : keptSession(key)?.id);
  const id = known ?? admission.newId ?? newId();
  const { gate, setup, copy, check_network } = terms.config.run;
  const standards = [gate, setup, copy, check_network, terms.config.review];
  const asked = [
    kind,
    admission.session,
    key,
    text,
    terms.readOnly,
    terms.review,
    terms.tools,
    terms.role,
    sandbox.name,
  ];
  const same = await joinOrLead([...asked, standards, caller.root, admission.sameness], id);
  if (typeof same === "string") {
    if (terms.land) write(wishFile(same, "land"), "");
    return { session: same, joined: true, notes };
  }

  const locks = [same];
  try {
    locks.push(await (known ? claim(id) : lock([SESSION_LOCK + id])));
    const earlier = known ? readSession(id) : undefined;
    const { start: own, carried } = await admission.begin(id, earlier);
    // What works for another machine's task is trusted no further than that task.
    const start = host?.turn.site.start.foreign ? { ...own, foreign: true } : own;
    const { root, folder } = repository;
    const record = recordDispatch(
      { id, parent: host?.turn.site.session ?? null, depth: (asker?.depth ?? 0) + 1, root, folder },
      { kind, task: { ...terms, start }, carried, confinement: sandbox.name },
      admission,
    );
    if (key !== undefined) keepAs(key, id);
    for (const note of notes) record.append({ type: "noted", note });

    const body = (turn: Turn): Promise<Decided> => admission.body(turn, earlier).finally(same);
    const setting = {
      repository,
      sandbox,
      signal: host?.signal ?? shutdown.signal,
      budget: host?.turn.budget ?? order.budget,
    };
    const finished = takeTurn(record, setting, host ? (turn) => host.attend(turn, body) : body);
    const supervised = supervise(finished, locks);
    host?.track(id, supervised);
    return { session: id, joined: false, notes };
  } catch (error) {
    for (const release of locks) release();
    throw error;
  }
}
