import { chooseAuthors, chooseReviewers, lacksModel } from "../../agents/choose.ts";
import { findTool, type Tool, toolNames } from "../../agents/tools.ts";
import type { Config } from "../../contracts/config.ts";
import { type Finding, fail, ok, refusal, warn } from "./finding.ts";
import { isLoggedIn } from "./logins.ts";

/** Each agent and its login, and then who would review the work of the one that does it. */
export async function checkAgents(config: Config, root: string): Promise<Finding[]> {
  let author: Tool | undefined;
  const refused: Finding[] = [];
  try {
    author = chooseAuthors({}, config, root).map((choice) => findTool(choice, config, root))[0];
  } catch (error) {
    refused.push(refusal("agents", error));
  }
  const needed = [author?.tool, config.review.tool];
  const each = await Promise.all(
    toolNames(config).map((name) => checkAgent(name, config, root, needed.includes(name))),
  );
  const findings = each.flat();
  const usable = findings.filter(({ status }) => status === "ok").map(({ check }) => check);
  return [...refused, ...findings, ...(author ? [checkReview(author, usable, config, root)] : [])];
}

async function checkAgent(name: string, config: Config, root: string, needed: boolean): Promise<Finding[]> {
  const tool = findTool({ tool: name }, config, root);
  const problem = needed ? fail : warn;
  if (!tool) {
    const inTier = Object.values(config.tiers).some((tier) => tier.some((choice) => choice.tool === name));
    const wanted = needed || name in config.tools || inTier;
    return wanted ? [problem(name, "Not installed", "Install it, or correct its command in the config.")] : [];
  }
  if (lacksModel(tool))
    return [problem(name, "No model is chosen", `Set model = "PROVIDER/MODEL" under [tools.${name}].`)];
  const loggedIn = await isLoggedIn(tool);
  // A user may have written NAME=VALUE, and the value is a key.
  const names = tool.env.map((entry) => entry.split("=")[0]);
  const advice = tool.adapter?.loginAdvice ?? `Set ${names.join(" or ")}.`;
  if (loggedIn === false) return [problem(name, "Not logged in", advice)];
  return [ok(name, `${loggedIn ? "Has a login" : "Installed; its login cannot be checked"} (family ${tool.family})`)];
}

function checkReview(author: Tool, usable: string[], config: Config, root: string): Finding {
  const reviewer = chooseReviewers(config, root, author.family).find(({ tool }) => usable.includes(tool));
  const fix =
    config.review.tool === "auto"
      ? "Install an agent of another model family, and log in."
      : 'Set tool = "auto" under [review], with an agent of another model family installed.';
  if (!reviewer) return warn("review", "There is no reviewer, so work that needs one escalates", fix);
  if (reviewer.family === author.family)
    return warn("review", `${author.tool}'s work is reviewed by its own model family`, fix);
  return ok("review", `${author.tool}'s work is reviewed by ${reviewer.tool}, of another model family`);
}
