// Pushes a head, and opens the pull request or brings its description up to date.
import { UNJUDGED } from "../../contracts/pull-request.ts";
import { type Commit, describeCommits, titleOf } from "../../github/description.ts";
import { withSection } from "../../github/markdown.ts";
import { keyLine, signingKey } from "../../receipt/key.ts";
import { UserError } from "../../system/errors.ts";
import { entries, git } from "../../system/git.ts";
import { push } from "../push/push.ts";
import { verifyRange } from "../verify/range.ts";
import { pushedByAnother, type Shepherd } from "./shepherd.ts";

/** GitHub's limit, in characters. */
const LONGEST_DESCRIPTION = 65_536;

export async function publish(pr: Shepherd, head: string): Promise<void> {
  const { github, target } = pr;
  const commits = await readCommits(pr, head);
  await pushHead(pr, head);
  pr.pushedAt = Date.now();
  if (head !== pr.state.head) pr.update({ head, ...UNJUDGED, openedAt: null, askedFrom: null });

  const section = describeCommits(commits, (text) => pr.inert(text));
  if (pr.state.number === null) {
    const title = pr.inert(titleOf(commits, target.branch));
    const pull = await github.open(target.from, target.branch, {
      base: target.base,
      title,
      body: withSection("", section),
    });
    pr.update({ number: pull.number, url: pull.html_url, openedAt: head });
    return;
  }
  const { body } = await pr.pull();
  const updated = withSection(body, section);
  if (updated !== body && updated.length <= LONGEST_DESCRIPTION) await github.describe(pr.number, updated);
}

async function pushHead(pr: Shepherd, commit: string): Promise<void> {
  const { remote, branch } = pr.target;
  try {
    await push(pr.order.repository, { remote, branch, commit, signal: pr.signal });
  } catch (error) {
    const there = error instanceof UserError && pr.state.number !== null && (await pr.github.pull(pr.number)).head.sha;
    throw there && !(await pr.includes(commit, there)) ? pushedByAnother(remote, branch) : error;
  }
}

/** The user's own key counts, whether or not the repository lists it. */
async function readCommits({ order, target, signal }: Shepherd, head: string): Promise<Commit[]> {
  const range = `${target.baseCommit}..${head}`;
  const [{ commits }, log] = await Promise.all([
    verifyRange(order.repository, { range, keys: [keyLine(signingKey(order.config))] }, signal),
    git(order.repository, ["log", "--no-show-signature", "--encoding=UTF-8", "-z", "--format=%H %B", range, "--"]),
  ]);
  const messages = new Map(entries(log).map((entry) => [entry.split(" ", 1)[0], entry.slice(entry.indexOf(" ") + 1)]));
  return commits.map((commit) => ({ ...commit, text: messages.get(commit.commit)?.trim() ?? "" }));
}
