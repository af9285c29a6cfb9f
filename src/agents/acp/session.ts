import { type ClientContext, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { isOutage } from "../../contracts/failure.ts";
import type { Call } from "../adapter.ts";
import { checked, Failure, failureOf } from "./failure.ts";
import { type Offer, offerSchema } from "./model.ts";

const capability = z.object({}).optional().catch(undefined);

const greetingSchema = z.object({
  protocolVersion: z.number(),
  agentInfo: z.object({ name: z.string() }).optional().catch(undefined),
  agentCapabilities: z
    .object({
      loadSession: z.boolean().optional().catch(undefined),
      sessionCapabilities: z.object({ resume: capability, additionalDirectories: capability }).nullish(),
    })
    .nullish(),
});

type Greeting = z.infer<typeof greetingSchema>;

export interface Session extends Offer {
  sessionId: string;
  /** What to resume it by, if the agent can. */
  conversation?: string;
}

/** Offers no capability: the supervisor is not confined, so it must touch no file and run no command for an agent. */
export async function greet(agent: ClientContext): Promise<Greeting> {
  const hello = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} };
  const greeting = await checked(greetingSchema, agent.request("initialize", hello));
  if (greeting.protocolVersion === PROTOCOL_VERSION) return greeting;
  throw new Failure(`It speaks version ${greeting.protocolVersion} of the protocol, and csa ${PROTOCOL_VERSION}.`);
}

export async function openSession(
  agent: ClientContext,
  { agentCapabilities }: Greeting,
  { workspace, sessionDir, conversation }: Pick<Call, "workspace" | "sessionDir" | "conversation">,
): Promise<Session> {
  const { resume, additionalDirectories } = agentCapabilities?.sessionCapabilities ?? {};
  const method = resume ? "session/resume" : agentCapabilities?.loadSession ? "session/load" : undefined;
  const setup = {
    cwd: workspace,
    mcpServers: [],
    ...(additionalDirectories && { additionalDirectories: [sessionDir] }),
  };
  // Resumed in another folder, an agent may go on working in the old one, so the folder is part of the name.
  const prefix = `${workspace}#`;
  if (conversation === undefined) {
    const session = await checked(offerSchema.extend({ sessionId: z.string() }), agent.request("session/new", setup));
    return { ...session, conversation: method && prefix + session.sessionId };
  }

  if (!method || !conversation.startsWith(prefix)) throw new Failure("It cannot resume here.", "forgotten");
  const sessionId = conversation.slice(prefix.length);
  try {
    return { ...(await checked(offerSchema, agent.request(method, { sessionId, ...setup }))), sessionId };
  } catch (error) {
    // Agents do not agree on a code for a session that they no longer have.
    const failure = failureOf(error);
    throw failure && !isOutage(failure) ? new Failure(failure.message, "forgotten") : error;
  }
}
