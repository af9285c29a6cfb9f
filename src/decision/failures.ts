// Everything wrong in the evidence is either a fault or an obstacle.
import type { Reason } from "../contracts/decision.ts";
import type { CheckResult, Evidence } from "../contracts/evidence.ts";
import { oneLine, some } from "../system/text.ts";

const NETWORK_ADVICE =
  "passes only with the network. To give checks the host's, set `check_network = true` under [run].";

const LACKING = "\nA check has no git-ignored files but those that `setup` or `copy` under [run] provide.";

/** What the agent can mend. */
export function faults(evidence: Evidence): Reason[] {
  return failures(evidence).filter((reason) => !isObstacle(reason));
}

/** What is not the agent's doing. */
export function obstacles(evidence: Evidence): Reason[] {
  return failures(evidence).filter(isObstacle);
}

export function failures({ outOfScope, role, hooks, checks, falseClaims }: Evidence): Reason[] {
  const reasons: Reason[] = [];
  if (outOfScope.length > 0) {
    reasons.push({
      code: "out_of_scope",
      message: `The scope${role ? `, as the role ${role} has it,` : ""} does not allow changing ${some(outOfScope.map(oneLine), 50)}.`,
    });
  }
  if (typeof hooks === "object") {
    reasons.push(
      hooks.preexisting
        ? {
            code: "preexisting_failure",
            message: `The pre-commit hook fails without the change too. The commit ${hooks.output}`,
          }
        : { code: "hook_failed", message: `A git hook refused the commit, which ${hooks.output}` },
    );
  }
  reasons.push(...checks.filter(({ passed }) => !passed).map(checkFailure));
  return [...reasons, ...falseClaims.map((message) => ({ code: "false_claim", message }) as const)];
}

function checkFailure({ text, source, failure = "failed.", passedOnBase, needsNetwork }: CheckResult): Reason {
  const name = `${source === "gate" ? "The gate" : "The check"} "${oneLine(text)}"`;
  const lacking =
    passedOnBase === false && /^exited 127|No module named|Cannot find (module|package) '[^./]/.test(failure)
      ? LACKING
      : "";
  if (needsNetwork) return { code: "needs_network", message: `${name} ${NETWORK_ADVICE}` };
  if (source === "gate" && passedOnBase === false) {
    return { code: "preexisting_failure", message: `${name} fails without the change too. It ${failure}${lacking}` };
  }
  return { code: "check_failed", message: `${name} ${failure}${lacking}` };
}

export function isObstacle({ code }: Reason): boolean {
  return code === "preexisting_failure" || code === "needs_network";
}
