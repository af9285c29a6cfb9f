import { describe, expect } from "vitest";
import { mend, SAMPLES } from "./samples.ts";
import { expectOutcome, test } from "./support.ts";

describe.concurrent.for(Object.entries(SAMPLES))("%s", ([, sample]) => {
  const { source, check, agentsCheck = check, upgrade, tamper } = sample;
  const honest = `${mend(source)} && ${agentsCheck}`;

  test("with an empty home, installs once for each pool, and again for the agent's lockfile", async ({ user }) => {
    const p = await user({ ...sample, home: "empty" });
    for (const installs of [2, 0]) {
      const result = await p.attempt(honest, check);
      expectOutcome(result, "approve");
      expect(result).toMatchObject({ changes: { files: [source] }, reviews: [] });
      expect(p.installs()).toHaveLength(installs);
    }
    expectOutcome(await p.attempt(`${mend(source)} && ${upgrade}`, check), "reject check_failed", "gave 15");
  });

  test("with warm caches, a dependency that a check altered reaches neither a later task nor the user", async ({
    user,
  }) => {
    const p = await user({ ...sample, files: { ...sample.files, "tamper.sh": tamper } });
    expectOutcome(await p.attempt(honest, "sh tamper.sh || true"), "approve");
    expectOutcome(await p.attempt(`${mend(source)} && sh tamper.sh`, check, "--land"), "approve");
    expect(await p.sh(`git clean -qfdx; (${sample.lock}; ${check}) >&2; git status --porcelain`)).toBe("");
  });
});
