import os from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/{acp,agents,cluster,install,org,projects,tools}/**"],
    // Tests wait on real processes; the limit only ends a hang.
    testTimeout: 60_000,
    maxConcurrency: 3,
    // A worker does little but wait, at times for a whole timeout, so there are more of them than cores.
    maxWorkers: os.availableParallelism() + 1,
    isolate: false,
    // For the tests of redaction, which reads the environment once in a process.
    env: { ACME_TOKEN: "hunter2-hunter2-hunter2", ACME_SECRET: "first line\nsecond line" },
  },
});
