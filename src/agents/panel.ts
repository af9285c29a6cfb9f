// Who sits on a review or in a debate. A seat is a list of tools, of which the first that works takes it.
import type { Choice, Config } from "../contracts/config.ts";
import { chooseAuthors, chooseReviewers, requireCosts, type Wishes } from "./choose.ts";
import { findTool, type Tool } from "./tools.ts";

export type Seat = Tool[];

/** The tools that the flags or else `[review] tool` allow, with the family to avoid last. */
export function reviewingTools(wishes: Wishes, config: Config, root: string, avoid: string | undefined): Tool[] {
  const wished = wishedTools(wishes, config, root);
  if (wished) return wished;
  requireCosts([], config, root);
  const [first, ...rest] = chooseReviewers(config, root, avoid);
  return first ? [{ ...first, model: wishes.model ?? first.model }, ...rest] : [];
}

/** No family gets a second seat before each has one. `taken` are the families that have given a verdict already. */
export function fillSeats(tools: readonly Tool[], amount: number, taken: readonly string[] = []): Seat[] {
  const families = [...taken];
  const seated: Tool[] = [];
  const times = <Item>(items: Item[], item: Item): number => items.filter((each) => each === item).length;
  return Array.from({ length: amount }, () => {
    const [first] = tools.toSorted(
      (one, other) =>
        times(families, one.family) - times(families, other.family) || times(seated, one) - times(seated, other),
    );
    if (!first) return [];
    families.push(first.family);
    seated.push(first);
    return [first, ...tools.filter((tool) => tool !== first)];
  });
}

/** The tool that would do the work, against the one that would review it, or else any of another family. */
export function debateSeats(wishes: Wishes, config: Config, root: string): [Seat, Seat] {
  const anyBut = (family?: string): Tool[] =>
    chooseReviewers({ ...config, review: { ...config.review, tool: "auto" } }, root, family);
  const named =
    wishedTools(wishes, config, root) ?? (config.run.tool === "auto" ? undefined : authors(wishes, config, root));
  const usable = named ?? anyBut();
  // With no tool at all, the search for an author says what to install.
  const [first, ...spare] = usable.length > 0 ? usable : authors(wishes, config, root);
  if (!first) return [[], []];
  const reviewers = chooseReviewers(config, root, first.family);
  const opposed = reviewers.some(({ family }) => family !== first.family) ? reviewers : anyBut(first.family);
  // A stand-in for the first should not be of its opponent's family either.
  const rank = ({ family }: Tool): number => Number(family === opposed[0]?.family);
  return [
    [{ ...first, model: wishes.model ?? first.model }, ...spare.toSorted((one, other) => rank(one) - rank(other))],
    opposed.length > 0 ? opposed : [first],
  ];
}

/** What the record keeps of these tools. */
export function choicesOf(tools: readonly Tool[]): Choice[] {
  return tools.map(({ tool, model, effort }) => ({ tool, model, effort }));
}

function wishedTools(wishes: Wishes, config: Config, root: string): Tool[] | undefined {
  const tiered = wishes.tier !== undefined && Object.keys(config.tiers).length > 0;
  return tiered || (wishes.tool ?? "auto") !== "auto" ? authors(wishes, config, root) : undefined;
}

function authors(wishes: Wishes, config: Config, root: string): Tool[] {
  const choices = chooseAuthors(wishes, config, root);
  requireCosts(choices, config, root);
  return choices.flatMap((choice) => findTool(choice, config, root) ?? []);
}
