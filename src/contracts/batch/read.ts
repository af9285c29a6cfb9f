import { UserError } from "../../system/errors.ts";
import { count, normalizeSaved, oneLine, some } from "../../system/text.ts";
import { parseToml } from "../../system/toml.ts";
import { inLowerCase } from "../keys.ts";
import { validate } from "../validate.ts";
import { readChecklist } from "./checklist.ts";
import { type BatchTask, batchSchema, MAX_TASKS, type WrittenTask } from "./tasks.ts";

const FORMS = 'A batch is TOML with [[tasks]] that each have a name and a prompt, or Markdown with "- [ ]" items.';

/** The tasks of a batch file. Their names are unique, and each dependency is one of them. */
export function readBatch(source: string, file = ""): BatchTask[] {
  const text = normalizeSaved(source);
  const isToml = /\.toml$/i.test(file) || (!/\.(md|markdown)$/i.test(file) && /^\s*\[\[\s*tasks\s*\]\]/im.test(text));
  return linked(isToml ? fromToml(text) : fromChecklist(text));
}

function fromToml(text: string): WrittenTask[] {
  const parsed = parseToml(text);
  if (!parsed.ok) throw new UserError(`The batch is not valid TOML: ${parsed.problem}`, FORMS);
  const data = inLowerCase(parsed.value, 1) as { tasks?: { name?: unknown }[] };
  const valid = validate(batchSchema, data);
  if (valid.ok) return valid.value.tasks;
  const named = valid.problem.replace(/\btasks\.(\d+)/g, (_, index) => {
    const name = data.tasks?.[index]?.name;
    return typeof name === "string" ? `tasks."${oneLine(name).slice(0, 100)}"` : `tasks.(number ${Number(index) + 1})`;
  });
  throw new UserError(`The batch is not valid: ${named}.`, FORMS);
}

function fromChecklist(text: string): WrittenTask[] {
  const tasks = readChecklist(text);
  if (!tasks) throw new UserError("The batch has no tasks.", FORMS);
  if (tasks.length === 0)
    throw new UserError("Every item of the checklist is ticked.", 'Add an open one: "- [ ] ...".');
  if (tasks.length > MAX_TASKS)
    throw new UserError(`The batch has ${count(tasks.length, "task")}.`, `Split it: the limit is ${MAX_TASKS}.`);
  return tasks;
}

/** Names are the same in any letter case. */
function linked(tasks: WrittenTask[]): BatchTask[] {
  const names = new Map<string, string>();
  for (const { name } of tasks) {
    if (names.has(name.toLowerCase()))
      throw new UserError(`Two tasks have the name "${name}".`, "Give each task a name of its own.");
    names.set(name.toLowerCase(), name);
  }
  return tasks.map(({ depends_on = [], scope = [], done_when = [], mode, ...task }, index) => {
    const before = mode === "sequential" ? (tasks[index - 1]?.name ?? []) : [];
    const dependsOn = [depends_on, before].flat().map((wanted) => {
      const name = names.get(wanted.toLowerCase());
      if (name !== undefined) return name;
      throw new UserError(
        `The task "${task.name}" depends on "${oneLine(wanted)}", and there is no such task.`,
        `The tasks are ${some([...names.values()])}.`,
      );
    });
    return { ...task, dependsOn: [...new Set(dependsOn)], scope: [scope].flat(), doneWhen: [done_when].flat() };
  });
}
