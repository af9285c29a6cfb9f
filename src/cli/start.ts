// The entry point of `csa`. What comes after it is loaded only once the two quickest ways have been taken.
import manifest from "../../package.json" with { type: "json" };

const DISPATCHING = ["run", "plan", "implement", "batch", "review", "debate", "check", "land", "decide"];

async function start([command = "", ...rest]: string[]): Promise<void> {
  if (command === "--version" && rest.length === 0) {
    process.stdout.on("error", () => {}).write(`${manifest.version}\n`);
    return;
  }
  // An agent's requests go to the supervisor that it has.
  if (DISPATCHING.includes(command) && !process.env.CSA_REQUESTS) (await import("../client/spare.ts")).startSpare();
  await (await import("./main.ts")).main();
}

void start(process.argv.slice(2));
