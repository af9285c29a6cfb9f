import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: import.meta.dirname,
    globalSetup: "server.js",
    // Tests wait on a real server and real workers; the limit only ends a hang.
    testTimeout: 200_000,
    maxConcurrency: 1,
    fileParallelism: false,
  },
  cacheDir: "../../.cache/vite",
});
