import { type Command, Option } from "commander";
import { agentChannel } from "../client/ask.ts";
import { LANE_VARIABLE } from "../contracts/lanes.ts";
import { loadBundle } from "../system/bundle.ts";
import { UserError } from "../system/errors.ts";
import type { Act } from "./action.ts";
import { withBoundsFlags, withDispatchFlags } from "./dispatch.ts";
import type * as Bundle from "./lanes/main.ts";
import { collect, nonEmpty } from "./options.ts";

export function addLane(program: Command, act: Act): void {
  const lane = program.command("lane").description("share one checkout: claim files, and commit only your own");
  const add = (name: keyof typeof Bundle.lane, description: string): Command =>
    lane
      .command(name)
      .description(description)
      .action(
        act((args, options: never) => {
          if (agentChannel())
            throw new UserError(
              "Lanes are for those who share a checkout, and you have a workspace to yourself.",
              "Edit without claims. The runner respects the lanes when it lands your work.",
            );
          return loadBundle<typeof Bundle>("lanes").lane[name](args, options);
        }),
      );
  const as = (): Option => new Option("--as <id>", "the lane that `csa lane start` printed").env(LANE_VARIABLE);
  const addOwn: typeof add = (name, description) => add(name, description).addOption(as().makeOptionMandatory());

  add("init", "turn lanes on by writing handover/, or bring its charters up to date");
  add("start", "take a role, and print the new lane's id")
    .argument("<role>", "a name or an alias")
    .requiredOption("--task <text>", "what the lane is for", nonEmpty);
  addOwn("claim", "claim all of these before editing them, or none").argument(
    "<path...>",
    "files, folders, globs, or names such as @memory-bank-index",
  );
  withDispatchFlags(withBoundsFlags(addOwn("review", "check the claimed files, and mark them as awaiting review")));
  addOwn("commit", "once the person has approved, commit the claimed files and no others")
    .requiredOption("-m, --message <text>", "the commit message; repeat it for more paragraphs", collect)
    .option("--force", "for a person: commit what the review or the charter would not let through");
  addOwn("done", "release everything, and hand over")
    .option("--note <text>", "the state and next steps, for the top of the role's handover")
    .option("--force", "leave uncommitted edits behind, unclaimed");
  add("status", "show the lanes and their claims, and flag stale ones");
  add("release", "release a lane's own claims, or with --force anyone's")
    .argument(
      "[what...]",
      "paths, names, keys or lanes (default: all that --as has claimed, and with --force its role)",
    )
    .addOption(as())
    .option("--force", "for a person: release another's claims, or those on uncommitted edits");
}
