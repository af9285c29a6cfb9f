// The detached process that does the work. It reads one request from stdin, replies on
// stdout, and lives on until the sessions that the request started are done.

import { text } from "node:stream/consumers";
import { type Answer, type Request, requestSchema } from "./contracts/request.ts";
import { requireOptions } from "./contracts/validate.ts";
import { dispatch } from "./flows/dispatch.ts";
import { kill } from "./flows/kill.ts";
import { reply } from "./flows/reply.ts";
import { milestones, shutdown } from "./flows/supervise.ts";
import { parseJson } from "./system/json.ts";
import { createState } from "./system/state.ts";

async function answer(data: unknown): Promise<Answer<Request>> {
  const request = requireOptions(requestSchema, data);
  createState();
  switch (request.kind) {
    case "decide":
      return (await import("./flows/settle.ts")).decideAsManager(request);
    case "land":
      return (await import("./flows/settle.ts")).land(request.session);
    case "kill":
      return kill(request.session);
    case "clean":
      return (await import("./flows/clean.ts")).clean(request.days);
    case "recover":
      return (await import("./flows/recover.ts")).recover(request.session);
    case "org":
      return (await import("./flows/org/answer.ts")).answerOrg(request);
    case "idle":
      return null;
    default:
      return dispatch(request);
  }
}

/** `whenWarm` is called once a session's work is done, and so everything that the next one needs has been compiled. */
export async function serve(whenWarm: () => void): Promise<void> {
  // Before the decision is out, since whoever waits for that may then remove the state.
  milestones.once("worked", whenWarm);
  const request = parseJson(await text(process.stdin));
  // The client may be gone by now, and the session goes on without it.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  if (!request) return;
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.on(signal, () =>
      shutdown.abort({ code: "interrupted", message: `The supervisor got ${signal}. The work so far is kept.` }),
    );
  }
  process.stdout.write(`${JSON.stringify(await reply(() => answer(request)))}\n`);
}

/** A worker is a supervisor too, in the process of `csa worker`. */
export function loadWorker(): Promise<typeof import("./flows/cluster/worker.ts")> {
  return import("./flows/cluster/worker.ts");
}
