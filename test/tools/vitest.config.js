import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: import.meta.dirname,
    globalSetup: "install.ts",
    // Tests wait on real programs; the limit only ends a hang.
    testTimeout: 200_000,
    maxConcurrency: 3,
  },
  cacheDir: "../../.cache/vite",
});
