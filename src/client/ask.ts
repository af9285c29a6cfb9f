// Starts a supervisor without execa, whose loading alone would double the time of a client.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Writable } from "node:stream";
import type { Answer, Reply, Request } from "../contracts/request.ts";
import { CHANNEL_VARIABLE, sendRequest } from "../session/channel.ts";
import { UserError } from "../system/errors.ts";
import { parseJson } from "../system/json.ts";
import { SUPERVISOR, takeSupervisor } from "./spare.ts";

/** The folder through which this process reaches its supervisor, if an agent of csa started it. */
export function agentChannel(): string | undefined {
  return process.env[CHANNEL_VARIABLE] || undefined;
}

/**
 * Puts a request to the agent's own supervisor, or else to a new one. `disown` keeps that out of this process's
 * descendants, which some programs end along with it.
 */
export async function ask<R extends Request>(request: R, { disown = false } = {}): Promise<Answer<R>> {
  const channel = agentChannel();
  const reply = await (channel ? sendRequest(channel, request) : askNewSupervisor(request, disown));
  if ("refusal" in reply) throw new UserError(reply.refusal.cause, reply.refusal.fix, reply.refusal.exitCode);
  if ("bug" in reply) throw new Error(`In the supervisor: ${reply.bug}`);
  return reply.answer as Answer<R>;
}

function askNewSupervisor(request: Request, disown: boolean): Promise<Reply> {
  const { supervisor, input } = startSupervisor(disown);
  const heard = { stdout: "", stderr: "" };
  input.on("error", () => {}).end(JSON.stringify(request));
  return new Promise<Reply>((resolve, reject) => {
    supervisor.stderr.setEncoding("utf8").on("data", (chunk) => {
      heard.stderr += chunk;
    });
    supervisor.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      heard.stdout += chunk;
      if (chunk.endsWith("\n")) resolve(parseJson(heard.stdout.trimEnd().split("\n").at(-1) ?? "") as Reply);
    });
    supervisor.on("error", reject).on("close", (code, signal) => {
      reject(
        new UserError(
          `The supervisor ended (${signal ?? code}) before it answered. ${heard.stderr.slice(-2000)}`.trim(),
          "See `csa session list`, and try again.",
        ),
      );
    });
  }).finally(() => {
    for (const stream of [input, supervisor.stdout, supervisor.stderr]) stream.destroy();
    supervisor.unref();
  });
}

function startSupervisor(disown: boolean): { supervisor: ChildProcessWithoutNullStreams; input: Writable } {
  if (!disown) {
    const supervisor = takeSupervisor();
    return { supervisor, input: supervisor.stdin };
  }
  // Node closes a child's stdin when the child exits, as this shell does at once.
  const args = ["-c", '"$0" "$1" <&3 3<&- &', ...SUPERVISOR];
  const shell = spawn("/bin/sh", args, { detached: true, cwd: "/", stdio: ["pipe", "pipe", "pipe", "pipe"] });
  return { supervisor: shell, input: shell.stdio[3] as Writable };
}
