// `csa review`: reviewers judge a session or a scope in git.

import { isDeepStrictEqual } from "node:util";
import { choicesOf, reviewingTools } from "../../agents/panel.ts";
import { findTool } from "../../agents/tools.ts";
import type { Ruling } from "../../contracts/decision.ts";
import type { Admitted, RequestOf } from "../../contracts/request.ts";
import { ruleOnVerdicts } from "../../decision/verdicts.ts";
import type { Decided } from "../../session/events.ts";
import { keptSession } from "../../session/kept.ts";
import { readSessions } from "../../session/record.ts";
import { awaitsLanding, isDiscarded, type Session } from "../../session/session.ts";
import type { Turn } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import { normalizeSaved, some } from "../../system/text.ts";
import { admit, bareTerms } from "../admit.ts";
import { commandLine, fitsBrief } from "../command-line.ts";
import type { OrderOf } from "../order.ts";
import { fix, requireFixable } from "./fix.ts";
import { holdingJudged, tellCutShort, tellJudged } from "./judged.ts";
import { convene, inheritVerdicts, type Panel, vacancies } from "./panel.ts";
import { beginWith, type Subject, subjectOf } from "./subject.ts";

export async function reviewScope(order: OrderOf<"review">): Promise<Admitted> {
  const { request, repository, named } = order;
  requireOneScope(request);
  const subject = await subjectOf(order, request);
  if (!named && subject.matter.work.change.files.length === 0) throw emptyScope(order, subject.label);
  if (request.fix) await requireFixable(order, subject);

  const panel = panelOf(order, subject);
  const kept = keptAnswer(order, panel);
  if (kept && !(request.fix && kept.ruling?.decision === "reject")) {
    const note = "This verdict was kept from an earlier review of the same files. --fresh asks again.";
    return { session: kept.id, joined: false, notes: [...order.notes, note] };
  }
  return admit(order, {
    kind: "review",
    text: `Review of ${subject.label}`,
    terms: { ...bareTerms(order), readOnly: true, tools: choicesOf(panel.tools) },
    sameness: [panel.key, panel.quorum, request.fresh, request.fix, request.land],
    begin: (id) => beginWith(repository, id, subject),
    body: (turn) => judge(turn, order, subject, panel),
  });
}

async function judge(turn: Turn, order: OrderOf<"review">, subject: Subject, panel: Panel): Promise<Decided> {
  const { request, named } = order;
  const { label: scope, claims, matter } = subject;
  const about = { scope, claims, session: named?.id ?? null, mode: request.mode ?? "standard" };
  turn.record.append({ type: "scoped", about: { ...about, change: matter.work.change, command: commandOf(request) } });
  const ruling = managersRejection(turn, order, panel) ?? (await hear(turn, named, panel));
  const mends = request.fix && ruling.decision === "reject";
  return { ...(mends ? await fix(turn, order, ruling, panel.key) : ruling), by: "runner" };
}

/** What `--fix` has to mend where the manager has settled the verdicts. Counting them again would undo that. */
function managersRejection(turn: Turn, order: OrderOf<"review">, panel: Panel): Ruling | undefined {
  const kept = order.request.fix ? keptAnswer(order, panel) : undefined;
  if (!kept?.ruling || !isDiscarded(kept)) return undefined;
  inheritVerdicts(turn, kept);
  return { decision: "reject", reasons: kept.ruling.reasons.filter(({ code }) => code !== "review_split") };
}

function hear(turn: Turn, judged: Session | undefined, panel: Panel): Promise<Ruling> {
  return holdingJudged(turn, judged, async () => {
    const ruling = await convene(turn, panel).catch(async (error) => {
      await tellCutShort(turn.record);
      throw error;
    });
    if (judged) await tellJudged(turn.record, judged.id, panel.matter.subject, ruling);
    return ruling;
  });
}

