// Twenty tasks on four jobs, beside a runner that merges them and checks nothing.
import fs from "node:fs";
import path from "node:path";
import { assertLanded, BATCH_AGENT, batchRunner } from "./batch.js";
import { installPeer, RALPHY } from "./peers.js";
import { createRepository } from "./repository.js";
import { createUser } from "./user.js";

const TASKS = 20;

export const ralphyRow = {
  title: `${TASKS} instant tasks, 4 jobs, checked and landed`,
  peer: `${RALPHY.name} ${RALPHY.version}`,
  async prepare(scratch) {
    const program = path.join(await installPeer(RALPHY), "node_modules/.bin/ralphy");
    const [run, { root }] = [await batchRunner(scratch), await createRepository(scratch, 100)];
    const user = createUser(scratch, BATCH_AGENT)({ cwd: root });
    const { stdout: start } = await user("git", ["rev-parse", "HEAD"]);
    const tasks = Array.from(
      { length: TASKS },
      (_, index) => `  - title: Write out/${index} in 0 s\n    parallel_group: 1\n`,
    );
    const peer = async () => {
      await user("git", ["reset", "--quiet", "--hard", start]);
      await user("git", ["clean", "-ffdxq"]);
      fs.writeFileSync(path.join(root, "tasks.yaml"), `tasks:\n${tasks.join("")}`);
      const { durationMs } = await user(program, ["--yaml", "tasks.yaml", "--parallel", "--max-parallel", "4"]);
      await assertLanded(user, TASKS);
      return durationMs;
    };
    return [() => run({ tasks: TASKS }), peer];
  },
};
