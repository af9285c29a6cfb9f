import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/agents/**", "test/cluster/**", "test/install/**", "test/projects/**", "test/tools/**"],
    // Tests wait on real processes; the limit only ends a hang.
    testTimeout: 60_000,
    maxConcurrency: 3,
    // One for each core: a worker does little but wait.
    maxWorkers: "100%",
  },
});