function panelOf(order: OrderOf<"review">, { start, matter }: Subject): Panel {
  const { request, repository, config, asker, named, role } = order;
  const { reviewers = 1, consensus = "unanimous", mode = "standard", fresh = false } = request;
  const context = normalizeSaved(request.context ?? "").trim();
  // Where the author is not known, it was most likely the tool that the user works with.
  const avoid = matter.authorFamily ?? findTool({ tool: config.run.tool }, config, repository.root)?.family;
  // A fresh reviewer is not told what was found in this very work, though it is of what earlier attempts had to mend.
  const blind = fresh && named?.reviews.at(-1)?.subject === matter.subject;
  const facts = { ...matter.facts, context, security: mode === "security", ...(blind && { earlierFindings: [] }) };
  // An agent picks its own reviewer, so that verdict is kept for it alone.
  const who = [repository.commonDir, asker?.id, role?.name];
  return {
    key: ["review", who, named?.id, start.baseTree, matter.work.tree, matter.subject, context, mode],
    matter: { ...matter, facts },
    tools: reviewingTools(request, config, repository.root, avoid),
    insistsOn: request.tool === "auto" ? undefined : request.tool,
    quorum: { reviewers, consensus },
    fresh,
  };
}

/** The earlier review whose ruling is the one that is asked for, with no reviewer to ask and no session to tell. */
function keptAnswer({ named }: OrderOf<"review">, panel: Panel): Session | undefined {
  const kept = keptSession(panel.key);
  if (kept?.state !== "done" || kept.opinion?.fix || vacancies(panel, kept.reviews) > 0) return undefined;
  if (named && named.updatedAt > kept.updatedAt) return undefined;
  const counted = { ...ruleOnVerdicts(kept.reviews, panel.quorum), by: "runner" };
  return kept.ruling?.by === "manager" || isDeepStrictEqual(kept.ruling, counted) ? kept : undefined;
}

function requireOneScope({ session, diff, commit, range, branch, files, fix: fixes, land }: RequestOf<"review">): void {
  const scopes = {
    "a session": session,
    "--diff": diff,
    "--commit": commit,
    "--range": range,
    "--branch": branch,
    "--files": files,
  };
  const given = Object.entries(scopes).flatMap(([name, value]) => (value ? [name] : []));
  if (given.length > 1)
    throw new UserError(`A review has one scope, and this has ${given.join(" and ")}.`, "Give one of them.");
  if (land && !fixes) throw new UserError("A review has nothing to land.", "Add --fix, or leave out --land.");
}

function emptyScope({ repository, asker, notes }: OrderOf<"review">, label: string): UserError {
  const waiting = readSessions()
    .filter((session) => session.root === repository.root && awaitsLanding(session) && !isDiscarded(session))
    .filter((session) => (asker ? session.parent === asker.id : session.depth === 1))
    .reverse();
  const named = waiting.map(({ id, title }) => `${id} (${title})`);
  return new UserError(
    [`There is nothing to review in ${label}.`, ...notes].join(" "),
    waiting[0]
      ? `These sessions have not landed: ${some(named)}.\nReview one with \`csa review ${waiting[0].id}\`.`
      : "Name a session, or give --commit, --range, --branch or --files.",
  );
}

/** The request as a command, without the flags that hold for one time. */
function commandOf(request: RequestOf<"review">): string {
  const { session, files = [], commit, range, branch, file: context } = request;
  const { mode, reviewers, consensus, tool, tier, model, role } = request;
  const scope = session ?? (files.length > 0 || (commit ?? range ?? branch) ? [] : "--diff");
  const flags = { commit, range, branch, mode, context, reviewers, consensus, tool, tier, model, role };
  const words = ["review", scope, files.length > 0 ? ["--files", ...files] : []].flat();
  const command = commandLine(words, { ...flags, "no-sandbox": request.unconfined });
  return fitsBrief(command) ? command : "csa review <the same scope and flags>";
}
