import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** A supervisor outlives its client for a moment, which must not be charged to the next trial. */
const SETTLE_MS = 100;

/** The milliseconds of each round, for csa and for the peer. Round 0 only warms the caches and the pool. */
export function measure(row, rounds, signal) {
  return inScratch(async (scratch) => {
    const sides = (await row.prepare(scratch)).map((trial) => ({ trial, times: [] }));
    for (let round = 0; round <= rounds; round++) {
      for (const { trial, times } of round % 2 ? sides : sides.toReversed()) {
        const time = await trial();
        if (round > 0) times.push(time);
        await sleep(SETTLE_MS, undefined, { signal });
      }
    }
    return sides.map(({ times }) => times);
  });
}

export async function inScratch(action) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "csa-bench-")));
  try {
    return await action(scratch);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
