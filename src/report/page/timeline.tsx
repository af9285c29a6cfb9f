import type { ComponentChildren, VNode } from "preact";
import type { Span, Timeline } from "../timeline.ts";
import { duration, Scroller } from "./frame.tsx";

export function timelineOf({ seconds, spans }: Timeline): ComponentChildren {
  if (spans.length === 0) return undefined;
  const share = (amount: number): string => `${((100 * amount) / (seconds || 1)).toFixed(2)}%`;
  const row = ({ label, note, tone, start, end }: Span): VNode => (
    <li>
      <span>
        {label} <span class="aside">{note}</span>
      </span>
      <span class="track">
        <span class={tone} style={{ marginLeft: share(start), width: share(end - start) }} />
      </span>
      <span class="aside">{duration(end - start)}</span>
    </li>
  );
  return (
    <div class="card">
      <Scroller label="Timeline">
        <ol class="timeline">{spans.map(row)}</ol>
      </Scroller>
    </div>
  );
}
