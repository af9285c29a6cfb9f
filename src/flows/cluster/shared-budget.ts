import type { WorkflowHandle } from "@temporalio/client";
import type { Now } from "../../cluster/protocol.ts";
import { Budget } from "../../session/budget.ts";

/** Each report adds to the workflow's history, so one is made only for this share of the budget. */
const WORTH_TELLING = 1 / 1000;

/** The batch's budget as one task sees it. When the task spends, the workflow hears of it and tells what all have spent. */
export class SharedBudget extends Budget {
  readonly #handle: WorkflowHandle;
  readonly #task: number;
  readonly #limit: number;
  #cost = 0;
  #told = 0;

  constructor(handle: WorkflowHandle, task: number, { budget = Number.POSITIVE_INFINITY, spent }: Now) {
    super(budget);
    super.spend(spent);
    this.#handle = handle;
    this.#task = task;
    this.#limit = budget;
  }

  override spend(dollars: number): void {
    super.spend(dollars);
    this.#cost += dollars;
    if (this.#cost - this.#told < this.#limit * WORTH_TELLING) return;
    this.#told = this.#cost;
    // The task's result has its whole cost, so a report may be lost.
    this.#exchange().catch(() => {});
  }

  async #exchange(): Promise<void> {
    await this.#handle.signal("spent", this.#task, this.#cost);
    const { spent } = await this.#handle.query<Now>("now");
    super.spend(Math.max(0, spent - (this.#limit - this.left)));
  }
}
