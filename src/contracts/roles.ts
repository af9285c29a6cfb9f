import * as z from "zod";
import { MAX_SECONDS } from "./limits.ts";

const word = z.string().regex(/\S/, "must not be empty");
const words = z.array(word);

const path = word.regex(/^(?![/~]|(.*\/)?(\.\.|\.git)(\/|$))/, "must be a path inside the repository");
const paths = z.array(path);
const addresses = z.array(path.regex(/^(?![./]*(\/\*\*)?$)[^*?[\]{}()\\]+(\/\*\*)?$/, "must be a folder, and no glob"));

export const roleSchema = z.strictObject({
  description: word.optional().describe("What the role is for, in a sentence"),
  aliases: words.default([]).describe("Other names, in any letter case"),
  reports_to: word.optional(),
  kind: z
    .enum(["manager", "worker", "leaf"])
    .default("worker")
    .describe("A manager dispatches, and itself writes only what it owns. A leaf cannot dispatch"),
  owns: paths.optional().describe("What it may change. If absent: nothing for a manager, and anything for the others"),
  forbidden: paths.default([]),
  read_only: z.boolean().default(false).describe("Every task of the role is read-only"),
  done_when: z.union([word, words]).default([]).describe("Added to every packet that it runs"),
  tool: word.optional(),
  tier: word.optional(),
  may_dispatch: words.default([]).describe("Roles that it may dispatch to besides its direct reports"),
  shared: z.boolean().default(false).describe("Any role may dispatch to it"),
  batch: z.boolean().default(false).describe("Once a role has this, no role without it may start a batch"),
  reads: addresses.default([]).describe("Folders whose unread documents it is shown at boot"),
  writes: addresses.default([]).describe("Folders in which it may write documents, under MM/DD/"),
});

export const signalsSchema = z.strictObject({
  ack_timeout: z
    .number()
    .positive()
    .max(MAX_SECONDS)
    .default(60)
    .describe("Seconds that `signal send --wait` waits, before it raises the signal again and before it escalates"),
});

export type RoleSettings = z.infer<typeof roleSchema>;

/** The `[roles]` table. */
export type Roles = Record<string, RoleSettings>;
