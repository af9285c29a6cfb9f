// The official client, connected to the built `csa mcp`.
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CSA } from "./project.ts";

/** `revision` pins the newer protocol. `faults` gets whatever on stdout is not the protocol. */
export async function connect(onTestFinished, project, { args = [], cwd = project.root, roots, revision } = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: roots ? { roots: {} } : {}, ...(revision && { versionNegotiation: { mode: { pin: revision } } }) },
  );
  const listed = () => ({ roots: roots.map((root) => ({ uri: pathToFileURL(root).href })) });
  if (roots) client.setRequestHandler("roots/list", listed);
  const faults = [];
  client.onerror = (error) => faults.push(error);
  const transport = new StdioClientTransport({ command: CSA, args: ["mcp", ...args], cwd, env: project.env });
  await client.connect(transport);
  onTestFinished(() => client.close());

  async function call(name, input = {}, options = {}) {
    const { content, structuredContent, isError = false } = await client.callTool({ name, arguments: input }, options);
    return { ...structuredContent, text: content[0].text, isError };
  }
  return { client, call, faults, pid: transport.pid };
}
