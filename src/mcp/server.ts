// The entry point of dist/mcp.cjs. Stdout is the protocol's alone.
import { ProtocolError, ProtocolErrorCode, Server, type ServerContext } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import manifest from "../../package.json" with { type: "json" };
import { agentChannel } from "../client/ask.ts";
import { type Progress, progressLine } from "../session/progress.ts";
import { listTools } from "./arguments.ts";
import { callTool, needsFolder } from "./call.ts";
import { rootsOf, secondsAllowed } from "./client.ts";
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
  server.setRequestHandler("tools/call", async ({ params: { name, arguments: given = {} } }, context) => {
    if (!Object.hasOwn(TOOLS, name))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${name}.`);
    const tool = name as ToolName;
    const roots = folder || agentChannel() || !needsFolder(tool, given) ? [] : await rootsOf(server, context);
    if (!Array.isArray(roots)) return roots;
    return callTool(tool, given, {
      seconds: seconds ?? secondsAllowed(server, context),
      signal: context.mcpReq.signal,
      onProgress: notifier(context),
      folder: () => folder ?? defaultFolder(process.cwd(), roots),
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
