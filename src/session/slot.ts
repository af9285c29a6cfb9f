import { lock, type Release, slots } from "../system/lock.ts";
import type { Site } from "../workspace/site.ts";

/** A session's claim on one of the `jobs` places for agents, which all of the user's supervisors share. */
export class AgentSlot {
  readonly #site: Pick<Site, "config" | "signal">;
  #release: Release | undefined;

  constructor(site: Pick<Site, "config" | "signal">) {
    this.#site = site;
  }

  async take(signal: AbortSignal = this.#site.signal): Promise<void> {
    if (this.#release) return;
    const release = await lock(slots("agent", this.#site.config.run.jobs), signal);
    this.give();
    this.#release = release;
  }

  give(): void {
    this.#release?.();
    this.#release = undefined;
  }
}
