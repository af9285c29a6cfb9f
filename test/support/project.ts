// A throwaway home and repository with scripted agents, and the built `csa` to run in it.
import { randomInt } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import toml from "@iarna/toml";
import { execa, execaSync } from "execa";
import { test as base, expect, vi } from "vitest";
import { remove } from "../../src/system/files.ts";
import { keepCompiled, lendCompiled } from "./compiled.ts";

export const CSA = path.resolve(import.meta.dirname, "../../bin/csa.js");

const trial = ["--ro-bind", "/", "/", "--proc", "/proc", "--unshare-pid", "--unshare-net", "true"];
export const HAS_SANDBOX = execaSync("bwrap", trial, { reject: false }).exitCode === 0;

export const TASK =
  "Objective: lib/double.sh should double its argument.\nScope: lib/\nDone when: `sh verify.sh` passes\n";
export const OPEN_TASK = TASK.replace("Scope: lib/\n", "");
export const MENDED = "echo $(($1 * 2))\n";

const FILES = {
  "lib/double.sh": "echo $(($1 + 2))\n",
  "verify.sh": 'got=$(sh lib/double.sh 5); [ "$got" = 10 ] || { echo "double 5 gave $got"; exit 1; }\n',
  "notes.txt": "one\ntwo\nthree\nfour\nfive\nsix\nseven\n",
  ".gitignore": "out/\nnode_modules/\n.env\n",
};

const EXIT = { approve: 0, reject: 1, escalate: 3, null: 4 };

