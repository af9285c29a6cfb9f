import { defineConfig } from "vitest/config";

// Apart from `npm test`, because building from source needs the npm registry.
export default defineConfig({
  test: {
    root: import.meta.dirname,
    // Tests wait on real installs; the limits only end a hang.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
  cacheDir: "../../.cache/vite",
});
