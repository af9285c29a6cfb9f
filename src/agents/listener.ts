import type { Usage } from "../contracts/usage.ts";
import type { News } from "./adapter.ts";

export interface Listening {
  /** The conversation that it was asked to resume. */
  conversation?: string;
  onConversation(id: string): void;
  /** Told the usage as the tool reports it, running totals and all. Returns whether the agent may go on. */
  onUsage(usage: Usage): boolean;
  hasReported(): boolean;
}

/** How long a tool may stay alive after it has said that it is finished, and has reported or failed. */
const LINGER_SECONDS = 10;
/** A program with no events has only its report to say so. It is given longer, counted from its last output. */
const QUIET_SECONDS = 20;

/** Gathers what a running agent says, and stops it once it has nothing more to give. Silence alone never does. */
export class Listener {
  /** Undefined until its first event. */
  heard: News | undefined;
  readonly stop = new AbortController();
  readonly #run: Listening;
  readonly #clock: NodeJS.Timeout;
  #idleSeconds = 0;

  constructor(run: Listening, hasEvents: boolean) {
    this.#run = run;
    this.#clock = setInterval(() => {
      const { finished = !hasEvents, failure } = this.heard ?? {};
      this.#idleSeconds = finished && (failure || run.hasReported()) ? this.#idleSeconds + 1 : 0;
      if (this.#idleSeconds > (hasEvents ? LINGER_SECONDS : QUIET_SECONDS)) this.stop.abort();
    }, 1000);
  }

  readonly hear = (news: News): void => {
    const known = this.heard?.conversation ?? this.#run.conversation;
    if (news.conversation && news.conversation !== known) this.#run.onConversation(news.conversation);
    const overspent = news.usage && !this.#run.onUsage(news.usage) && !news.finished;
    if (overspent || news.stuck) this.stop.abort();
    if (news.finished !== undefined) this.stir();
    this.heard = {
      ...this.heard,
      ...Object.fromEntries(Object.entries(news).filter(([, value]) => value !== undefined)),
    };
  };

  stir(): void {
    this.#idleSeconds = 0;
  }

  close(): void {
    clearInterval(this.#clock);
  }
}
