// A project with lanes turned on, and a way to act as one of them.
import { expect } from "vitest";
import { configSchema } from "../../src/contracts/config.ts";
import { initLanes } from "../../src/org/lanes/init.ts";

export const ROLES = {
  lead: { kind: "manager", aliases: ["CTO"] },
  backend: { reports_to: "lead", owns: ["lib/**"], forbidden: ["lib/auth/**"] },
  docs: { reports_to: "lead" },
};

export async function withLanes(project, { config, ...options } = {}) {
  const p = await project({ ...options, config: { roles: ROLES, ...config } });
  initLanes(p.root, configSchema.parse(p.config).roles);
  await p.sh("git add -A && git -c core.hooksPath=/dev/null commit -qm Lanes");
  return p;
}

/** Returns a function that runs `csa lane COMMAND` as the new lane, and has its `id`. */
export async function startLane(p, role, task = "Work") {
  const { stdout: id } = await ok(p.csa("lane", "start", role, "--task", task));
  return Object.assign((command, ...args) => p.csa("lane", command, "--as", id, ...args), { id });
}

export async function ok(running) {
  const result = await running;
  expect(result.exitCode, result.stderr + result.stdout).toBe(0);
  return result;
}

export async function refused(running, exitCode, text) {
  const result = await running;
  expect(result.stderr).toMatch(text);
  expect(result.exitCode).toBe(exitCode);
  return result;
}
