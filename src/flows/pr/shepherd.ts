import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../contracts/config.ts";
import type { Reason } from "../../contracts/decision.ts";
import { secondsOf } from "../../contracts/duration.ts";
import type { PullRequest } from "../../contracts/pull-request.ts";
import { GitHub } from "../../github/api.ts";
import { inert, marked, markOf } from "../../github/markdown.ts";
import type { Comment, Discussion, Pull } from "../../github/schemas.ts";
import { isAmong } from "../../github/verdict.ts";
import type { Turn } from "../../session/turn.ts";
import { git } from "../../system/git.ts";
import { statePath } from "../../system/state.ts";
import { replacePath, shellWord } from "../../system/text.ts";
import { isAncestor } from "../../workspace/objects.ts";
import { Host } from "../host.ts";
import type { OrderOf } from "../order.ts";
import type { Target } from "./target.ts";
import type { About } from "./texts.ts";

/** Ends the session in an escalation. `first` is what the manager has to run before `csa pr` can get further. */
export class Halt extends Error {
  readonly reasons: Reason[];
  readonly first: string | undefined;

  constructor(reasons: Reason[], first?: string) {
    super(reasons[0]?.message);
    this.reasons = reasons;
    this.first = first;
  }
}

/** GitHub takes a moment to show a push, and CI to register its checks. */
const SETTLING_POLLS = 3;

/** A session's hold on its pull request: what it knows of it, and how it looks, waits and posts. */
export class Shepherd extends Host {
  readonly order: OrderOf<"pr">;
  readonly target: Target;
  readonly github: GitHub;
  readonly config: Config["pr"];
  /** When the head may last have moved. */
  pushedAt = Date.now();
  /** Why the bots are not asked again in this dispatch. */
  botsGone: string | undefined;
  /** Those whose comments did not count. */
  ignored: string[] = [];
  /** The head whose checks an earlier dispatch has seen through. */
  readonly #cleared: string | null;
  readonly #access = new Map<string, boolean | undefined>();

  constructor(turn: Turn, order: OrderOf<"pr">, target: Target) {
    super(turn, { dispatch: order.dispatch });
    this.order = order;
    this.target = target;
    this.config = order.config.pr;
    this.#cleared = this.state.cleared;
    // Nobody is kept waiting for an id any more, so a rate limit can be sat out.
    const { gh, name } = target.github;
    this.github = new GitHub(
      { ...gh, patienceSeconds: 3600, signal: this.signal, owner: `${turn.site.session}/gh` },
      name,
    );
  }

  get state(): PullRequest {
    const { pullRequest } = this.turn.record.session;
    if (!pullRequest) throw new Error("The pull request has no state yet.");
    return pullRequest;
  }

  get number(): number {
    if (this.state.number === null) throw new Error("The pull request has not been opened.");
    return this.state.number;
  }

  get settled(): boolean {
    if (this.state.head === this.#cleared) return true;
    return Date.now() - this.pushedAt >= SETTLING_POLLS * millisecondsOf(this.config.poll);
  }

  update(change: Partial<PullRequest>): void {
    const news = Object.entries(change).filter(([key, value]) => this.state[key as keyof PullRequest] !== value);
    if (news.length > 0) this.turn.record.append({ type: "pull_request", change: Object.fromEntries(news) });
  }

  note(note: string): void {
    if (!this.turn.record.session.notes.includes(note)) this.turn.record.append({ type: "noted", note });
  }

  /** Until the next look, or until `deadline` if that comes first. */
  async wait(waiting: string, deadline = Number.POSITIVE_INFINITY): Promise<void> {
    this.update({ waiting });
    const left = deadline - Date.now();
    const pause = Math.min(millisecondsOf(this.config.poll), left > 0 ? left : Number.POSITIVE_INFINITY);
    await sleep(pause, undefined, { signal: this.signal });
  }

  /** The pull request, as long as it is open and at the head that was pushed. */
  async pull(): Promise<Pull> {
    const { remote, branch } = this.target;
    for (;;) {
      const pull = await this.github.pull(this.number);
      if (pull.state === "closed") {
        const merged = Boolean(pull.merged_at);
        this.update({ merged });
        const message = `Someone else has ${merged ? "merged" : "closed"} the pull request, before it was found clear.`;
        throw new Halt([{ code: "pr_blocked", message }], `gh pr reopen ${pull.html_url}`);
      }
      if (pull.base.ref !== this.state.base) {
        throw new Halt([{ code: "head_moved", message: `Someone else has changed the base to ${pull.base.ref}.` }]);
      }
      if (pull.head.sha === this.state.head) return pull;
      if (this.settled) throw pushedByAnother(remote, branch);
      await this.wait("GitHub to show the push");
    }
  }

  /** Where the head's commits leave the base. */
  forkPoint(head = this.state.head): Promise<string> {
    return git(this.order.repository, ["merge-base", this.target.baseCommit, head]);
  }

  async about(): Promise<About> {
    return { number: this.number, base: await this.forkPoint(), head: this.state.head };
  }

  /** Whether `commit` is `tip` or one of its ancestors. */
  includes(tip: string, commit: string): Promise<boolean> {
    return isAncestor(this.order.repository, commit, tip);
  }

  /** Those among the authors who have write access. An app is never one of them: it counts only as a configured bot. */
  async writers({ comments, reviews, inline }: Discussion): Promise<string[]> {
    const authors = [...comments, ...reviews, ...inline].filter(({ body }) => !markOf(body)?.startsWith("trigger"));
    const people = new Set(authors.map(({ user }) => user).filter((user) => user && !user.endsWith("[bot]")));
    for (const login of people) {
      if (!this.#access.has(login)) this.#access.set(login, await this.github.canWrite(this.number, login));
    }
    return [...people].filter((login) => this.#access.get(login));
  }

  /** The post with this mark. Anyone can copy a mark, so it has to be by this login. */
  posted({ comments, inline }: Discussion, mark: string): Comment | undefined {
    return [...comments, ...inline].find(
      ({ user, body }) => markOf(body) === mark && isAmong([this.target.viewer], user),
    );
  }

  /** GitHub is asked, and not the record, which a crash can leave a step behind. */
  async postOnce(discussion: Discussion, mark: string, text: string, thread?: number): Promise<void> {
    if (this.posted(discussion, mark)) return;
    const isThere = discussion.inline.some(({ id }) => id === thread);
    await this.github.comment(this.number, marked(text, mark), isThere ? thread : undefined);
  }

  /** Text that is not csa's own, made fit to publish. */
  inert(text: string): string {
    const local = replacePath(replacePath(text, statePath(), "…"), this.order.repository.root, ".");
    return inert(local, this.config.trigger);
  }
}

export function pushedByAnother(remote: string, branch: string): Halt {
  const message = `${branch} on ${remote} has commits that yours lacks. They are neither overwritten nor merged. If you rewrote the branch, force it with git itself.`;
  return new Halt([{ code: "head_moved", message }], `git pull --rebase ${shellWord(remote)} ${shellWord(branch)}`);
}

export function millisecondsOf(duration: string | number): number {
  return (secondsOf(duration) ?? 0) * 1000;
}
