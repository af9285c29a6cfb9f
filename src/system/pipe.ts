// Node gives a child sockets for its output, and on Linux `echo x > /dev/stderr` fails on a socket.
// A named pipe behaves as scripts expect, and can be emptied without waiting for a daemon to let go of it.
import fs from "node:fs";
import net from "node:net";
import { execa } from "execa";
import { hasCode } from "./errors.ts";

/** The chunk's memory is reused after the call, so that a flood of output makes no garbage. Copy what is to be kept. */
export type Sink = (chunk: Buffer) => void;

export interface Pipe {
  /** For the child to write to. */
  fd: number;
  /** Passes on what is left, and stops reading. */
  close(): void;
}

const CHUNK_BYTES = 64 * 1024;
/** Enough for the largest pipe, so anything beyond comes from a process that got away. */
const MOST_LEFT_CHUNKS = 16;

export async function makePipes(files: readonly string[]): Promise<void> {
  const missing = files.filter((file) => !fs.existsSync(file));
  if (missing.length > 0) await execa("mkfifo", missing, { env: { PATH: `${process.env.PATH}:/usr/bin:/bin` } });
}

export function openPipe(file: string, sink: Sink): Pipe {
  const reader = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const fd = fs.openSync(file, fs.constants.O_WRONLY);
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const pass = (bytes: number): boolean => {
    sink(buffer.subarray(0, bytes));
    return true;
  };
  const options: net.SocketConstructorOpts & net.ConnectOpts = {
    fd: reader,
    writable: false,
    onread: { buffer, callback: pass },
  };
  // The child keeps this process alive. Where it could not be started, the pipe must not do so for ever.
  const socket = new net.Socket(options).unref();
  const close = (): void => {
    try {
      for (let chunks = 0; chunks < MOST_LEFT_CHUNKS; chunks++) pass(fs.readSync(reader, buffer));
    } catch (error) {
      if (!hasCode(error, "EAGAIN")) throw error;
    } finally {
      socket.destroy();
      fs.closeSync(fd);
    }
  };
  return { fd, close };
}
