import type { Choice, Config } from "../contracts/config.ts";
import { UserError } from "../system/errors.ts";
import { ADAPTERS } from "./built-in.ts";
import { configuredCommand, findTool, hasCost, requireKnown, type Tool, toolNames } from "./tools.ts";

export interface Wishes {
  tool?: string;
  tier?: string;
  model?: string;
}

const INSTALL =
  "Install one with `npm install -g`: @anthropic-ai/claude-code, @openai/codex, @google/gemini-cli or opencode-ai. Or define [tools.NAME] in the config, and choose it with --tool or with `tool` under [run].";

/** The installed tools that may do the work, in order. `inherited` is the choice of the parent or the earlier dispatch. */
export function chooseAuthors(wishes: Wishes, config: Config, root: string, inherited?: Choice[]): Choice[] {
  const wanted = candidates(wishes, config, root, inherited);
  const installed = wanted.filter((choice) => findTool(choice, config, root));
  const [first, ...rest] = installed;
  if (first) {
    // A model's name means something to one tool only.
    const authors = [{ ...first, model: wishes.model ?? first.model }, ...rest];
    for (const author of authors) requireModel(findTool(author, config, root));
    requireModel(findTool({ tool: config.review.tool }, config, root));
    return authors;
  }
  if (wanted.length === 0) {
    const known = ADAPTERS.map(({ program }) => program).join(", ");
    throw new UserError(`No agent is installed: none of ${known} is on PATH.`, INSTALL);
  }
  const programs = wanted.map(({ tool }) => configuredCommand(tool, config)[0]);
  throw new UserError(
    `The tool ${wanted.map(({ tool }) => tool).join(", ")} is not installed: ${programs.join(", ")} cannot be found or run.`,
    "Install it, correct its command in the config, or choose another with --tool.",
  );
}

/** The installed tools that may review, in order: with `auto`, the author's family comes last. */
export function chooseReviewers(config: Config, root: string, authorFamily?: string): Tool[] {
  const { tool } = config.review;
  const names = tool === "auto" ? toolNames(config) : tool === "none" ? [] : [tool];
  return names
    .flatMap((name) => findTool({ tool: name }, config, root) ?? [])
    .filter((found) => !lacksModel(found))
    .filter((found) => config.run.budget === undefined || hasCost(found))
    .sort((one, other) => Number(one.family === authorFamily) - Number(other.family === authorFamily));
}

/** Refuses a budget that could not be kept to. A reviewer that `auto` might have picked is passed over instead. */
export function requireCosts(authors: Choice[], config: Config, root: string): void {
  if (config.run.budget === undefined) return;
  const reviewer = ["auto", "none"].includes(config.review.tool) ? [] : [{ tool: config.review.tool }];
  const unknown = [...authors, ...reviewer]
    .flatMap((choice) => findTool(choice, config, root) ?? [])
    .find((tool) => !hasCost(tool));
  if (!unknown) return;
  throw new UserError(
    `A budget cannot be kept to, as ${unknown.tool} is not known to report ${unknown.adapter ? "a cost" : "a cost or tokens"}.`,
    unknown.adapter
      ? `Set price = { input = ..., output = ... }, in dollars for a million tokens, under [tools.${unknown.tool}].`
      : "Choose another tool, or leave the budget out and use --deadline.",
  );
}

export function lacksModel({ adapter, model }: Tool): boolean {
  return adapter?.models !== undefined && model === undefined;
}

function requireModel(tool: Tool | undefined): void {
  if (!tool || !lacksModel(tool)) return;
  throw new UserError(
    `No model is chosen for ${tool.tool}, which would send your code to one of its own choice.`,
    `Set model = "PROVIDER/MODEL" under [tools.${tool.tool}].`,
  );
}

function candidates({ tool, tier }: Wishes, config: Config, root: string, inherited: Choice[] | undefined): Choice[] {
  const tiers = Object.keys(config.tiers);
  const entries = tier !== undefined && tiers.includes(tier) ? config.tiers[tier] : undefined;
  if (tier !== undefined && tiers.length > 0 && !entries) {
    throw new UserError(`There is no tier named "${tier}".`, `Use one of ${tiers.join(", ")}.`);
  }
  if (tool !== undefined && tool !== "auto") {
    requireKnown(tool, config);
    return [(entries ?? inherited)?.find((choice) => choice.tool === tool) ?? { tool }];
  }
  if (entries) return entries;
  if (tool === undefined && inherited) return inherited;
  if (tool === undefined && config.run.tool !== "auto") return [{ tool: config.run.tool }];
  const builtIn = ADAPTERS.map(({ name }) => ({ tool: name }));
  return builtIn.filter((choice) => findTool(choice, config, root)).slice(0, 1);
}
