// A batch's graph. Past a size at which no drawing of arrows can be followed, its tasks are shown stage by stage.
import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { ComponentChildren, VNode } from "preact";
import { inOrder } from "../../graph/schedule.ts";
import { count } from "../../system/text.ts";
import type { Part } from "../dossier.ts";
import { TONES } from "../timeline.ts";
import { Badge, Scroller } from "./frame.tsx";

const MOST = { tasks: 30, arrows: 80, letters: 24 };
const BOX = { height: 46, letter: 8, padding: 24 };

export function graphOf(tasks: Part[]): ComponentChildren {
  const arrows = tasks.reduce((sum, { dependsOn }) => sum + dependsOn.length, 0);
  const small = tasks.length <= MOST.tasks && arrows <= MOST.arrows;
  if (small && arrows === 0) return undefined;
  return (
    <div class="card">
      <Scroller label="The graph of the tasks">{small ? <Drawing tasks={tasks} /> : <Stages tasks={tasks} />}</Scroller>
    </div>
  );
}

function Drawing({ tasks }: { tasks: Part[] }): VNode {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 14, ranksep: 48, marginx: 20, marginy: 20 });
  // By number, since the library keeps nodes in plain objects, and a task may be named `constructor`.
  const idOf = (name: string): string => `${tasks.findIndex((task) => task.name === name)}`;
  const label = (name: string): string => (name.length > MOST.letters ? `${name.slice(0, MOST.letters - 1)}…` : name);
  for (const { name, dependsOn } of tasks) {
    graph.setNode(idOf(name), {
      width: Math.max(8, label(name).length) * BOX.letter + BOX.padding,
      height: BOX.height,
    });
    for (const earlier of dependsOn) graph.setEdge(idOf(earlier), idOf(name), {});
  }
  layout(graph);
  const { width, height } = graph.graph();
  return (
    <svg
      class="graph"
      width={width}
      height={height}
      role="img"
      aria-label="Each task, with arrows from those that it depends on"
    >
      <marker id="arrow" markerWidth="7" markerHeight="7" refX="6" refY="3" orient="auto">
        <path d="M0 0 6 3 0 6z" />
      </marker>
      {graph.edges().map((edge) => (
        <path class="arrow" d={curve(graph.edge(edge).points)} marker-end="url(#arrow)" />
      ))}
      {tasks.map(({ name, standing }) => {
        const box = graph.node(idOf(name));
        return (
          <g class={TONES[standing] ?? "plain"} transform={`translate(${box.x} ${box.y})`}>
            <title>{name}</title>
            <rect x={-box.width / 2} y={-box.height / 2} width={box.width} height={box.height} rx="8" />
            <text y="-3">{label(name)}</text>
            <text y="14" class="standing">
              {standing}
            </text>
          </g>
        );
      })}
    </svg>
  );
}

/** From the first point to the last, rounding the corners between. */
function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${x} ${y}`;
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return steps.join(" ");
}

/** A task's stage is the length of the longest chain of dependencies that leads to it. */
function Stages({ tasks }: { tasks: Part[] }): VNode {
  const stageOf = new Map<string, number>();
  const stages: Part[][] = [];
  for (const task of inOrder(tasks)) {
    const stage = Math.max(0, ...task.dependsOn.map((name) => (stageOf.get(name) ?? 0) + 1));
    stageOf.set(task.name, stage);
    stages[stage] ??= [];
    stages[stage].push(task);
  }
  const standings = [...new Set(tasks.map(({ standing }) => standing))];
  return (
    <div class="stages">
      <p>
        {standings.map((each) => (
          <Badge tone={TONES[each]}>
            {tasks.filter(({ standing }) => standing === each).length} {each}
          </Badge>
        ))}
        <span class="aside">
          in {count(stages.length, "stage")}. Each mark is a task. Its stage comes after those of its dependencies.
        </span>
      </p>
      <ol>
        {stages.map((stage) => (
          <li>
            {stage.map(({ name, standing }) => (
              <i class={TONES[standing] ?? "plain"} title={`${name}: ${standing}`} />
            ))}
          </li>
        ))}
      </ol>
    </div>
  );
}
