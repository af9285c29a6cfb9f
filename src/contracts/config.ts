import * as z from "zod";
import { durationSchema } from "./duration-schema.ts";
import { MAX_ATTEMPTS, MAX_SECONDS } from "./limits.ts";
import { loopSchema } from "./loops.ts";
import { pullRequestConfigSchema } from "./pull-request.ts";
import { roleSchema, signalsSchema } from "./roles.ts";

const word = z.string().min(1);
const words = z.array(word);
const absolute = word.refine((file) => /^~?\/|^~$/.test(file), "must start with / or ~/");
const positive = z.int().positive();

const choiceSchema = z.strictObject({ tool: word, model: word.optional(), effort: word.optional() });

const dollars = z.number().nonnegative();

const priceSchema = z.strictObject({
  input: dollars,
  cached: dollars.optional().describe("For input read from a cache. As for other input if absent"),
  output: dollars,
});

const toolSchema = z.strictObject({
  command: words.min(1).optional().describe("The program and its arguments. A built-in tool adds its own after them"),
  acp: words.min(1).optional().describe("In place of command: a program that speaks the Agent Client Protocol"),
  family: word.optional().describe("Who makes its model. A reviewer is taken from another family where possible"),
  env: words.default([]).describe("Secret-named variables that it needs to log in"),
  mcp: z.boolean().default(false).describe("Keep the user's MCP servers on"),
  model: word.optional(),
  effort: word.optional(),
  price: priceSchema.optional().describe("US dollars for a million tokens, for a tool that reports no cost"),
});

const runSchema = z.strictObject({
  tool: word.default("auto"),
  attempts: positive.max(MAX_ATTEMPTS).default(3),
  timeout: z.number().positive().max(MAX_SECONDS).default(7200).describe("Seconds, for each attempt and each check"),
  budget: z.number().positive().optional().describe("US dollars for a dispatch, with its reviewers and children"),
  deadline: durationSchema.default("4h").describe("The time for a dispatch, with its reviewers and children"),
  max_depth: positive.max(10).optional().describe("If absent 2, or with roles the number of their levels plus one"),
  jobs: positive.max(256).default(4).describe("Agents at once for this user, and as many checks"),
  gate: words.default([]).describe("Commands that every Layer 1 change must pass"),
  check_network: z.boolean().default(false),
  setup: words.optional().describe("Commands that prepare a workspace. Inferred from the lockfile if absent"),
  copy: z
    .array(
      word.refine(
        (file) => !/^[/~]|(^|\/)(\.\.|\.git)(\/|$)|^\.\/?$/.test(file),
        "must be a path inside the repository",
      ),
    )
    .default([])
    .describe("Git-ignored files that a workspace needs"),
});

const reviewSchema = z.strictObject({
  tool: word.default("auto"),
  when: z.enum(["risk", "always"]).default("risk"),
  small: z
    .strictObject({ lines: z.int().nonnegative().default(30), files: z.int().nonnegative().default(3) })
    .prefault({}),
  sensitive: words.default([]),
});

const sandboxSchema = z.strictObject({
  enabled: z.boolean().default(true),
  writable: z.array(absolute).default([]),
  allow: words.default([]).describe("Paths and variables to let in"),
});

export const configSchema = z
  .strictObject({
    run: runSchema.prefault({}),
    tiers: z.record(z.string(), z.array(choiceSchema).min(1)).default({}),
    review: reviewSchema.prefault({}),
    pr: pullRequestConfigSchema.prefault({}),
    tools: z.record(z.string(), toolSchema).default({}),
    roles: z.record(z.string(), roleSchema).default({}),
    loops: z.record(z.string(), loopSchema).default({}),
    signals: signalsSchema.prefault({}),
    cluster: z
      .strictObject({
        remote: word.default("origin").describe("The git remote that the workers share: a name or a URL"),
        queue: word.default("csa"),
        lost_after: z
          .number()
          .min(2)
          .max(3600)
          .default(60)
          .describe("Seconds of silence after which a worker's task goes to another"),
      })
      .prefault({}),
    sandbox: sandboxSchema.prefault({}).describe("In the user's config only"),
    receipt: z
      .strictObject({ key: absolute.optional().describe("The signing key's PEM file") })
      .prefault({})
      .describe("In the user's config only"),
    verify: z.strictObject({ keys: words.default([]), overrides: z.boolean().default(false) }).prefault({}),
  })
  .meta({ title: "Configuration", description: "csa.toml, and the user's config.toml" });

export type Config = z.infer<typeof configSchema>;

/** A tool with the model and effort to ask it for: one entry of a tier. */
export type Choice = z.infer<typeof choiceSchema>;

export type Price = z.infer<typeof priceSchema>;
