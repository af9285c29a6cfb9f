// All that a worker is told of a batch. Whoever can submit can write one, so nothing in it names a program or opens a sandbox.
import * as z from "zod";
import type { Criterion } from "../contracts/packet/types.ts";

const commit = z.string().regex(/^[0-9a-f]{40,64}$/);
const texts = z.array(z.string());
const scope = z.object({ allow: texts, forbid: texts, prose: texts });

/** Relative, and with no way up. */
export const innerPath = z.string().regex(/^(?!(.*\/)?\.\.?(\/|$))[^/\0][^\0]*$/s);

/** A check that could hold on no worker is refused before an agent is paid. */
const criterion = z.custom<Criterion>((given) => {
  const { kind, path = "" } = given as { kind: string; path?: string };
  return kind !== "file" || !/^[/~]|(^|\/)\.\.(\/|$)/.test(path);
}, "names a file outside the repository, which a worker does not read");

export const specSchema = z.object({
  head: commit,
  tree: commit,
  branch: innerPath.startsWith("refs/heads/").nullable(),
  author: z.object({ name: z.string(), email: z.string() }),
  /** Whose results count: the caller's `[verify] keys`, and its own. */
  keys: texts,
  /** What is asked of the work. The worker's config has all the rest. */
  settings: z.object({
    run: z.object({
      gate: texts,
      setup: texts.optional(),
      timeout: z.number(),
      deadline: z.union([z.string(), z.number()]),
      max_depth: z.number().optional(),
    }),
    review: z.object({ when: z.string(), small: z.unknown(), sensitive: texts }),
    roles: z.unknown(),
  }),
  hooks: z.object({
    /** `core.hooksPath`, where the hooks lie among the repository's files. */
    path: innerPath.optional(),
    /** Those that no commit holds: below `path`'s home, or else in `.git/hooks`. */
    files: z.record(
      innerPath.refine((file) => !/(^|\/)\.git(\/|$)/i.test(file)),
      z.string(),
    ),
  }),
  scope,
  inheritedScopes: z.array(scope).default([]),
  again: z.string(),
  plan: z.object({ session: z.string(), text: z.string(), remarks: z.string().optional() }).optional(),
  tasks: z.array(
    z.object({
      name: z.string(),
      session: z.string().regex(/^[a-z0-9]+$/),
      packet: z.object({ text: z.string(), scope, doneWhen: z.array(criterion) }),
      request: z
        .object({
          tool: z.string(),
          tier: z.string(),
          model: z.string(),
          role: z.string(),
          readOnly: z.boolean(),
          review: z.boolean(),
        })
        .partial(),
    }),
  ),
});

export type Spec = z.infer<typeof specSchema>;

/** Stands for the repository's root in whatever travels. */
export const ROOT = "/csa-repository";

/** A worker's session has its task's id after a digit that no other id has, so that a caller can be its own worker. */
export function workersId(id: string): string {
  return `0${callersId(id)}`;
}

export function callersId(id: string): string {
  return id.replace(/^0/, "");
}
