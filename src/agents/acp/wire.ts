// In place of the SDK's own framing, which answers every stray line, gives up at a long one and queues without limit.
import { PassThrough, type Readable } from "node:stream";
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import { parseJson } from "../../system/json.ts";
import { jsonLines } from "../../system/output.ts";
import type { Sink } from "../../system/pipe.ts";
import { Failure } from "./failure.ts";

export interface Wire {
  /** The SDK's end. It gets requests and replies. */
  stream: Stream;
  stdin: Readable;
  stdout: Sink;
  endInput(): void;
  /** The SDK still gets what has been read. */
  endOutput(): void;
}

const MAX_BACKLOG_BYTES = 32 * 1024 * 1024;
/** A waiting message takes more room than its text. */
const LEAST_MESSAGE_BYTES = 4096;

/** Notifications are passed on as they are read, so no number of them can pile up. */
export function openWire(notified: (message: unknown) => void): Wire {
  const stdin = new PassThrough();
  let inbox: ReadableStreamDefaultController<AnyMessage> | undefined;
  const readable = new ReadableStream<AnyMessage>(
    {
      start: (controller) => {
        inbox = controller;
      },
      cancel: () => {
        inbox = undefined;
      },
    },
    { highWaterMark: MAX_BACKLOG_BYTES, size: (message) => LEAST_MESSAGE_BYTES + JSON.stringify(message).length },
  );
  const writable = new WritableStream<AnyMessage>({
    write: (message) => {
      if (!stdin.writableEnded) stdin.write(`${JSON.stringify(message)}\n`);
    },
  });

  const receive = (message: unknown): void => {
    if (!isMessage(message)) return;
    if (!("id" in message)) notified(message);
    else if ((inbox?.desiredSize ?? 0) > stdin.writableLength) inbox?.enqueue(message);
    else {
      inbox?.error(new Failure("It sent requests faster than it took the answers."));
      inbox = undefined;
    }
  };
  return {
    stream: { readable, writable },
    stdin,
    stdout: jsonLines(receive, (start) => receive(envelopeOf(start))),
    endInput: () => stdin.end(),
    endOutput: () => {
      inbox?.close();
      inbox = undefined;
    },
  };
}

function isMessage(value: unknown): value is AnyMessage {
  return typeof value === "object" && value !== null && "jsonrpc" in value;
}

/** An oversized message without its content. The SDK finds that invalid, so neither side waits for ever. */
function envelopeOf(start: string): unknown {
  return parseJson(start.replace(/,\s*"(params|result|error)"\s*:.*/s, "}"));
}
