import type { Admitted, DispatchRequest, Preview } from "../contracts/request.ts";
import { batch } from "./batch/batch.ts";
import { check } from "./check/check.ts";
import { debate } from "./debate/debate.ts";
import type { Host } from "./host.ts";
import { readOrder } from "./order.ts";
import { implement } from "./plan/implement.ts";
import { plan } from "./plan/plan.ts";
import { pullRequest } from "./pr/pr.ts";
import { reviewScope } from "./review/scope.ts";
import { run } from "./run/run.ts";

/** Starts the session that a request asks for: the manager's, or that of the session which hosts it. */
export async function dispatch(asked: DispatchRequest, host?: Host): Promise<Admitted | Preview> {
  const order = await readOrder(asked, { host, dispatch });
  const { request } = order;
  switch (request.kind) {
    case "run":
      return (order.named?.kind === "plan" ? plan : run)({ ...order, request });
    case "plan":
      return plan({ ...order, request });
    case "implement":
      return implement({ ...order, request });
    case "batch":
      return batch({ ...order, request });
    case "review":
      return reviewScope({ ...order, request });
    case "debate":
      return debate({ ...order, request });
    case "check":
      return check({ ...order, request });
    case "pr":
      return pullRequest({ ...order, request });
  }
}
