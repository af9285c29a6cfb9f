import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { pack } from "../support/pack.ts";
import { calls, newManager } from "./manager.ts";
import { CHECK, FIX, succeeds } from "./script.ts";

/** Someone with agents and no csa, who then types the first command. */
async function installer() {
  const user = await newManager();
  const prefix = path.join(user.home, "..");
  fs.rmSync(path.join(prefix, "bin/csa"));
  fs.rmSync(path.join(user.home, ".config/csa-runner"), { recursive: true });
  fs.symlinkSync(which.sync("npm"), path.join(prefix, "bin/npm"));
  await user.shell("npm", ["install", "-g", "--offline", "--prefix", prefix, await pack(user.temp)]);
  user.models["claude-code"].answers.push(succeeds(FIX));
  const head = async () => (await user.shell("git", ["show", "--format=%s", "--name-only"])).stdout;
  return { ...user, head };
}

test("a person lands a change with install, init and run", async () => {
  const user = await installer();
  user.write("../project/package.json", '{ "scripts": { "test": "grep -qx hello greeting.txt" } }');
  await user.shell("sh", ["-c", "git add package.json && git commit -qm Test"]);

  await user.shell("csa", ["init"]);
  const { stdout } = await user.shell("csa", ["run", "Correct the greeting", "--land"]);

  expect(stdout).toMatch(/^APPROVE, landed as \w{10}\./);
  expect(await user.head()).toBe("Correct the greeting\n\ngreeting.txt");
});

test("a manager lands a change with install, setup and claude", async () => {
  const user = await installer();

  await user.shell("csa", ["setup", "claude-code"]);
  const run = { prompt: "Correct the greeting", done_when: [CHECK], land: true };
  await user.manage("claude-code", [calls("claude-code", "run", run)]);

  expect(await user.head()).toBe("Correct the greeting\n\ngreeting.txt");
});
