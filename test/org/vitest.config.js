import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: import.meta.dirname,
    // Tests wait on real processes; the limit only ends a hang.
    testTimeout: 60_000,
    maxConcurrency: 3,
  },
  cacheDir: "../../.cache/vite",
});
