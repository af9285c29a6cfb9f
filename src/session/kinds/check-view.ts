import type { Task } from "../../contracts/task.ts";
import { shellWord } from "../../system/text.ts";
import type { Session } from "../session.ts";

/** What follows a `csa check`: it has nothing to land, and no employee to follow up with. */
export function nextAfterCheck(
  { id, ruling }: Session,
  { of, whole, again, lane }: NonNullable<Task["check"]>,
): string {
  if (ruling?.decision === "approve") {
    if (lane) return `csa lane commit --as ${shellWord(lane)} -m "<message>"`;
    if (of !== "edit") return "csa push";
    return whole
      ? 'git add -A && git commit -m "<message>"'
      : 'git add <the files> && git commit -m "<message>" <the files>';
  }
  const open = ["review_unavailable", "review_split", "preexisting_failure", "manager_decision"].includes(
    ruling?.reasons[0]?.code ?? "",
  );
  return open ? `csa decide ${id} <approve|reject> --reason "<why>"` : again;
}
