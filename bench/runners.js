// Each runner takes the task from its packet to a tested commit beside the branch, and answers with its milliseconds.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { sandcastleDriver } from "./peers.js";
import { PACKET, TEST } from "./repository.js";
import { createUser } from "./user.js";

export function csaRunner(scratch) {
  const user = createUser(scratch);
  return async (repository) => (await runCsa(user, repository)).durationMs;
}

export async function runCsa(user, repository, ...flags) {
  await repository.advance();
  const { stdout, durationMs } = await user("csa", ["run", "--json", PACKET, ...flags], { cwd: repository.root });
  const session = JSON.parse(stdout);
  assert.equal(session.decision, "approve");
  assert.equal(session.attempts, 1);
  assert.notEqual(session.confinement, "none");
  await repository.assertDone(session.commit);
  return { session, durationMs };
}

export async function sandcastleRunner(scratch) {
  const [user, driver] = [createUser(scratch), await sandcastleDriver()];
  return async (repository) => {
    await repository.advance();
    const branch = `task-${randomUUID()}`;
    const { durationMs } = await user("node", [driver, branch, PACKET, TEST], { cwd: repository.root });
    await repository.assertDone(branch);
    return durationMs;
  };
}
