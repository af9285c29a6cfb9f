// `csa check`: work that was made without the runner gets a decision, and on approval its receipt at once.

import path from "node:path";
import { reviewingTools } from "../../agents/panel.ts";
import { findTool } from "../../agents/tools.ts";
import type { Admitted } from "../../contracts/request.ts";
import type { Commit } from "../../receipt/commits.ts";
import type { Decided } from "../../session/events.ts";
import { storeOwnApproval } from "../../session/receipt.ts";
import type { Turn } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import { redact } from "../../system/secrets.ts";
import { count, oneLine, some } from "../../system/text.ts";
import type { View } from "../../workspace/caller.ts";
import { changedPaths, keep } from "../../workspace/objects.ts";
import { admit, bareTerms, look, type Terms } from "../admit.ts";
import { commandLine, fitsBrief } from "../command-line.ts";
import { Host } from "../host.ts";
import { type OrderOf, packetOf } from "../order.ts";
import { milestones } from "../supervise.ts";
import { judge, type Vouched } from "./judge.ts";
import { commitTarget, type Target, targetOf } from "./target.ts";

interface Checking {
  order: OrderOf<"check">;
  view: View;
  target: Target;
  text: string;
  bounds: Pick<Terms, "scope" | "doneWhen">;
  vouched?: Vouched;
}

const MOST_PARTS = 100;

export async function check(order: OrderOf<"check">): Promise<Admitted> {
  const view = await look(order);
  const target = await targetOf(order, view);
  const { text, scope, doneWhen } = packetOf(order, `Check of ${target.label}`);
  const onReport = doneWhen.find(({ kind }) => kind === "report");
  if (onReport)
    throw new UserError(`"${oneLine(onReport.text)}" is about a report, and a check has none.`, "Leave it out.");
  return start({ order, view, target, text, bounds: { scope, doneWhen } });
}

function start(checking: Checking): Promise<Admitted> {
  const { order, target, text, bounds, vouched } = checking;
  const { request, repository, config } = order;
  const { of, work, merged } = target;
  // The edit was most likely made with the tool that the user works with.
  const avoid = findTool({ tool: config.run.tool }, config, repository.root)?.family;
  const reviewers = reviewingTools(request, config, repository.root, avoid);
  const own = { of, again: commandOf(order), whole: !request.files, lane: request.lane, merged };
  return admit(order, {
    kind: "check",
    text,
    terms: { ...bareTerms(order), ...bounds, review: Boolean(request.review), check: own },
    sameness: [target.start.baseTree, work.tree, vouched, merged],
    begin: async (id) => {
      await keep(repository, id, "judged", work.commit);
      return { start: target.start, carried: work };
    },
    body: async (turn) => {
      const ruling: Decided = { ...(await judge(turn, work, reviewers, vouched)), by: "runner" };
      milestones.emit("worked");
      if (ruling.decision !== "approve") return ruling;
      await checkParts(turn, checking);
      turn.record.append({ type: "approved", ruling });
      await storeOwnApproval(turn.record, repository);
      return ruling;
    },
  });
}

/** The receipt of a whole range covers only its squash, and says nothing of what a commit adds and a later one removes. */
async function checkParts(turn: Turn, whole: Checking): Promise<void> {
  const { parts } = whole.target;
  const note = (text: string): void => turn.record.append({ type: "noted", note: text });
  if (parts.length === 0) return;
  if (parts.length > MOST_PARTS)
    return note(
      `It has more than ${MOST_PARTS} commits, so only their squash is covered. Check shorter ranges for each.`,
    );
  const host = new Host(turn, whole.order);
  try {
    const started: string[] = [];
    for (const commit of parts) started.push((await start(await partOf(whole, commit, host))).session);
    const sessions = await Promise.all(started.map((id) => host.finished(id)));
    turn.site.signal.throwIfAborted();
    const bare = sessions.flatMap(({ id, ruling }, index) =>
      ruling?.decision === "approve"
        ? []
        : `${parts[index]?.id.slice(0, 10)} (${ruling?.reasons[0]?.code}, session ${id})`,
    );
    if (bare.length > 0)
      note(
        `Only their squash is covered in full, as ${count(bare.length, "commit")} did not pass alone: ${some(bare, 5)}.`,
      );
  } finally {
    await host.dismiss();
  }
}

async function partOf({ order, view, target: range, bounds }: Checking, commit: Commit, host: Host): Promise<Checking> {
  const { repository } = order;
  const target = await commitTarget(repository, view, commit);
  const [before, after] = await Promise.all([
    changedPaths(repository, range.start.baseTree, commit.parentTree),
    changedPaths(repository, commit.tree, range.work.tree),
  ]);
  const [others, net] = [new Set([...before, ...after]), new Set(range.work.change.files)];
  const { files } = target.work.change;
  const proven = files.every((file) => net.has(file)) ? "proven" : undefined;
  // DONE WHEN tells of the finished work, and its prose has been judged with the whole.
  const doneWhen = after.length === 0 ? bounds.doneWhen.filter(({ kind }) => kind !== "prose") : [];
  const role = order.role && { ...order.role, helper: true as const, superior: undefined };
  return {
    order: {
      ...order,
      host,
      role,
      request: { ...order.request, range: undefined, commit: commit.id, doneWhen: undefined },
    },
    view,
    target,
    text: `Check of ${target.label}, in ${range.label}`,
    bounds: { scope: { ...bounds.scope, prose: [] }, doneWhen },
    vouched: files.some((file) => others.has(file)) ? proven : "judged",
  };
}

/** The brief has to hold it whole. */
function commandOf({ request, repository: { root, folder } }: OrderOf<"check">): string {
  const { commit, range, lane, scope, doneWhen, role, review, unconfined } = request;
  const files = request.files?.map((file) => path.relative(path.join(root, folder), path.resolve(root, file)) || ".");
  const [words, subject] = lane ? [["lane", "review"], { as: lane }] : [["check"], { commit, range, file: files }];
  const flags = { ...subject, scope, "done-when": doneWhen, role, review, "no-sandbox": unconfined };
  const command = redact(commandLine(words, flags));
  return fitsBrief(command) ? command : `${commandLine(words, {})} <the same flags>`;
}
