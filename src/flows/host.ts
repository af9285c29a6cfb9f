// A session that has others run under it, in its own supervisor: an agent's children, or a batch's tasks.
import type { Admitted, DispatchRequest, Preview } from "../contracts/request.ts";
import type { Task } from "../contracts/task.ts";
import { usageAdded } from "../contracts/usage.ts";
import type { Decided } from "../session/events.ts";
import { sessionPath } from "../session/paths.ts";
import { readSession } from "../session/record.ts";
import type { Session } from "../session/session.ts";
import type { Turn } from "../session/turn.ts";
import { isAlive } from "../system/identity.ts";
import { until } from "../system/until.ts";
import type { Caller } from "../workspace/caller.ts";
import { allCriteria, reviewAsked } from "./criteria.ts";
import { recover } from "./recover.ts";

export type Dispatch = (request: DispatchRequest, host?: Host) => Promise<Admitted | Preview>;

/** The agent on whose behalf sessions run. They are one layer below it, and bound by its task. */
export interface Asker {
  id: string;
  depth: number;
  task: Task;
  /** Its workspace. */
  caller: Caller;
}

export class Host {
  readonly turn: Turn;
  /** Absent where the manager asked. */
  readonly asker: Asker | undefined;
  /** Whose files its sessions start from, if not the user's as they are. */
  readonly caller: Caller | undefined;
  /** Aborted on dismissal, since there is then nobody to work for. */
  readonly signal: AbortSignal;
  protected readonly dispatch: Dispatch;
  readonly #over = new AbortController();
  readonly #running = new Map<string, Promise<void>>();

  constructor(turn: Turn, { dispatch, asker, caller }: { dispatch: Dispatch; asker?: Asker; caller?: Caller }) {
    this.turn = turn;
    this.asker = asker;
    this.caller = caller ?? asker?.caller;
    this.dispatch = dispatch;
    this.signal = AbortSignal.any([turn.site.signal, this.#over.signal]);
  }

  /** Has a session run under this one, as the command of that name would, and returns it when it is done. */
  async ask(request: DispatchRequest): Promise<Session> {
    const answer = await this.dispatch(request, this);
    if (!("session" in answer)) throw new Error("A dry run starts no session.");
    return this.finished(answer.session);
  }

  /** A session that was joined may belong to another supervisor, which may die. */
  async finished(id: string): Promise<Session> {
    await this.#running.get(id);
    const look = async (): Promise<Session | undefined> => {
      const session = readSession(id);
      if (session.state === "done") return session;
      if (!isAlive(session.supervisor)) await recover(id);
      return undefined;
    };
    return (await look()) ?? until(sessionPath(id), look, this.signal);
  }

  /** Runs a child's turn, and takes over what it spent and what it leaves to be judged. */
  async attend(child: Turn, body: (turn: Turn) => Promise<Decided>): Promise<Decided> {
    const { record } = this.turn;
    const before = child.record.session.usage;
    record.append({ type: "delegated", child: child.site.session });
    try {
      const ruling = await body(child);
      const { session } = child.record;
      if (session.depth > 1 && (ruling.decision === "approve" || session.landed)) this.#adopt(session);
      return ruling;
    } finally {
      const usage = usageAdded(before, child.record.session.usage);
      if (usage) record.append({ type: "spent", usage });
    }
  }

  track(id: string, finished: Promise<void>): void {
    this.#running.set(id, finished);
  }

  /** Stops the children that still run, and waits until their work is saved. */
  async dismiss(): Promise<void> {
    this.#over.abort({ code: "cancelled", message: "Its parent ended first. Its work so far is kept." });
    await Promise.allSettled(this.#running.values());
  }

  #adopt(child: Session): void {
    const reported = child.accepted?.report.result.summary.slice(0, 300);
    const about = reported ? ` (of the sub-task "${child.title}", whose author reported "${reported}")` : "";
    const criteria = allCriteria(child).map((text) => text + about);
    this.turn.record.append({ type: "adopted", child: child.id, criteria, review: reviewAsked(child) });
  }
}
