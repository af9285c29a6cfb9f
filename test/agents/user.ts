import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { INSTALLED, PACKAGE } from "./install.ts";
import { startModel } from "./model.ts";
import { TOOLS } from "./tools.ts";

/** Not the temp directory, which every sandbox leaves writable. */
const USERS = path.join(PACKAGE, ".cache/agent-tests");

/**
 * A new user with every tool installed and logged in, a scripted model for each, and a repository whose greeting
 * has a typo. Nothing of this machine's environment reaches the tools.
 */
export async function newUser({ config = "", ...setup } = {}) {
  fs.mkdirSync(USERS, { recursive: true });
  const root = fs.mkdtempSync(path.join(USERS, "user-"));
  const temp = fs.mkdtempSync(path.join(os.tmpdir(), "csa-agents-"));
  const [home, repository, bin] = ["my home", "project", "bin"].map((name) => path.join(root, name));
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.resolve(home, name)), { recursive: true });
    fs.writeFileSync(path.resolve(home, name), text);
  };
  const read = (name) =>
    fs.existsSync(path.resolve(home, name)) ? fs.readFileSync(path.resolve(home, name), "utf8") : "";

  const env = { HOME: home, PATH: `${bin}:/usr/bin:/bin`, LANG: "C.UTF-8", TMPDIR: temp };
  const models = {};
  fs.mkdirSync(bin);
  fs.symlinkSync(process.execPath, path.join(bin, "node"));
  for (const tool of TOOLS) {
    const model = await startModel(tool.wire);
    models[tool.name] = model;
    fs.symlinkSync(path.join(INSTALLED, "node_modules/.bin", tool.program), path.join(bin, tool.program));
    for (const [name, text] of Object.entries(tool.files({ url: model.url, ...setup }))) write(name, text);
    // As the proxy, a model also catches whatever is meant for the outside.
    const proxy = { HTTPS_PROXY: model.url, HTTP_PROXY: model.url, NO_PROXY: "127.0.0.1" };
    Object.assign(env, proxy, tool.env(model.url), { [tool.keyVariable]: `key-for-${tool.name}` });
  }
  onTestFinished(async ({ task }) => {
    for (const model of Object.values(models)) model.close();
    if (task.result.state === "fail") console.error(`The user's files are kept in ${root} and ${temp}`);
    else for (const folder of [root, temp]) await fs.promises.rm(folder, { recursive: true, maxRetries: 5 });
  });

  write(".config/csa-runner/config.toml", config);
  write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n");
  write("../project/greeting.txt", "helo\n");
  const options = { cwd: repository, env, extendEnv: false, stdin: "ignore" };
  await execa("sh", ["-c", "git init -q && git add . && git commit -qm Start"], options);

  const csa = (...args) => execa(path.join(PACKAGE, "bin/csa.js"), args, { ...options, reject: false });

  /** The session that `csa run` prints, which must end in this decision. */
  async function run(decision, ...args) {
    const { stdout, stderr } = await csa("run", "--json", ...args);
    const outputs = Object.values(models).flatMap(({ turns }) => turns.flatMap((turn) => turn.outputs));
    const story = [stdout, stderr, ...outputs].join("\n");
    expect(stdout, story).not.toBe("");
    const session = JSON.parse(stdout);
    expect(session.decision, story).toBe(decision);
    expect(Object.values(models).flatMap(({ strays }) => strays)).toEqual([]);
    return session;
  }

  return { home, repository, temp, env, models, write, read, csa, run };
}
