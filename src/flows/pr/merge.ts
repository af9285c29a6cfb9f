import { MERGE_METHODS } from "../../contracts/pull-request.ts";
import { Refusal } from "../../github/gh.ts";
import { ToolError } from "../../system/errors.ts";
import { pushedByAnother, type Shepherd } from "./shepherd.ts";

/** Merges the head that was reviewed. A merge commit comes first, since it leaves the commits exactly as their receipts have them. */
export async function merge(pr: Shepherd): Promise<void> {
  const { settings, remote, branch } = pr.target;
  const allowed = {
    merge: settings.allow_merge_commit,
    rebase: settings.allow_rebase_merge,
    squash: settings.allow_squash_merge,
  };
  const methods = pr.config.merge_method ? [pr.config.merge_method] : MERGE_METHODS.filter((method) => allowed[method]);
  for (const method of methods) {
    try {
      await pr.github.merge(pr.number, pr.state.head, method);
      pr.update({ merged: true });
      return;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.status === 409) throw pushedByAnother(remote, branch);
      // A branch's rules can forbid a method that the repository allows. Only the message tells that from a missing review.
      const forbidden = error.status === 405 && /not allowed|merge commit|linear|rebase/i.test(error.message);
      if (!forbidden || method === methods.at(-1)) throw error;
    }
  }
  throw new ToolError("The repository allows no method of merging.");
}
