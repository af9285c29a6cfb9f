import type { ComponentChildren, VNode } from "preact";
import type { Statement } from "../../contracts/debate.ts";
import { ends } from "../../system/text.ts";
import { Badge, listOf, Table } from "./frame.tsx";

const TONES = { APPROVE: "good", REVISE: "warn", REJECT: "bad" } as const;

/** Round by round, with the two sides next to each other. */
export function debateOf(statements: Statement[]): ComponentChildren {
  if (statements.length === 0) return undefined;
  const rows = [...new Set(statements.map(({ round }) => round))].map((round) => [
    `Round ${round}`,
    ...["A", "B"].map((side) => statements.filter((each) => each.round === round && each.side === side).map(Position)),
  ]);
  return (
    <div class="halves even">
      <Table head={["", "Debater A", "Debater B"]} rows={rows} />
    </div>
  );
}

function Position({ tool, verdict, keyPoints, argument }: Statement): VNode {
  return (
    <>
      <Badge tone={TONES[verdict]}>{verdict}</Badge> <span class="aside">{tool}</span>
      {listOf(keyPoints.slice(0, 50).map((point) => ends(point, 2000)))}
      <p class="said aside">{ends(argument, 8000)}</p>
    </>
  );
}
