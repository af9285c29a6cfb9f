import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: import.meta.dirname,
    globalSetup: "install.ts",
    // Tests wait on real package managers and compilers; the limit only ends a hang.
    testTimeout: 400_000,
    maxConcurrency: 3,
  },
  cacheDir: "../../.cache/vite",
});
