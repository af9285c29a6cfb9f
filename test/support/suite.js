import { defineConfig } from "vitest/config";

/** The config of a folder of tests that use scripted agents, and run apart from `npm test`. */
export function scriptedSuite(root) {
  return defineConfig({
    test: {
      root,
      // Tests wait on real processes; the limit only ends a hang.
      testTimeout: 60_000,
      maxConcurrency: 3,
    },
    cacheDir: "../../.cache/vite",
  });
}
