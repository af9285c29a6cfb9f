// Checked as an ES module and as CommonJS, against the packed declarations alone.
import { batch, debate, decide, implement, land, plan, review, run, type Session, verify, wait } from "csa-runner";

export async function everything(signal: AbortSignal): Promise<string[]> {
  const phases: string[] = [];
  const first: Session = await run("Fix it", {
    doneWhen: ["`npm test` passes"],
    signal,
    onEvent: (event) => event.type === "progress" && phases.push(event.phase),
  });
  const decision: "approve" | "reject" | "escalate" | null = first.decision;
  const { session } = await plan("Add it", { tool: "codex" });
  await debate("Is it sound?", { session, rounds: 2 });
  await implement(session, { land: true, detach: true });
  await wait(session, { timeout: 5 });
  await review({ files: ["src"], consensus: "majority" });
  await batch("tasks.toml", { fresh: true });
  await decide(session, "approve", { reason: "Fine" });
  const { changes } = await land(session);
  const found = await verify({ range: "main..HEAD", exact: true });

  // @ts-expect-error An option is misspelt.
  await run("Fix it", { done_when: [] });
  // @ts-expect-error A plan lands nothing.
  await plan("Add it", { land: true });
  // @ts-expect-error The reason is missing.
  await decide(session, "approve", {});
  // @ts-expect-error There is no such field.
  phases.push(first.verdict);
  // @ts-expect-error Only a range has commits.
  phases.push(found.commits[0].subject);

  const subjects = found.kind === "range" ? found.commits.map(({ subject }) => subject) : [];
  return [`${decision}`, ...changes.files, ...subjects];
}
