import type { Answers, Query } from "../contracts/org-request.ts";
import { until } from "../system/until.ts";
import { agentChannel, ask } from "./ask.ts";

export async function askOrg<Asked extends Query>(cwd: string, query: Asked): Promise<Answers[Asked["action"]]> {
  return (await ask({ kind: "org", cwd, query })) as Answers[Asked["action"]];
}

/** Whether it came to hold before the deadline, which is a time as `Date.now` gives it. */
export function holdsBy(deadline: number, folder: string, holds: () => boolean): Promise<boolean> {
  return until(folder, () => holds() || (Date.now() < deadline && undefined));
}

/** An agent gives up its slot for the wait, since whoever it waits for may need one. */
export async function whileIdle<T>(wait: () => Promise<T>): Promise<T> {
  if (!agentChannel()) return wait();
  await ask({ kind: "idle", idle: true });
  return wait().finally(() => ask({ kind: "idle", idle: false }));
}
