import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";

/** The events of one run in `events/`. The real tool printed them, talking to a scripted model; most fields are cut. */
export function captured(adapter, run) {
  const text = fs.readFileSync(new URL(`events/${adapter.name}.txt`, import.meta.url), "utf8");
  const [, ...lines] = text
    .split("\n\n")
    .find((block) => block.startsWith(`# ${run}\n`))
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

export function readerOf(adapter, call = {}) {
  return adapter.reader({ model: "acme/large", workspace: "/ws", ...call });
}

/** All that the runner knows once that run is over. */
export function newsOf(adapter, run, call = {}) {
  return Object.assign({}, ...captured(adapter, run).map(readerOf(adapter, call)));
}

export function homeWith(files = {}) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "csa-adapter-"));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
    fs.writeFileSync(path.join(home, name), text);
  }
  return home;
}

export function commandOf(adapter, call = {}) {
  const usual = { workspace: "/ws", sessionDir: "/session", confined: true, writes: true, mcp: false };
  const promptFile = path.join(homeWith({ "prompt.md": call.prompt ?? "Do it" }), "prompt.md");
  return adapter.command({
    ...usual,
    promptFile,
    timeoutSeconds: 7200,
    ...call,
    env: { HOME: homeWith(), ...call.env },
  });
}

export function valueOf(args, flag) {
  return args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;
}
