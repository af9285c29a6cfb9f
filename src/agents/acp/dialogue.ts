// One turn with an agent that speaks the Agent Client Protocol. With the SDK, this is a bundle of its own.
import { client } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Usage } from "../../contracts/usage.ts";
import { messageOf } from "../../system/errors.ts";
import type { Sink } from "../../system/pipe.ts";
import type { Input } from "../../system/process.ts";
import type { Call, News } from "../adapter.ts";
import { checked, Failure, failureOf, failureOfStop } from "./failure.ts";
import { chooseModel } from "./model.ts";
import { answerPermission, type ToolCall } from "./permission.ts";
import { greet, openSession } from "./session.ts";
import { readUpdate } from "./updates.ts";
import { tokensIn } from "./usage.ts";
import { openWire } from "./wire.ts";

export interface Dialogue {
  stdin: Input;
  stdout: Sink;
  /** Aborted when there is nothing more to say, so that the agent can be ended. */
  over: AbortSignal;
  /** Called once the process has gone, to hear the last of its news. */
  close(): Promise<void>;
}

/** A program that was started without its flag for the protocol would wait out the whole attempt. */
const GREETING_SECONDS = 180;

/** Its tokens are those of the turn's last model call alone. */
const MISCOUNTS_TOKENS = "OpenCode";

const REMEMBERED_CALLS = 32;

const replySchema = z.object({ stopReason: z.string(), usage: z.unknown().optional() });

/** The last news has `finished`, unless the process went first. */
export function openDialogue(call: Call, prompt: string, hear: (news: News) => void): Dialogue {
  /** The session, while its turn runs. Updates before that are history being replayed. */
  let prompted: string | undefined;
  let interrupted = false;
  let cost: Usage | undefined;
  let calls: ToolCall[] = [];

  const wire = openWire((message) => {
    const update = prompted === undefined ? {} : readUpdate(message, prompted);
    if (update.call) calls = [update.call, ...calls].slice(0, REMEMBERED_CALLS);
    if (update.steps?.length) hear({ steps: update.steps });
    if (update.model) hear({ model: update.model });
    cost = update.cost ?? cost;
    if (update.cost) hear({ usage: cost });
  });
  const connection = client({ name: "csa" })
    .onRequest("session/request_permission", ({ params: { toolCall, options } }) => {
      if (interrupted) return { outcome: { outcome: "cancelled" } };
      // A request need only say what has changed since the call was announced.
      const announced = calls.find(({ toolCallId }) => toolCallId === toolCall.toolCallId);
      const [kind, locations] = [toolCall.kind ?? announced?.kind, toolCall.locations ?? announced?.locations];
      return answerPermission({ ...toolCall, kind, locations }, options, call);
    })
    .connect(wire.stream);
  const { agent } = connection;

  const talk = async (): Promise<News> => {
    const mute = new Failure(`It did not answer in ${GREETING_SECONDS} s. Do its arguments turn the protocol on?`);
    const timer = setTimeout(() => connection.close(mute), GREETING_SECONDS * 1000);
    const greeting = await greet(agent).finally(() => clearTimeout(timer));
    const session = await openSession(agent, greeting, call);
    hear({ model: await chooseModel(agent, session, call), conversation: session.conversation });
    prompted = session.sessionId;
    const turn = agent.request("session/prompt", { sessionId: prompted, prompt: [{ type: "text", text: prompt }] });
    const { stopReason, usage } = await checked(replySchema, turn);
    const tokens = greeting.agentInfo?.name === MISCOUNTS_TOKENS ? undefined : tokensIn(usage);
    return { usage: { ...tokens, ...cost }, failure: failureOfStop(stopReason), finished: true };
  };

  const over = new AbortController();
  const talked = talk()
    .catch((error): News | undefined => {
      const failure = failureOf(error);
      // Why the connection closed is better told by how the process ended.
      if (!failure && connection.signal.aborted) return undefined;
      return { failure: failure ?? { kind: "other", message: messageOf(error) }, finished: true };
    })
    .then((news) => {
      prompted = undefined;
      if (news) hear(news);
      connection.close();
      wire.endInput();
      over.abort();
    });

  const interrupt = (): void => {
    interrupted = true;
    if (prompted === undefined) connection.close();
    else agent.notify("session/cancel", { sessionId: prompted }).catch(() => {});
  };
  const close = (): Promise<void> => {
    wire.endOutput();
    return talked;
  };
  return { stdin: { stream: wire.stdin, interrupt }, stdout: wire.stdout, over: over.signal, close };
}
