// One attempt of the agent that does the work.

import path from "node:path";
import type { Tool } from "../../agents/tools.ts";
import type { Reason } from "../../contracts/decision.ts";
import { depthLimit, isLeaf } from "../../org/authority.ts";
import { type Attempt, type Contract, runAttempt } from "../../session/attempt/attempt.ts";
import { carryDeliveries } from "../../session/authorship.ts";
import { authorDir } from "../../session/paths.ts";
import { managerMessages, renderPrompt } from "../../session/prompts.ts";
import { hasChange, type Session } from "../../session/session.ts";
import type { AgentSlot } from "../../session/slot.ts";
import type { Turn } from "../../session/turn.ts";
import { walk } from "../../system/files.ts";
import { some } from "../../system/text.ts";
import { reserve, type Workspace } from "../../workspace/pool.ts";
import type { Dispatch } from "../host.ts";
import { Parent } from "./parent.ts";

export interface Author {
  tool: Tool;
  workspace: Workspace;
  slot: AgentSlot;
  dispatch: Dispatch;
}

const MAX_LISTED_ARTIFACTS = 100;

/** `failures` are those of the attempt before, if this one is a retry. */
export async function runAuthor(
  turn: Turn,
  { tool, workspace, slot, dispatch }: Author,
  failures: Reason[],
): Promise<Attempt> {
  const { record } = turn;
  const choice = { tool: tool.tool, model: tool.model, effort: tool.effort };
  await carryDeliveries(turn);
  record.append({ type: "attempt_started", choice, slot: workspace.slot });
  reserve(workspace.slot, record.session.id);
  const { session } = record;
  const parent = new Parent(turn, { workspace, slot, dispatch });
  const attempt = await runAttempt(turn, {
    job: session.kind === "plan" ? "plan" : "work",
    number: session.attempts,
    tool,
    workspace,
    sessionDir: authorDir(session.id),
    writes: !session.task.readOnly,
    resume: session.conversation,
    prompt: (contract) => prompt(session, workspace, contract, failures),
    answer: (request) => parent.answer(request),
    onConversation: (id) => record.append({ type: "conversation", id }),
  }).finally(() => parent.dismiss());

  const { reading, variables, usage, model } = attempt;
  const accepted = "report" in reading ? reading : undefined;
  const heard = accepted !== undefined || attempt.failure === undefined;
  record.append({
    type: "attempt_ended",
    accepted,
    variables,
    usage,
    model,
    heard,
    artifacts: listArtifacts(variables.CSA_SESSION_DIR),
  });
  return attempt;
}

function prompt(session: Session, workspace: Workspace, contract: Contract, failures: Reason[]): string {
  const { task, depth, conversation } = session;
  const heard = conversation?.heard ?? 0;
  const messages = managerMessages(session, heard);
  const gate = depth === 1 && !task.readOnly ? task.config.run.gate.map((command) => `\`${command}\``) : [];
  return renderPrompt(heard > 0 ? "retry" : "employee", {
    ...contract,
    ...messages,
    failures,
    checked: [...(task.doneWhen.length > 0 ? ["DONE WHEN"] : []), ...gate].join(", "),
    workspace: workspace.root,
    base: task.start.base,
    bounds: bounds(session),
    conflicts: failures.length === 0 && some(task.start.conflicts, 50),
    setAside: session.setAside.join(", "),
    readOnly: task.readOnly,
    planning: session.kind === "plan",
    layer1: depth === 1,
    manages: task.role?.ownScope !== undefined,
    delegates: depth < depthLimit(task.config) && !isLeaf(task),
    carried: hasChange(session),
    restarted: messages.followUps.length > 0 && hasChange(session),
    outOfScope: failures.some(({ code }) => code === "out_of_scope"),
  });
}

/** The paths as the runner has read them. A child could not otherwise know its parent's. */
function bounds({ task }: Session): string {
  const quoted = (patterns: string[]): string =>
    some(
      patterns.map((pattern) => `\`${pattern}\``),
      30,
    );
  const sentences = [task.scope, ...task.inheritedScopes].flatMap(({ allow, forbid }) => [
    ...(allow.length > 0 ? [`Only ${quoted(allow)} may change.`] : []),
    ...(forbid.length > 0 ? [`${quoted(forbid)} may not change.`] : []),
  ]);
  return task.readOnly ? "" : [...new Set(sentences)].join(" ");
}

function listArtifacts(sessionDir: string): string[] {
  const files: string[] = [];
  for (const file of walk(path.join(sessionDir, "artifacts"))) if (files.push(file) === MAX_LISTED_ARTIFACTS) break;
  return files.sort();
}
