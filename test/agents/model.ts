import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import { formatToml } from "../../src/system/toml.ts";

/** What every reply is said to cost. */
export const USAGE = { input: 1000, cached: 200, output: 50, reasoning: 10 };

/** What a person types to a manager. Its answer has no report. */
export const WISH = "Please have the greeting corrected";

/**
 * A model on loopback. Each new prompt gets the next of `answers`: steps to `run`, and then a `report` to write.
 * A step is a shell command, `{ read: path }`, `{ write: path, text }` or any `{ call }`. Like a real model, it knows
 * the report's path and the nonce only from the prompt.
 */
export async function startModel(wire) {
  const model = {
    answers: [],
    /** One for each prompt: what was asked, the history before it, and what each command printed. */
    turns: [],
    replies: 0,
    /** If set, the `status`, `headers` and `error` with which every request is refused. */
    refusal: undefined,
    /** Requests for anything else, to this host or, as the proxy, to another. */
    strays: [],
  };

  function reply({ history, ...settings }) {
    const start = history.findLastIndex(
      ({ from, text }) => from === "user" && (last(NONCE, text) || text.includes(WISH)),
    );
    const prompt = history[start].text;
    let turn = model.turns.find((known) => known.prompt === prompt);
    if (!turn) {
      const commands = commandsFor(model.answers.shift(), prompt);
      turn = { ...settings, prompt, before: history.slice(0, start), commands, outputs: [] };
      model.turns.push(turn);
    }
    const output = history.slice(start).findLast(({ from }) => from === "shell")?.text;
    const poll = output && wire.poll?.(output);
    if (poll) return { call: poll };
    if (output !== undefined) turn.outputs.push(output);
    const command = turn.commands[turn.outputs.length];
    return command ? { call: callFor(wire, command) } : { text: "Done." };
  }

  async function serve(request, response) {
    const [path] = request.url.split("?");
    if (request.method !== "POST" || !wire.path.test(path)) {
      model.strays.push(`${request.method} ${request.url}`);
      return refuse(response, { status: 404, error: { message: "No such path" } });
    }
    const body = await json(request);
    const asked = { ...wire.read(body, request.headers, path), body };
    if (!asked.key) return refuse(response, { status: 401, error: { message: "No key was sent" } });
    if (model.refusal) return refuse(response, model.refusal);
    const events = wire.events({ ...reply(asked), id: ++model.replies, model: asked.model, usage: USAGE });
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(
      events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join(""),
    );
  }

  const server = http.createServer((request, response) => {
    serve(request, response).catch(({ message }) => refuse(response, { status: 400, error: { message } }));
  });
  server.on("connect", (request, socket) => {
    model.strays.push(`CONNECT ${request.url}`);
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() });
}

const NONCE = /^\s*attempt_nonce = "([^"]+)"/gm;
const REPORT_PATH = /^\s*(\/.*\/result\.toml)$/gm;

/** The instructions come last, after whatever the prompt quotes. */
function last(pattern, text) {
  return [...text.matchAll(pattern)].at(-1)?.[1];
}

function commandsFor(answer, prompt) {
  if (!answer) throw new Error("The script has no answer left for this prompt");
  const { run = [], report } = answer;
  if (!report) return run;
  const text = formatToml({ ...report, result: { ...report.result, attempt_nonce: last(NONCE, prompt) } });
  return [...run, { write: last(REPORT_PATH, prompt), text }];
}

/** A tool's own file tools are used where it has them. */
function callFor(wire, step) {
  if (typeof step === "string") return wire.shell(step);
  if (step.call) return step.call;
  if (step.read) return wire.readFile?.(step.read) ?? wire.shell(`cat '${step.read}'`);
  return wire.writeFile?.(step.write, step.text) ?? wire.shell(`cat > '${step.write}' <<'TEXT'\n${step.text}TEXT`);
}

function refuse(response, { status, headers, error }) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ type: "error", error: { type: "error", code: status, ...error } }));
}
