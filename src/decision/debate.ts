import { lastWords, type Statement } from "../contracts/debate.ts";
import { escalate, type Ruling } from "../contracts/decision.ts";
import { count, head, oneLine } from "../system/text.ts";

export function haveAgreed(statements: readonly Statement[]): boolean {
  const [one, other] = lastWords(statements);
  return one !== undefined && one.verdict === other?.verdict;
}

/** Two APPROVEs approve, two REJECTs reject, and anything else is for the manager. */
export function ruleOnDebate(statements: readonly Statement[]): Ruling {
  const last = lastWords(statements);
  const agreed = haveAgreed(statements) ? last[0]?.verdict : undefined;
  if (agreed === "APPROVE") return { decision: "approve", reasons: [] };
  const points = last.map(({ tool, verdict, keyPoints }) =>
    head(oneLine(`${tool} (${verdict}): ${keyPoints.join("; ")}`), 4000),
  );
  const told = (opening: string): string => [opening, ...points].join("\n");
  if (agreed === "REJECT")
    return { decision: "reject", reasons: [{ code: "debate_rejected", message: told("Both reject it.") }] };
  const rounds = count(statements.at(-1)?.round ?? 0, "round");
  return escalate("debate_unsettled", told(agreed ? "Both ask for a revision." : `Still disputed after ${rounds}.`));
}
