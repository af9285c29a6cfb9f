// What a request asks a reviewer or debater to look at: a session, or a scope in git.
import path from "node:path";
import { findTool } from "../../agents/tools.ts";
import type { Work } from "../../contracts/evidence.ts";
import { matcher } from "../../contracts/paths.ts";
import type { Start } from "../../contracts/task.ts";
import { pickByAnyName, readLinks } from "../../evidence/links.ts";
import { isInstructionFile } from "../../evidence/sensitive.ts";
import { isOpinion, type Opinion } from "../../session/kinds/opinion.ts";
import { readSession } from "../../session/record.ts";
import { hasChange, type Session } from "../../session/session.ts";
import { UserError } from "../../system/errors.ts";
import { realPath } from "../../system/files.ts";
import { entries, git } from "../../system/git.ts";
import { head, oneLine, some } from "../../system/text.ts";
import type { View } from "../../workspace/caller.ts";
import { graft } from "../../workspace/graft.ts";
import { withView } from "../../workspace/move.ts";
import { keep, measureChange } from "../../workspace/objects.ts";
import type { Repository } from "../../workspace/repository.ts";
import type { Order, OrderOf } from "../order.ts";
import type { Beginning } from "../start.ts";
import { type Matter, matterOfSession, planFiles, reportsOf } from "./material.ts";
import { branchSpan, commitSpan, rangeSpan, type Span } from "./revisions.ts";

export interface Subject {
  label: string;
  start: Start;
  matter: Matter;
  claims: Opinion["claims"];
  /** Whether the caller's files have what is judged, so that an employee who starts from them can mend it. */
  inCheckout(): Promise<boolean>;
}

type Scope = Pick<OrderOf<"review">["request"], "commit" | "range" | "branch" | "files">;

const MAX_LOG_BYTES = 20_000;

/** With no session and no scope, it is the caller's uncommitted work. */
export function subjectOf(order: Order, scope: Scope = {}): Promise<Subject> {
  return order.named ? sessionSubject(order, order.named) : gitSubject(order, scope);
}

/** The commits may be on no branch, and must outlast a `git gc`. */
export async function beginWith(repository: Repository, id: string, { start, matter }: Subject): Promise<Beginning> {
  await Promise.all([keep(repository, id, "base", start.base), keep(repository, id, "judged", matter.work.commit)]);
  return { start };
}

async function sessionSubject({ repository, config }: Order, session: Session): Promise<Subject> {
  const { id, kind, task, choice } = session;
  requireJudgeable(session);
  const { base, baseTree } = task.start;
  const work = session.work ?? { commit: base, tree: baseTree, change: await measureChange(repository, base, base) };
  const matter = matterOfSession(session, { work, instructionFiles: await instructionFilesIn(repository, work) });
  return {
    label: `${kind === "plan" ? "the plan of session" : "session"} ${id}`,
    start: task.start,
    matter: { ...matter, authorFamily: choice && findTool(choice, config, repository.root)?.family },
    claims: claimsOf(session),
    inCheckout: () => Promise.resolve(session.landed !== undefined || kind === "check"),
  };
}

function claimsOf(session: Session): Subject["claims"] {
  const reports = reportsOf(session);
  if (reports.length === 0) return null;
  return {
    tool: session.choice?.tool ?? "",
    summary: reports.map(({ result }) => result.summary).join("; "),
    what_was_done: reports.flatMap(({ report }) => report?.what_was_done ?? []).join(" ") || null,
    risks: reports.flatMap(({ report }) => report?.risks_identified ?? []),
  };
}

function requireJudgeable(session: Session): void {
  const { id, kind, state } = session;
  if (state !== "done")
    throw new UserError(
      `Session ${id} is still ${state}.`,
      `Wait for it with \`csa session wait ${id}\`, and ask again.`,
    );
  if (isOpinion(session))
    throw new UserError(`Session ${id} is a ${kind}, and has no work of its own.`, "Name what it was about.");
  if (kind === "plan" ? planFiles(session).length === 0 : !hasChange(session) && !session.accepted) {
    const lacking = kind === "plan" ? "no plan" : "neither a change nor a report";
    throw new UserError(`Session ${id} has ${lacking} to judge.`, `See \`csa session result ${id}\`.`);
  }
}

