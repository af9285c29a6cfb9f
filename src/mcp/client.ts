// What the client says of itself: once at the start, or since the protocol of 2026 with every request.
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type Root,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";

interface Envelope {
  [CLIENT_INFO_META_KEY]?: Implementation;
  [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities;
}

/** These allow a call at least 300 s. The SDKs that others are built on allow 60 s. */
const PATIENT = /^(claude-code|codex-mcp-client|gemini-cli-mcp-client)$/;

const ROOTS_TIMEOUT_MS = 5000;

/** How long a call may wait, and still be answered before the client gives up. */
export function secondsAllowed(server: Server, { mcpReq }: ServerContext): number {
  const client = (mcpReq.envelope as Envelope | undefined)?.[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
  return PATIENT.test(client?.name ?? "") ? 270 : 50;
}

/** The folders that it has open; or the answer that has a newer client repeat its call with them. */
export async function rootsOf(server: Server, { mcpReq }: ServerContext): Promise<Root[] | InputRequiredResult> {
  const stated = (mcpReq.envelope as Envelope | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
  if (!(stated ?? server.getClientCapabilities())?.roots) return [];
  if (!stated) return (await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS }).catch(() => {}))?.roots ?? [];
  if (!mcpReq.inputResponses) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
  const answer = inputResponse(mcpReq.inputResponses, "roots");
  return answer.kind === "roots" ? answer.roots : [];
}
