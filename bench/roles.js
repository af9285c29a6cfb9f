// What the organisation costs, each against csa itself without it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { createRepository } from "./repository.js";
import { runCsa } from "./runners.js";
import { createUser } from "./user.js";

const ACKNOWLEDGED = 10_000;

const ROLES = `
[roles.lead]
kind = "manager"

[roles.backend]
reports_to = "lead"
owns = ["src/**"]
reads = ["briefs"]
`;

export const roleRow = {
  title: "One checked task in a role with a charter, an address and a superior",
  peer: "csa with no roles",
  async prepare(scratch) {
    const [user, staffed, plain] = [
      createUser(scratch),
      await withRoles(scratch),
      await createRepository(scratch, 100),
    ];
    const inRole = async () => {
      const { session, durationMs } = await runCsa(user, staffed, "--role", "backend");
      assert.equal(session.role, "backend");
      return durationMs;
    };
    return [inRole, async () => (await runCsa(user, plain)).durationMs];
  },
};

export const inboxRow = {
  title: `csa signal inbox, with ${ACKNOWLEDGED.toLocaleString("en")} acknowledged signals`,
  peer: "an empty inbox",
  async prepare(scratch) {
    const [user, full, empty] = [createUser(scratch), await withRoles(scratch), await withRoles(scratch)];
    const signal = (repository, ...args) => user("csa", ["signal", ...args, "--json"], { cwd: repository.root });
    const { id } = JSON.parse((await signal(full, "send", "lead", "Done")).stdout);
    await signal(full, "ack", id);
    // Sending each would take half an hour, so the one that was sent is copied.
    const home = (await user("printenv", ["HOME"])).stdout;
    const file = path.join(
      home,
      fs.readdirSync(home, { recursive: true }).find((name) => name.endsWith(`${id}.json`)),
    );
    for (let copy = 1; copy < ACKNOWLEDGED; copy++) fs.copyFileSync(file, file.replace(id, `${id}-${copy}`));
    const last = await signal(full, "show", `${id}-${ACKNOWLEDGED - 1}`);
    assert.equal(JSON.parse(last.stdout).state, "acknowledged");
    return [full, empty].map((repository) => async () => {
      const { stdout, durationMs } = await signal(repository, "inbox", "lead");
      assert.equal(stdout, "[]");
      return durationMs;
    });
  },
};

async function withRoles(scratch) {
  const repository = await createRepository(scratch, 100);
  const files = {
    "csa.toml": ROLES,
    "roles/backend/charter.md": "Keep it simple.\n",
    "briefs/03/10/api.md": "Hello\n",
  };
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(repository.root, name)), { recursive: true });
    fs.appendFileSync(path.join(repository.root, name), text);
  }
  await createUser(scratch)("sh", ["-c", "git add -A && git commit -m Roles"], { cwd: repository.root });
  return repository;
}
