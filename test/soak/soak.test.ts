import { test } from "../support/project.ts";
import { rounds, soak } from "./round.ts";

// `npm test` runs the first few rounds of what `npm run test:soak` runs.
const { SOAK_ROUNDS = 5, SOAK_SEED = 1 } = process.env;

// Rounds find their processes through /proc.
test.runIf(process.platform === "linux").for(rounds(Number(SOAK_ROUNDS), Number(SOAK_SEED)))(
  "round %#: $victim killed $delay ms after $after",
  (round, { project }) => soak(round, project),
);
