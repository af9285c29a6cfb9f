import type { Reason } from "../contracts/decision.ts";

/** What a dispatch may still spend. A child spends from its own budget and from each of its ancestors'. */
export class Budget {
  readonly #limit: number;
  readonly #outer: Budget | undefined;
  #spent = 0;

  constructor(limit = Number.POSITIVE_INFINITY, outer?: Budget) {
    this.#limit = limit;
    this.#outer = outer;
  }

  /** In US dollars. Infinite without a limit. */
  get left(): number {
    return Math.min(Number((this.#limit - this.#spent).toFixed(6)), this.#outer?.left ?? Number.POSITIVE_INFINITY);
  }

  spend(dollars: number): void {
    this.#spent += dollars;
    this.#outer?.spend(dollars);
  }

  /** Why no other agent may start. */
  reason(): Reason {
    if (this.#outer && this.#outer.left < this.#limit - this.#spent) return this.#outer.reason();
    const spent = Number(this.#spent.toFixed(4));
    return {
      code: "budget_exceeded",
      message: `$${spent} was spent of a budget of $${this.#limit}. The work so far is kept.`,
    };
  }
}
