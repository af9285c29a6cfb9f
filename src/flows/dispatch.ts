import type { Admitted, DispatchRequest, Preview } from "../contracts/request.ts";
import type { Host } from "./host.ts";
import { readOrder } from "./order.ts";
import { run } from "./run/run.ts";

/** Starts the session that a request asks for: the manager's, or that of the session which hosts it. Only its own kind is loaded. */
export async function dispatch(asked: DispatchRequest, host?: Host): Promise<Admitted | Preview> {
  const order = await readOrder(asked, { host, dispatch });
  const { request } = order;
  switch (request.kind) {
    case "run":
      return (order.named?.kind === "plan" ? (await import("./plan/plan.ts")).plan : run)({ ...order, request });
    case "plan":
      return (await import("./plan/plan.ts")).plan({ ...order, request });
    case "implement":
      return (await import("./plan/implement.ts")).implement({ ...order, request });
    case "batch":
      return (await import("./batch/batch.ts")).batch({ ...order, request });
    case "review":
      return (await import("./review/scope.ts")).reviewScope({ ...order, request });
    case "debate":
      return (await import("./debate/debate.ts")).debate({ ...order, request });
    case "check":
      return (await import("./check/check.ts")).check({ ...order, request });
    case "pr":
      return (await import("./pr/pr.ts")).pullRequest({ ...order, request });
  }
}
