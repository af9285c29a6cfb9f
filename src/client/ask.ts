// Starts a supervisor without execa, whose loading alone would double the time of a client.
import { spawn } from "node:child_process";
import type { Answer, Reply, Request } from "../contracts/request.ts";
import { CHANNEL_VARIABLE, sendRequest } from "../session/channel.ts";
import { UserError } from "../system/errors.ts";
import { parseJson } from "../system/json.ts";
import { packagePath } from "../system/state.ts";

/** The folder through which this process reaches its supervisor, if an agent of csa started it. */
export function agentChannel(): string | undefined {
  return process.env[CHANNEL_VARIABLE] || undefined;
}

/** Puts a request to the agent's own supervisor, or else to a new one. */
export async function ask<R extends Request>(request: R): Promise<Answer<R>> {
  const channel = agentChannel();
  const reply = await (channel ? sendRequest(channel, request) : askNewSupervisor(request));
  if ("refusal" in reply) throw new UserError(reply.refusal.cause, reply.refusal.fix, reply.refusal.exitCode);
  if ("bug" in reply) throw new Error(`In the supervisor: ${reply.bug}`);
  return reply.answer as Answer<R>;
}

function askNewSupervisor(request: Request): Promise<Reply> {
  const supervisor = spawn(process.execPath, [packagePath("dist/launch-supervisor.cjs")], { detached: true, cwd: "/" });
  const heard = { stdout: "", stderr: "" };
  supervisor.stdin.on("error", () => {}).end(JSON.stringify(request));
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
    supervisor.stdout.destroy();
    supervisor.stderr.destroy();
    supervisor.unref();
  });
}
