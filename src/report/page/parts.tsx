// A batch's tasks, or a session's children.
import type { ComponentChildren } from "preact";
import { dollars } from "../../system/figures.ts";
import { count, ends, some } from "../../system/text.ts";
import type { Part } from "../dossier.ts";
import { TONES } from "../timeline.ts";
import { Badge, Fold, Table } from "./frame.tsx";
import { graphOf } from "./graph.tsx";

/** With more than this, the approved ones are folded away. */
const FEW = 20;

export function partsOf(parts: Part[]): ComponentChildren {
  if (parts.length === 0) return undefined;
  const table = (shown: Part[]): ComponentChildren =>
    shown.length > 0 && <Table head={["Name", "Outcome", "Session", "Attempts", "Cost"]} rows={shown.map(cells)} />;
  const folded = (standing: string): Part[] =>
    parts.length > FEW ? parts.filter((part) => part.standing === standing) : [];
  const groups = ["approve", "not run", "waiting"].map(folded).filter((group) => group.length > 0);
  const hidden = new Set(groups.flat());
  return (
    <>
      {graphOf(parts)}
      {table(parts.filter((part) => !hidden.has(part)))}
      {groups.map((group) => (
        <Fold
          summary={
            <>
              {badge(group[0]?.standing ?? "")} <span class="name">{count(group.length, "task")}</span>
            </>
          }
        >
          {table(group)}
        </Fold>
      ))}
      <p class="aside">
        Each has a report of its own, with its claims and checks: <code>csa report SESSION</code>
      </p>
    </>
  );
}

function badge(standing: string): ComponentChildren {
  return <Badge tone={TONES[standing]}>{standing}</Badge>;
}

function cells({ name, dependsOn, standing, note, session, attempts, cost }: Part): ComponentChildren[] {
  return [
    <>
      {name} {dependsOn.length > 0 && <span class="aside under">after {some(dependsOn, 5)}</span>}
    </>,
    <>
      {badge(standing)} <span class="said">{ends(note, 400)}</span>
    </>,
    session && <code class="whole">{session}</code>,
    attempts || "",
    cost !== null && dollars(cost),
  ];
}
