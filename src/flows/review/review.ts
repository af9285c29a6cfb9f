// A second agent's verdict on the measured work.
import { chooseReviewers } from "../../agents/choose.ts";
import type { Tool } from "../../agents/tools.ts";
import type { Reason } from "../../contracts/decision.ts";
import type { Evidence } from "../../contracts/evidence.ts";
import { isOutage } from "../../contracts/failure.ts";
import { readVerdict, type Verdict } from "../../contracts/review.ts";
import { addUsage } from "../../contracts/usage.ts";
import type { Facts } from "../../decision/facts.ts";
import { type Assignment, runAttempt } from "../../session/attempt.ts";
import { sessionPath } from "../../session/paths.ts";
import { renderPrompt } from "../../session/prompts.ts";
import type { AgentSlot } from "../../session/slot.ts";
import type { Turn } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import { list } from "../../system/files.ts";
import { gitOnPaths } from "../../system/git.ts";
import { lease, type Workspace } from "../../workspace/pool.ts";
import { prepare } from "../../workspace/prepare.ts";
import { reply } from "../reply.ts";
import { reviewMaterial, reviewSubject } from "./material.ts";

type Opinion = Verdict | { problem: string; outage?: boolean; stopped?: Reason };

/** One try, and one to repair a report that holds no verdict. */
const REVIEWER_ATTEMPTS = 2;

export async function review(
  turn: Turn,
  slot: AgentSlot,
  authorFamily: string,
): Promise<Pick<Facts, "reviews" | "reviewProblem" | "stopped">> {
  const { site, record } = turn;
  const { evidence, reviews } = record.session;
  if (!evidence) throw new Error("There is nothing to review.");
  const { tree } = evidence.work;
  // Asking again about the same work would only shop for a better verdict.
  const subject = reviewSubject(record.session);
  const kept = reviews.findLast((earlier) => earlier.subject === subject);
  if (kept && kept !== reviews.at(-1)) record.append({ type: "reviewed", review: kept });
  if (kept) return { reviews: [kept] };

  const { tool: setting } = site.config.review;
  const problems: string[] = [];
  for (const tool of chooseReviewers(site.config, site.repository.root, authorFamily)) {
    if (turn.budget.left <= 0) return { reviews: [], stopped: turn.budget.reason() };
    await slot.take();
    record.append({ type: "review_started", tool: tool.tool });
    const workspace = lease(site, "agent");
    const opinion = await ask(turn, tool, workspace, evidence).finally(() => {
      workspace.release();
      slot.give();
    });
    if ("verdict" in opinion) {
      const given = {
        ...opinion,
        tool: tool.tool,
        family: tool.family,
        sameFamily: tool.family === authorFamily,
        tree,
        subject,
      };
      record.append({ type: "reviewed", review: given });
      for (const problem of problems) record.append({ type: "noted", note: `Another reviewer took over: ${problem}` });
      return { reviews: [given] };
    }
    if (opinion.stopped) return { reviews: [], stopped: opinion.stopped };
    problems.push(opinion.problem);
    if (!opinion.outage) break;
  }
  const none =
    setting === "none" ? 'The review tool is set to "none".' : `The review tool (${setting}) is not installed.`;
  return { reviews: [], reviewProblem: problems.join(" ") || none };
}

async function ask(turn: Turn, tool: Tool, workspace: Workspace, evidence: Evidence): Promise<Opinion> {
  const { site, record } = turn;
  const { commit } = evidence.work;
  // Without its dependencies the code can still be read, so a failed setup does not stop the review.
  await prepare(site, workspace, { files: commit, head: commit });
  // The change must not be able to instruct its own reviewer.
  await gitOnPaths(
    workspace,
    ["restore", `--source=${site.start.base}`, "--staged", "--worktree"],
    evidence.instructionFiles,
  );
  const sessionDir = sessionPath(
    site.session,
    "reviewers",
    `${list(sessionPath(site.session, "reviewers")).length + 1}`,
  );
  const material = await reviewMaterial(turn, evidence, sessionDir);

  let resume: Assignment["resume"];
  let problem = "";
  for (let number = 1; number <= REVIEWER_ATTEMPTS; number++) {
    const { stopped, reading, crash, failure, usage } = await runAttempt(turn, {
      job: "review",
      number,
      tool,
      workspace,
      sessionDir,
      resume,
      writes: false,
      prompt: (contract) => renderPrompt(resume ? "reviewer-retry" : "reviewer", { ...material, ...contract, problem }),
      answer: () =>
        reply(() => Promise.reject(new UserError("A reviewer cannot delegate.", "Judge the change yourself."))),
      onConversation: (id) => {
        resume = { usage: {}, ...resume, id };
      },
    });
    record.append({ type: "spent", usage });
    if (resume) resume.usage = addUsage(resume.usage, usage);
    site.signal.throwIfAborted();
    if (stopped?.code === "budget_exceeded") return { problem, stopped };
    if (stopped) return { problem: `The reviewer ${tool.tool} ran out of time.` };
    if ("refusal" in reading && crash) return { problem: `The reviewer ${crash}`, outage: isOutage(failure) };
    const opinion = "report" in reading ? readVerdict(reading.report) : { problem: reading.refusal.message };
    if ("verdict" in opinion) return opinion;
    problem = opinion.problem;
    if (turn.budget.left <= 0) return { problem, stopped: turn.budget.reason() };
  }
  return { problem: `The reviewer ${tool.tool} gave no verdict. ${problem}` };
}
