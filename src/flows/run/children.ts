// Layer 2. The supervisor knows which agent asked, so depth and scope depend on nothing that the agent says.
import { type Admitted, type Preview, type Reply, type RunRequest, requestSchema } from "../../contracts/request.ts";
import type { Task } from "../../contracts/task.ts";
import { usageSince } from "../../contracts/usage.ts";
import { validate } from "../../contracts/validate.ts";
import type { Budget } from "../../session/budget.ts";
import type { Decided } from "../../session/events.ts";
import type { Session } from "../../session/session.ts";
import type { AgentSlot } from "../../session/slot.ts";
import type { Turn } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import { isWithin, realPath } from "../../system/files.ts";
import { type Caller, parentCaller } from "../../workspace/caller.ts";
import type { Workspace } from "../../workspace/pool.ts";
import type { Site } from "../../workspace/site.ts";
import { allCriteria, reviewAsked } from "../criteria.ts";
import { kill } from "../kill.ts";
import { reply } from "../reply.ts";

export type Dispatch = (request: RunRequest, parent: Parent) => Promise<Admitted | Preview>;

const MAX_CHILDREN = 100;

/** An author during one attempt, as its children see it. */
export class Parent {
  readonly id: string;
  readonly depth: number;
  readonly task: Task;
  readonly site: Site;
  readonly budget: Budget;
  readonly caller: Caller;
  /** Aborted when the attempt is over, since there is then nobody to work for. */
  readonly signal: AbortSignal;
  readonly #turn: Turn;
  readonly #slot: AgentSlot;
  readonly #over = new AbortController();
  readonly #children: Promise<unknown>[] = [];
  #working = 0;

  constructor(turn: Turn, workspace: Workspace, slot: AgentSlot) {
    ({ id: this.id, depth: this.depth, task: this.task } = turn.record.session);
    this.site = turn.site;
    this.budget = turn.budget;
    this.caller = parentCaller(turn.site, workspace);
    this.signal = AbortSignal.any([turn.site.signal, this.#over.signal]);
    this.#turn = turn;
    this.#slot = slot;
  }

  answer(data: unknown, dispatch: Dispatch): Promise<Reply> {
    return reply(() => {
      const parsed = validate(requestSchema, data);
      if (!parsed.ok)
        throw new UserError(`The request cannot be read: ${parsed.problem}.`, "Use the `csa` on your PATH.");
      const request = parsed.value;
      const { children } = this.#turn.record.session;
      if (request.kind === "kill" && children.includes(request.session)) return kill(request.session);
      if (request.kind !== "run")
        throw new UserError(
          `An agent cannot ${request.kind} that: it is for the manager.`,
          "Write your report, and the runner takes it from there.",
        );
      this.#requireRoom(request, children);
      return dispatch(request, this);
    });
  }

  /** Runs a child's turn. The parent holds no slot meanwhile, and has one again before it hears the result. */
  async waitFor(child: Turn, body: (turn: Turn) => Promise<Decided>): Promise<Decided> {
    const { record } = this.#turn;
    const before = child.record.session.usage;
    record.append({ type: "delegated", child: child.site.session });
    this.#working++;
    this.#slot.give();
    try {
      const ruling = await body(child);
      if (ruling.decision === "approve") this.#adopt(child.record.session);
      return ruling;
    } finally {
      const { usage } = child.record.session;
      record.append({ type: "spent", usage: usageSince(before, usage, Object.keys(usage) as (keyof typeof usage)[]) });
      if (--this.#working === 0) await this.#slot.take(this.signal).catch(() => {});
      if (this.#working > 0) this.#slot.give();
    }
  }

  track(child: Promise<void>): void {
    this.#children.push(child);
  }

  /** Stops the children that still run, and waits until their work is saved. */
  async dismiss(): Promise<void> {
    this.#over.abort({ code: "cancelled", message: "Its parent's attempt ended first. Its work so far is kept." });
    await Promise.allSettled(this.#children);
  }

  #requireRoom(request: RunRequest, children: string[]): void {
    const { max_depth } = this.task.config.run;
    const yourself = "Do this part yourself.";
    if (this.depth >= max_depth)
      throw new UserError(`You are at depth ${this.depth}, and max_depth is ${max_depth}.`, yourself);
    if (children.length >= MAX_CHILDREN && !request.session)
      throw new UserError(`A session may have ${MAX_CHILDREN} children.`, yourself);
    if (!isWithin(this.caller.root, realPath(request.cwd))) {
      throw new UserError(
        `${request.cwd} is outside your workspace, and a request cannot name another repository.`,
        `Run csa in ${this.caller.root}.`,
      );
    }
  }

  #adopt(child: Session): void {
    const about = `of the sub-task "${child.title}", whose author reported "${child.accepted?.report.result.summary.slice(0, 300)}"`;
    const criteria = allCriteria(child).map((text) => `${text} (${about})`);
    this.#turn.record.append({ type: "adopted", child: child.id, criteria, review: reviewAsked(child) });
  }
}
