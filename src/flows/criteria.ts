import { hasChange, type Session } from "../session/session.ts";

/** What only a reviewer can judge: prose in DONE WHEN, in the scope if there is a change, and that of the children. */
export function allCriteria(session: Session): string[] {
  const { doneWhen, scope } = session.task;
  return [
    ...doneWhen.filter(({ kind }) => kind === "prose").map(({ text }) => text),
    ...(hasChange(session) ? scope.prose.map((text) => `Scope: ${text}`) : []),
    ...Object.values(session.adopted).flatMap(({ criteria }) => criteria),
  ];
}

export function reviewAsked({ task, adopted }: Session): boolean {
  return task.review || Object.values(adopted).some(({ review }) => review);
}
