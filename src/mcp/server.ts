// The entry point of dist/mcp.cjs. Stdout is the protocol's alone.
import { ProtocolError, ProtocolErrorCode, Server, type ServerContext } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import manifest from "../../package.json" with { type: "json" };
import { agentChannel } from "../client/ask.ts";
import { type Progress, progressLine } from "../session/progress.ts";
import { listTools } from "./arguments.ts";
import { callTool } from "./call.ts";
import { bindToEmployee, dropBlankVariables } from "./environment.ts";
import { defaultFolder } from "./folder.ts";
import { TOOLS, type ToolName } from "./tools.ts";

export interface Settings {
  /** In place of the client's roots and the folder where the server started. */
  folder?: string;
  /** How long a call waits. */
  seconds?: number;
}

const INSTRUCTIONS =
  "Delegate coding tasks to other agents, and get checked verdicts. A brief ends with the next step as a `csa` command: call the tool of that name, with the id as `session`. A session may run for an hour: keep waiting on it, and do not dispatch it again.";

/** These allow a call at least 300 s. The SDKs that the others are built on allow 60 s. */
const PATIENT_CLIENTS = /^(claude-code|codex-mcp-client|gemini-cli)/;
const WAIT_SECONDS = { patient: 270, other: 50 };

const ROOTS_TIMEOUT_MS = 5000;

export function serve(settings: Settings): void {
  dropBlankVariables();
  bindToEmployee();
  serveStdio(() => createServer(settings));
}

/** The low-level server, as the other would list every bound of every argument. */
function createServer({ folder, seconds }: Settings): Server {
  const server = new Server(
    { name: "csa", version: manifest.version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler("tools/list", () => ({ tools: listTools() }));
  server.setRequestHandler("tools/call", ({ params: { name, arguments: given = {} } }, context) => {
    if (!Object.hasOwn(TOOLS, name))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${name}.`);
    const patient = PATIENT_CLIENTS.test(server.getClientVersion()?.name ?? "");
    return callTool(name as ToolName, given, {
      seconds: seconds ?? WAIT_SECONDS[patient ? "patient" : "other"],
      signal: context.mcpReq.signal,
      onProgress: notifier(context),
      folder: async () => folder ?? defaultFolder(process.cwd(), await rootsOf(server)),
    });
  });
  return server;
}

function notifier({ mcpReq: request }: ServerContext): ((progress: Progress) => void) | undefined {
  const progressToken = request._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let sent = 0;
  return (progress) => {
    const params = { progressToken, progress: ++sent, message: `${progress.session}: ${progressLine(progress)}` };
    request.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}

async function rootsOf(server: Server): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots || agentChannel()) return [];
  try {
    return (await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS })).roots.map(({ uri }) => uri);
  } catch {
    // Newer revisions of the protocol have no such request.
    return [];
  }
}
