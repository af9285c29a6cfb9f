// The line in a claim's `owner` file: `id | role | task | status | time`.
import { head, oneLine } from "../../system/text.ts";

const MAX_FIELD_BYTES = 300;

export interface Owner {
  id: string;
  role: string;
  task: string;
  status: string;
  time: string;
}

/** Text that stays one field for whoever splits the line at its bars. */
export function field(text: string): string {
  return head(oneLine(text).replaceAll("|", "/"), MAX_FIELD_BYTES);
}

export function formatOwner({ id, role, task, status, time }: Owner): string {
  return `${[id, role, task, status, time].map(field).join(" | ")}\n`;
}

/** Other tools write these too: a task may hold bars, and a line may be cut short. Undefined if it names nobody. */
export function parseOwner(text: string): Owner | undefined {
  const [id = "", role = "", ...rest] = text.split("|").map(oneLine);
  const [status = "", time = ""] = rest.splice(Math.max(1, rest.length - 2));
  return id ? { id, role, task: rest.join(" | "), status, time } : undefined;
}

export function now(): string {
  return new Date().toISOString().replace(/\.\d+Z$/, "Z");
}

export function describeOwner(owner: Owner | undefined): string {
  if (!owner) return "someone who has written no owner file";
  const about = [owner.role, owner.task && `"${owner.task}"`, owner.status].filter(Boolean).map(field);
  return about.length > 0 ? `${field(owner.id)} (${about.join(", ")})` : field(owner.id);
}