async function gitSubject(order: Order, scope: Scope): Promise<Subject> {
  const { repository, caller, asker, config } = order;
  const uncommitted = !(scope.commit ?? scope.range ?? scope.branch ?? scope.files);
  const view = await withView(caller, async (seen) => {
    if (uncommitted && !asker) order.notes.push(...(await leftOut(seen)));
    return seen;
  });
  const committed = await committedSpan(order, scope, view);
  const span =
    committed ?? (scope.files ? await filesSpan(order, scope.files, view) : await diffSpan(repository, view));
  const { tip, label } = span;
  const base = span.base ?? (await scratchCommit(repository, await git(repository, ["mktree"], "")));
  const [trees, change, log] = await Promise.all([
    git(repository, ["rev-parse", `${base}^{tree}`, `${tip}^{tree}`]),
    measureChange(repository, base, tip),
    committed &&
      git(repository, ["log", "--no-show-signature", "-200", "--format=commit %h%n%B", tip, `^${base}`, "--"]),
  ]);
  const [baseTree = "", tree = ""] = trees.split("\n");
  const work = { commit: tip, tree, change };
  const author = asker && readSession(asker.id).choice;
  // Setup gets the user's credentials on the origin alone, which therefore is never the branch under review.
  const origin = asker?.task.start.origin ?? (committed ? view.head : tip);
  return {
    label,
    start: { head: view.head, branch: view.branch, base, baseTree, origin, conflicts: [] },
    matter: {
      work,
      instructionFiles: await instructionFilesIn(repository, work),
      subject: scope.files ? "whole files" : "a change",
      authorFamily: author && findTool(author, config, repository.root)?.family,
      facts: { label, wholeFiles: scope.files !== undefined, log: log && head(log.trim(), MAX_LOG_BYTES) },
    },
    claims: null,
    inCheckout: async () =>
      !committed || (await git(repository, ["rev-list", "-1", tip, `^${view.head}`, "--"])) === "",
  };
}

function committedSpan({ repository, asker }: Order, scope: Scope, view: View): Promise<Span> | undefined {
  const { commit, range, branch } = scope;
  // Names are looked up in the user's repository, where HEAD is not the agent's and its commits do not exist.
  if (asker && (commit ?? range ?? branch))
    throw new UserError(
      "An agent's commits are in its workspace alone.",
      "Use --diff, which is all of your change, committed or not.",
    );
  if (commit) return commitSpan(repository, commit);
  if (range) return rangeSpan(repository, range);
  return branch ? branchSpan(repository, branch, view.branch) : undefined;
}

async function diffSpan(repository: Repository, { head: base, headTree, tree }: View): Promise<Span> {
  const tip = tree === headTree ? base : await scratchCommit(repository, tree, base);
  return { base, tip, label: "the uncommitted changes" };
}

/** What still differs once everything is added: edits inside a submodule, and files that cannot be read. */
async function leftOut({ files }: View): Promise<string[]> {
  const paths = entries(await git(files, ["diff", "--name-only", "-z", "--ignore-submodules=untracked"]));
  const named = some(paths.map(oneLine), 5);
  return named
    ? [`Left out, as a commit cannot hold them: the edits in ${named}. Review a submodule from inside it.`]
    : [];
}

/** The files as they are now, against a base that lacks them. */
async function filesSpan({ repository, caller, request }: Order, specs: string[], view: View): Promise<Span> {
  const all = entries(await git(repository, ["ls-tree", "-r", "-z", "--name-only", view.tree]));
  const known = new Set(all);
  const matching = (spec: string): string[] => {
    const pattern = path.relative(caller.root, realPath(path.resolve(request.cwd, spec))) || ".";
    // A shell may have expanded a glob to thousands of names.
    return known.has(pattern) ? [pattern] : all.filter(matcher([pattern]));
  };
  const filesOf = (spec: string): string[] => {
    const found = matching(spec);
    if (found.length > 0) return found;
    // A comma separates names only where it is no part of one, nor within a glob's braces.
    const parts = spec.split(/\s*,\s*(?![^{]*\})/);
    if (parts.length > 1) return parts.filter(Boolean).flatMap(filesOf);
    throw new UserError(
      `--files ${oneLine(spec)} matches no file.`,
      "Give a file, a folder or a glob, from where you stand. Git-ignored files are left out.",
    );
  };
  const files = specs.flatMap(filesOf);
  const base = await scratchCommit(repository, await graft(repository, view.tree, files), view.head);
  return { base, tip: await scratchCommit(repository, view.tree, base), label: `the files ${oneLine(some(specs, 5))}` };
}

/** It never lands, so it needs no identity of the user's, which CI may lack. */
function scratchCommit(repository: Repository, tree: string, parent?: string): Promise<string> {
  const at = { ...repository, settings: ["user.name=csa", "user.email=csa@localhost"] };
  return git(at, ["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), "-m", "For review", tree]);
}

async function instructionFilesIn(repository: Repository, { commit, change }: Work): Promise<string[]> {
  if (change.files.length === 0) return [];
  return pickByAnyName(change.files, await readLinks(repository, commit), (paths) => paths.filter(isInstructionFile));
}
