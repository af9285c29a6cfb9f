// Layer 2. The supervisor knows which agent asked, so depth and scope depend on nothing that the agent says.

import { type DispatchRequest, type Reply, requestSchema } from "../../contracts/request.ts";
import { validate } from "../../contracts/validate.ts";
import { depthLimit, isLeaf } from "../../org/authority.ts";
import { noteDelivery } from "../../session/authorship.ts";
import type { Decided } from "../../session/events.ts";
import type { AgentSlot } from "../../session/slot.ts";
import type { Turn } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import { isWithin, realPath } from "../../system/files.ts";
import { type Caller, parentCaller } from "../../workspace/caller.ts";
import { restoreIgnored } from "../../workspace/ignored-work.ts";
import type { Workspace } from "../../workspace/pool.ts";
import { type Dispatch, Host } from "../host.ts";
import { kill } from "../kill.ts";
import { answerOrg } from "../org/answer.ts";
import { reply } from "../reply.ts";

const MAX_CHILDREN = 100;

const AGENTS_MAY = ["run", "plan", "implement", "batch", "review", "debate"];

/** An author during one attempt, as its children see it. */
export class Parent extends Host {
  readonly #workspace: Workspace;
  readonly #slot: AgentSlot;
  #working = 0;
  #waiting = false;

  constructor(
    turn: Turn,
    { workspace, slot, dispatch }: { workspace: Workspace; slot: AgentSlot; dispatch: Dispatch },
  ) {
    const { id, depth, task } = turn.record.session;
    const caller: Caller = { ...parentCaller(turn.site, workspace), expect: (move) => noteDelivery(turn, move) };
    super(turn, { dispatch, asker: { id, depth, task, caller } });
    this.#workspace = workspace;
    this.#slot = slot;
  }

  answer(data: unknown): Promise<Reply> {
    return reply(() => {
      const parsed = validate(requestSchema, data);
      if (!parsed.ok)
        throw new UserError(`The request cannot be read: ${parsed.problem}.`, "Use the `csa` on your PATH.");
      const request = parsed.value;
      const { children } = this.turn.record.session;
      if (request.kind === "kill" && children.includes(request.session)) return kill(request.session);
      if (request.kind === "org") return answerOrg(request, { site: this.turn.site, asker: this.asker });
      if (request.kind === "idle") return this.#idle(request.idle);
      if (!("cwd" in request && AGENTS_MAY.includes(request.kind)))
        throw new UserError(
          `An agent cannot ${request.kind} that: it is for the manager.`,
          "Write your report, and the runner takes it from there.",
        );
      this.#requireRoom(request);
      return this.dispatch(request, this);
    });
  }

  /** The parent holds no slot while a child runs, and has one again before it hears the result. */
  override async attend(child: Turn, body: (turn: Turn) => Promise<Decided>): Promise<Decided> {
    this.#working++;
    this.#slot.give();
    try {
      const ruling = await super.attend(child, body);
      const { ignored } = child.record.session;
      // The parent answers for it, as for the child's change.
      if (ignored && ruling.decision === "approve") await restoreIgnored(this.#workspace, ignored);
      return ruling;
    } finally {
      this.#working--;
      await this.#retakeSlot();
    }
  }

  /** Nor does it hold one while it waits for a signal. */
  async #idle(idle: boolean): Promise<null> {
    this.#waiting = idle;
    if (idle) this.#slot.give();
    else await this.#retakeSlot();
    return null;
  }

  async #retakeSlot(): Promise<void> {
    const needless = (): boolean => this.#working > 0 || this.#waiting;
    if (!needless()) await this.#slot.take(this.signal).catch(() => {});
    if (needless()) this.#slot.give();
  }

  #requireRoom(request: DispatchRequest): void {
    const { depth, task, children } = this.turn.record.session;
    const followsUp = request.kind === "run" && request.session !== undefined;
    const limit = depthLimit(task.config, request.role);
    const yourself = "Do this part yourself.";
    // A leaf is told that it is one, when its order is read.
    if (depth >= limit && !followsUp && !isLeaf(task))
      throw new UserError(`You are at depth ${depth}, and max_depth is ${limit}.`, yourself);
    if (children.length >= MAX_CHILDREN && !followsUp)
      throw new UserError(`A session may have ${MAX_CHILDREN} children.`, yourself);
    if (!isWithin(this.#workspace.root, realPath(request.cwd))) {
      throw new UserError(
        `${request.cwd} is outside your workspace, and a request cannot name another repository.`,
        `Run csa in ${this.#workspace.root}.`,
      );
    }
  }
}