class Project {
  top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "csa-test-")));
  root = path.join(this.top, "the project");
  home = path.join(this.top, "home");
  notes = path.join(this.top, "notes");
  state = path.join(this.home, ".local/state/csa-runner");
  /** A duration for `sleep` by which this project's processes can be found. */
  forever = `900.${randomInt(1e8, 1e9)}`;
  env = { HOME: this.home, PATH: `${this.top}/bin:/usr/bin:/bin`, TMPDIR: os.tmpdir() };

  async create({ author = "finish", reviewer, files = {}, hooks = {}, config = {} }) {
    for (const folder of [this.notes, `${this.top}/bin`]) fs.mkdirSync(folder);
    fs.symlinkSync(process.execPath, `${this.top}/bin/node`);
    const tools = {
      author: this.agent("author", author),
      ...(reviewer && { reviewer: this.agent("reviewer", reviewer) }),
    };
    this.configure({
      ...config,
      run: { tool: "author", ...config.run },
      review: { tool: reviewer ? "reviewer" : "none", ...config.review },
      sandbox: { enabled: HAS_SANDBOX, ...config.sandbox },
      tools: { ...tools, ...config.tools, author: { ...tools.author, ...config.tools?.author } },
    });
    this.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
    for (const [name, text] of Object.entries({ ...FILES, ...files })) this.write(name, text);
    this.start = await this.sh("git init -q -b main; git add -A; git commit -q -m Start; git rev-parse HEAD");
    for (const [name, text] of Object.entries(hooks)) this.write(`.git/hooks/${name}`, `#!/bin/sh\n${text}\n`);
    return this;
  }

  /** Writes an agent's script, and returns its entry for the config. */
  agent(name, script) {
    const library = fs.readFileSync(path.join(import.meta.dirname, "agent.sh"), "utf8");
    const values = `NOTES='${this.notes}' CALLER='${this.root}' FOREVER=${this.forever}`;
    return { command: [this.write(`../${name}.sh`, `#!/bin/sh\n${values}\n${library}\n${script}\n`)] };
  }

  configure(config) {
    this.config = config;
    this.write("../home/.config/csa-runner/config.toml", toml.stringify(config));
  }

  /** A file that starts with `#!` is made executable. */
  write(name, text) {
    const file = path.resolve(this.root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { mode: String(text).startsWith("#!") ? 0o755 : 0o644 });
    return file;
  }

  read(name) {
    return this.has(name) ? fs.readFileSync(path.resolve(this.root, name), "utf8") : undefined;
  }

  has(name) {
    return fs.existsSync(path.resolve(this.root, name));
  }

  note(name) {
    return this.read(path.join(this.notes, name))?.trim();
  }

  prompt(job = "work", attempt = 1, depth = 1) {
    return this.note(`${job}-${depth}-${attempt}.prompt`);
  }

  /** How many agents were started for this job. */
  started(job = "work") {
    return (this.note("started") ?? "").split("\n").filter((line) => line === job).length;
  }

  async sh(script) {
    return (await execa("sh", ["-ec", script], { cwd: this.root, env: this.env, extendEnv: false })).stdout;
  }

  csa(...args) {
    return this.csaWith({}, ...args);
  }

  csaWith(options, ...args) {
    if (/^(run|plan|batch|review|debate|check|role|signal|mcp)$/.test(args[0])) lendCompiled(this.state);
    const stdin = "input" in options ? {} : { stdin: "ignore" };
    return execa(CSA, args, { cwd: this.root, env: this.env, extendEnv: false, reject: false, ...stdin, ...options });
  }

  /** A command's session JSON, with `outcome` as "DECISION CODE...". The exit code has to agree with it. */
  async json(...args) {
    const { stdout, stderr, exitCode } = await this.csa(...args, "--json");
    expect(stdout, stderr).not.toBe("");
    const session = JSON.parse(stdout);
    expect(exitCode, stdout).toBe(EXIT[session.decision]);
    const why = session.reasons.map(({ message }) => message).join("\n");
    return {
      ...session,
      why,
      outcome: [session.decision, ...new Set(session.reasons.map(({ code }) => code))].join(" "),
    };
  }

  run(packet = TASK, ...flags) {
    return this.json("run", packet, ...flags);
  }

  async detach(packet = TASK, ...flags) {
    return (await this.csaWith({ reject: true }, "run", packet, "--detach", ...flags)).stdout;
  }

  until(holds) {
    return vi.waitUntil(holds, { timeout: 30_000, interval: 25 });
  }

  untilHeld() {
    return this.until(() => this.has("../notes/held"));
  }

  release() {
    this.write("../notes/released", "");
  }

  /** The pids of this project's `sleep $FOREVER`. */
  sleepers() {
    const { stdout } = execaSync("ps", ["-A", "-o", "pid=,args="], { lines: true });
    return stdout.filter((row) => row.endsWith(` sleep ${this.forever}`)).map((row) => Number.parseInt(row, 10));
  }

  async expectUntouched() {
    expect(await this.sh("git rev-parse HEAD; git status --porcelain")).toBe(this.start);
  }

  async dispose() {
    const locks = path.join(this.state, "locks");
    const running = () =>
      (fs.existsSync(locks) ? fs.readdirSync(locks) : []).filter((name) => name.startsWith("session-"));
    for (const name of running()) await this.csa("session", "kill", name.slice("session-".length));
    for (const pid of this.sleepers()) process.kill(pid, "SIGKILL");
    await this.until(() => running().length === 0);
    keepCompiled(this.state);
    remove(this.top);
  }
}

export const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern.
  project: async ({}, use) => {
    const made = [];
    await use((options = {}) => {
      made.push(new Project());
      return made.at(-1).create(options);
    });
    for (const project of made) await project.dispose();
  },
  /** Skips the test where bubblewrap cannot start, except in CI. */
  sandbox: async ({ skip, task }, use) => {
    if (!HAS_SANDBOX && process.env.CI) throw new Error("CI needs a working bubblewrap.");
    if (!HAS_SANDBOX) process.stderr.write(`skipped, as it needs bubblewrap: ${task.name}\n`);
    skip(!HAS_SANDBOX, "needs bubblewrap");
    await use("bubblewrap");
  },
}).concurrent;
