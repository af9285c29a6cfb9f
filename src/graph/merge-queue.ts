// Stacks approved changes as one commit each, so that every commit's own tree has passed its checks.
import type { Ruling } from "../contracts/decision.ts";
import type { Tip } from "../contracts/evidence.ts";

export type Refusal = Pick<Ruling, "reasons" | "unmergeable">;

export interface Stacker<Change, Passed extends Tip> {
  /** The change as a commit on `onto`; or `onto` itself, if that has the change already. */
  merge(change: Change, onto: Tip): Promise<Tip | Refusal>;
  /** The commit as it passed. It is another one if a hook has changed it. */
  check(change: Change, commit: { onto: Tip; merged: Tip }, signal: AbortSignal): Promise<Passed | Refusal>;
}

interface Entry<Change, Passed> {
  change: Change;
  answer(outcome: Promise<Passed | Refusal>): void;
  trial?: Trial<Passed>;
}

interface Trial<Passed> {
  /** The tip that the next trial builds on. */
  expected: Promise<Tip>;
  outcome: Promise<Passed | Refusal>;
  stop: AbortController;
}

/**
 * The first `width` changes are checked side by side, each on the assumption that those ahead of it will pass. An
 * outcome counts only at the head of the line, and where the assumption proves wrong, those behind are tried again.
 */
export class MergeQueue<Change, Passed extends Tip> {
  /** The top of what has passed. */
  tip: Tip;
  readonly #stacker: Stacker<Change, Passed>;
  readonly #width: number;
  readonly #line: Entry<Change, Passed>[] = [];
  readonly #trials = new Set<Promise<unknown>>();

  constructor(tip: Tip, stacker: Stacker<Change, Passed>, width: number) {
    this.tip = tip;
    this.#stacker = stacker;
    this.#width = width;
  }

  enter(change: Change): Promise<Passed | Refusal> {
    return new Promise((answer) => {
      this.#line.push({ change, answer });
      this.#speculate();
      if (this.#line.length === 1) void this.#advance();
    });
  }

  /** Waits for the trials that were given up, too. */
  async idle(): Promise<void> {
    while (this.#trials.size > 0) await Promise.all(this.#trials);
  }

  async #advance(): Promise<void> {
    for (let head = this.#line[0]; head?.trial; head = this.#line[0]) {
      const { expected, outcome } = head.trial;
      const [assumed, result] = await Promise.all([expected, outcome.catch(() => undefined)]);
      if (result && !("reasons" in result)) this.tip = { commit: result.commit, tree: result.tree };
      this.#line.shift();
      head.answer(outcome);
      if (assumed.commit !== this.tip.commit) this.#forgetTrials();
      this.#speculate();
    }
  }

  #speculate(): void {
    let onto = Promise.resolve(this.tip);
    for (const entry of this.#line.slice(0, this.#width)) {
      entry.trial ??= this.#try(entry.change, onto);
      onto = entry.trial.expected;
    }
  }

  #try(change: Change, below: Promise<Tip>): Trial<Passed> {
    const stop = new AbortController();
    const merging = below.then((onto) => this.#stacker.merge(change, onto));
    const outcome = Promise.all([below, merging]).then(([onto, merged]) => {
      if ("reasons" in merged) return merged;
      return stop.signal.aborted ? { reasons: [] } : this.#stacker.check(change, { onto, merged }, stop.signal);
    });
    const over: Promise<unknown> = outcome.catch(() => {}).finally(() => this.#trials.delete(over));
    this.#trials.add(over);
    const expected = merging.then(
      (merged) => ("reasons" in merged ? below : merged),
      () => below,
    );
    return { expected, outcome, stop };
  }

  #forgetTrials(): void {
    for (const entry of this.#line.slice(0, this.#width)) {
      entry.trial?.stop.abort();
      entry.trial = undefined;
    }
  }
}
