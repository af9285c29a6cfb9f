// Node gives a child sockets for its output, and on Linux `echo x > /dev/stderr` fails on a socket.
// A named pipe behaves as scripts expect, and can be emptied without waiting for a daemon to let go of it.
import fs from "node:fs";
import net from "node:net";
import { execa } from "execa";
import { hasCode } from "./errors.ts";

export type Sink = (chunk: Buffer) => void;

export interface Pipe {
  /** For the child to write to. */
  fd: number;
  /** Passes on what is left, and stops reading. */
  close(): void;
}

/** More than a pipe can hold, so anything beyond it comes from a process that got away. */
const MOST_LEFT_BYTES = 1024 * 1024;

export async function makePipes(files: readonly string[]): Promise<void> {
  const missing = files.filter((file) => !fs.existsSync(file));
  if (missing.length > 0) await execa("mkfifo", missing, { env: { PATH: `${process.env.PATH}:/usr/bin:/bin` } });
}

export function openPipe(file: string, sink: Sink): Pipe {
  const reader = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const fd = fs.openSync(file, fs.constants.O_WRONLY);
  const socket = new net.Socket({ fd: reader, readable: true, writable: false }).on("data", sink);
  const close = (): void => {
    const left = Buffer.allocUnsafe(MOST_LEFT_BYTES);
    try {
      sink(left.subarray(0, fs.readSync(reader, left)));
    } catch (error) {
      if (!hasCode(error, "EAGAIN")) throw error;
    } finally {
      socket.destroy();
      fs.closeSync(fd);
    }
  };
  return { fd, close };
}
