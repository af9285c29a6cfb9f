// An agent that is asked for a typed answer in a throwaway workspace: a reviewer, or a debater.
import fs from "node:fs";
import type { Seat } from "../../agents/panel.ts";
import type { Tool } from "../../agents/tools.ts";
import type { Reason } from "../../contracts/decision.ts";
import { isOutage } from "../../contracts/failure.ts";
import type { Report } from "../../contracts/report.ts";
import { addUsage } from "../../contracts/usage.ts";
import { type Assignment, type Attempt, runAttempt } from "../../session/attempt/attempt.ts";
import { sessionPath } from "../../session/paths.ts";
import { AgentSlot } from "../../session/slot.ts";
import type { Turn } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import { list } from "../../system/files.ts";
import { gitOnPaths } from "../../system/git.ts";
import { lease, type Workspace } from "../../workspace/pool.ts";
import { prepare } from "../../workspace/prepare.ts";
import { reply } from "../reply.ts";
import { type Matter, materialOf } from "./material.ts";

export interface Question<Answer> {
  /** `values` hold the material, the report's contract, and the `problem` with the last report. `resumed` is whether it remembers the rest. */
  prompt(values: { problem: string }, resumed: boolean): string;
  read(report: Report): Answer | { problem: string };
}

/** Why there is no answer. `stopped` ends the whole session. */
export interface Silence {
  problem: string;
  stopped?: Reason;
}

/** One tool's time in the seat. */
interface Sitting {
  tool: Tool;
  workspace: Workspace;
  sessionDir: string;
  material: object;
  attempts: number;
  resume?: Assignment["resume"];
}

const TITLES = { review: "reviewer", debate: "debater" };

/** One try, and one to repair a report that holds no answer. */
const TRIES = 2;

export class Consultant {
  readonly #turn: Turn;
  readonly #job: keyof typeof TITLES;
  readonly #tools: Tool[];
  readonly #matter: Matter;
  #workspace: Workspace | undefined;
  #sitting: Sitting | undefined;

  constructor(turn: Turn, job: keyof typeof TITLES, seat: Seat, matter: Matter) {
    this.#turn = turn;
    this.#job = job;
    this.#tools = [...seat];
    this.#matter = matter;
  }

  /** Asked again, it goes on in the same workspace and conversation. It holds an agent's slot only meanwhile. */
  async ask<Answer extends object>(question: Question<Answer>): Promise<{ answer: Answer; tool: Tool } | Silence> {
    const { site, record, budget } = this.#turn;
    const slot = new AgentSlot(site);
    const problems: string[] = [];
    try {
      for (let [tool] = this.#tools; tool; [tool] = this.#tools) {
        await slot.take();
        if (budget.left <= 0) return { problem: "", stopped: budget.reason() };
        this.#sitting ??= await this.#seat(tool);
        const outcome = await this.#hear(this.#sitting, question);
        if ("answer" in outcome) {
          for (const problem of problems)
            record.append({ type: "noted", note: `Another ${TITLES[this.#job]} took over: ${problem}` });
          return { ...outcome, tool };
        }
        if (outcome.stopped) return outcome;
        problems.push(outcome.problem);
        if (!outcome.givesWay) break;
        this.#tools.shift();
        this.#sitting = undefined;
      }
      return { problem: problems.join(" ") };
    } finally {
      slot.give();
    }
  }

  leave(): void {
    this.#workspace?.release();
  }

  async #seat(tool: Tool): Promise<Sitting> {
    const { site, record } = this.#turn;
    const { work, instructionFiles } = this.#matter;
    if (this.#job === "review") record.append({ type: "review_started", tool: tool.tool });
    const folder = sessionPath(site.session, `${TITLES[this.#job]}s`);
    const sessionDir = `${folder}/${list(folder).length + 1}`;
    fs.mkdirSync(sessionDir, { recursive: true });
    this.#workspace ??= lease(site, "agent");
    const workspace = this.#workspace;
    // Without its dependencies the code can still be read, so a failed setup does not stop it.
    await prepare(site, workspace, { files: work.commit, head: work.commit });
    // The change must not be able to instruct its own judge.
    await gitOnPaths(workspace, ["restore", `--source=${site.start.base}`, "--staged", "--worktree"], instructionFiles);
    return { tool, workspace, sessionDir, material: await materialOf(site, this.#matter, sessionDir), attempts: 0 };
  }

  async #hear<Answer extends object>(
    sitting: Sitting,
    question: Question<Answer>,
  ): Promise<{ answer: Answer } | (Silence & { givesWay?: boolean })> {
    const { budget } = this.#turn;
    const title = `The ${TITLES[this.#job]}`;
    let problem = "";
    for (let tries = 0; tries < TRIES; ) {
      const resumed = sitting.resume !== undefined;
      const { stopped, reading, crash, failure } = await this.#attempt(sitting, question, problem);
      if (stopped?.code === "budget_exceeded") return { problem, stopped };
      if (stopped) return { problem: `${title} ${sitting.tool.tool} ran out of time.` };
      if ("refusal" in reading && resumed && (failure?.kind === "forgotten" || failure?.kind === "context")) {
        sitting.resume = undefined;
        continue;
      }
      // Nobody has vouched for a debater's stand-ins, as the config does for a reviewer, so any of them may be broken.
      if ("refusal" in reading && crash)
        return { problem: `${title} ${crash}`, givesWay: isOutage(failure) || this.#job === "debate" };
      const answer = "report" in reading ? question.read(reading.report) : { problem: reading.refusal.message };
      if (!("problem" in answer)) return { answer };
      problem = answer.problem;
      tries++;
      if (budget.left <= 0) return { problem, stopped: budget.reason() };
    }
    return { problem: `${title} ${sitting.tool.tool} gave no verdict. ${problem}` };
  }

  async #attempt(sitting: Sitting, question: Question<unknown>, problem: string): Promise<Attempt> {
    const { tool, workspace, sessionDir, material, resume } = sitting;
    const refusal = new UserError(`A ${TITLES[this.#job]} cannot delegate.`, "Judge it yourself.");
    const attempt = await runAttempt(this.#turn, {
      job: this.#job,
      number: ++sitting.attempts,
      tool,
      workspace,
      sessionDir,
      resume,
      writes: false,
      prompt: (contract) => question.prompt({ ...material, ...contract, problem }, resume !== undefined),
      answer: () => reply(() => Promise.reject(refusal)),
      onConversation: (id) => {
        sitting.resume = { usage: {}, ...sitting.resume, id };
      },
    });
    this.#turn.record.append({ type: "spent", usage: attempt.usage });
    if (sitting.resume) sitting.resume.usage = addUsage(sitting.resume.usage, attempt.usage);
    this.#turn.site.signal.throwIfAborted();
    return attempt;
  }
}

/** Like `Promise.all`, but no agent is left running when one of them throws. */
export async function sideBySide<Value>(pending: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(pending);
  return Promise.all(pending);
}
