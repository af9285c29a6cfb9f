import fs from "node:fs";
import path from "node:path";
import { ROOT, type Spec, specSchema } from "../../cluster/spec.ts";
import { validate } from "../../contracts/validate.ts";
import { keyLine } from "../../receipt/key.ts";
import type { Batch } from "../../session/kinds/batch.ts";
import type { Session } from "../../session/session.ts";
import { UserError } from "../../system/errors.ts";
import { canAccess, isWithin, readText, realPath, walk } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import { mapStrings } from "../../system/json.ts";
import { conceal } from "../../system/secrets.ts";
import { replacePath } from "../../system/text.ts";
import { COMMIT_HOOKS, findHooks, ignoredHookFiles } from "../../workspace/hooks.ts";
import type { Repository } from "../../workspace/repository.ts";
import type { Planned, ReadTask } from "../batch/tasks.ts";
import type { Post } from "./account.ts";

/** The batch as the caller has read it, with no value of a secret and no path of its checkout. */
export async function writeSpec(post: Post, session: Session, tasks: ReadTask[], plan?: Planned): Promise<Spec> {
  const { repository, config, start } = post;
  const { again, sessions } = session.batch as Batch;
  const { gate, setup, timeout, max_depth } = config.run;
  const { when, small, sensitive } = config.review;
  const [, name, email] = /^(.*) <(.*)>/.exec(await git(repository, ["var", "GIT_AUTHOR_IDENT"])) ?? [];
  const deadline = tasks[0]?.order.config.run.deadline;
  const written = {
    author: { name, email },
    settings: {
      run: { gate, setup, timeout, deadline, max_depth },
      review: { when, small, sensitive },
      roles: config.roles,
    },
    hooks: await hooksOf(repository),
    scope: session.task.scope,
    inheritedScopes: session.task.inheritedScopes,
    again,
    plan: plan && { session: plan.session, text: readText(plan.todo) ?? "", remarks: plan.remarks },
    tasks: tasks.map(({ name, key, packet, order }) => {
      const doneWhen = packet.doneWhen.map((each) =>
        each.kind === "file" ? { ...each, path: replacePath(each.path, repository.root, "$CSA_PROJECT_ROOT") } : each,
      );
      return { name, session: sessions[key], packet: { ...packet, doneWhen }, request: order.request };
    }),
  };
  const spec = validate(specSchema, {
    ...mapStrings(written, (text) => replacePath(conceal(text), repository.root, ROOT)),
    head: start.head,
    tree: start.baseTree,
    branch: start.branch,
    keys: [...post.trusted.values()].map(keyLine),
  });
  if (spec.ok) return spec.value;
  throw new UserError(`The batch cannot go to a cluster: ${spec.problem}.`, "Change that, or leave out --cluster.");
}

/** A clone has no hooks, and without these a worker's commit would pass them all. Other hooks, such as pre-push, stay here. */
async function hooksOf(repository: Repository): Promise<Spec["hooks"]> {
  const hooks = findHooks(repository);
  if (!hooks.active) return { files: {} };
  const elsewhere = repository.config.some(({ key }) => /^hook\..+\.command$/.test(key));
  if (elsewhere || isWithin(hooks.folder, repository.root) || (hooks.home && realPath(hooks.folder) !== hooks.folder)) {
    throw new UserError(
      "A cluster takes only hooks that have a folder of their own, which is no link.",
      "Move them to one, or leave out --cluster.",
    );
  }
  const read = (folder: string, names: string[]): Record<string, string> => {
    const files = names.filter((name) => fs.statSync(path.join(folder, name), { throwIfNoEntry: false })?.isFile());
    return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(folder, name), "utf8")]));
  };
  if (hooks.home) {
    const files = read(repository.root, await ignoredHookFiles(repository, hooks));
    return { path: path.relative(repository.root, hooks.folder), files };
  }
  // A hook may run whatever lies beside it, such as the scripts in pre-commit.d/.
  const travels = (name: string): boolean =>
    COMMIT_HOOKS.includes(name)
      ? canAccess(path.join(hooks.folder, name), fs.constants.X_OK)
      : !/^(pre|post)-(?!commit)|\.sample$/.test(name);
  const names = [...walk(hooks.folder)].map((file) => path.relative(hooks.folder, file));
  return { files: read(hooks.folder, names.filter(travels)) };
}
