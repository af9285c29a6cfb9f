import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: import.meta.dirname,
    globalSetup: "install.ts",
    // Tests wait on real processes; the limit only ends a hang.
    testTimeout: 120_000,
  },
  cacheDir: "../../.cache/vite",
});
