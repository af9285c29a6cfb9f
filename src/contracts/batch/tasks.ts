import * as z from "zod";

export const MAX_TASKS = 10_000;

const word = z.string().trim().min(1, "must not be empty");
const words = z.union([word, z.array(word)], "expected a string or a list of strings").optional();

const taskSchema = z.strictObject({
  name: word.max(100).regex(/^\P{Cc}*$/u, "must be one line of plain text"),
  prompt: word.describe("A packet"),
  depends_on: words.describe("The names of the tasks whose work it starts from"),
  scope: words.describe("As --scope"),
  done_when: words.describe("As --done-when"),
  tool: word.optional(),
  tier: word.optional(),
  model: word.optional(),
  role: word.optional(),
  mode: z
    .preprocess((mode) => (typeof mode === "string" ? mode.toLowerCase() : mode), z.enum(["parallel", "sequential"]))
    .optional()
    .describe("A sequential task depends on the one before it"),
});

export const batchSchema = z
  .strictObject({ title: z.string().optional(), tasks: z.array(taskSchema).min(1).max(MAX_TASKS) })
  .meta({ title: "Batch", description: "The file that csa batch runs, and a plan's tasks.toml" });

export type WrittenTask = z.infer<typeof taskSchema>;

export interface BatchTask extends Pick<WrittenTask, "name" | "prompt" | "tool" | "tier" | "model" | "role"> {
  dependsOn: string[];
  scope: string[];
  doneWhen: string[];
}
