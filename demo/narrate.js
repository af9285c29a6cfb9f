import { styleText } from "node:util";

const paint = (style, text) => (process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text);

export function opening({ objective, doneWhen }) {
  return `The employee and the reviewer are scripted, so no API key is needed. The runner is the real one.

${paint("bold", `$ csa run "${objective}" --done-when '${doneWhen}' --land`)}
`;
}

export function story(attempts, session, landedCommit) {
  const told = attempts.map(({ claim, failures }, index) => [
    paint("bold", `Attempt ${index + 1}`),
    line("Employee", `${claim.status}: "${claim.summary}"`),
    ...failures.map(({ code, message }) => line("Runner", `${paint("red", `sent back, ${code}`)}\n${message}`)),
    ...(failures.length === 0 ? [line("Runner", approval(session))] : []),
  ]);
  const confined = session.confinement === "none" ? "unconfined" : `confined by ${session.confinement}`;
  const ending = [
    `${paint("bold", "Landed")} as one commit: ${landedCommit}`,
    `The agents and checks ran ${confined}, in a temporary repository.`,
  ];
  return [...told, ending].map((lines) => lines.join("\n")).join("\n\n");
}

function approval({ decision, checks, reviews, changes }) {
  return [
    paint("green", decision),
    ...checks.map((check) => `${check.text}${check.passed_on_base === false ? ", and failed before the change" : ""}.`),
    ...reviews.map(({ verdict }) => `The review is ${verdict}.`),
    `Changed ${changes.files.join(" and ")} (+${changes.added} -${changes.removed}).`,
  ].join("\n");
}

function line(speaker, text) {
  return `  ${speaker.padEnd(10)}${text.trim().replaceAll(/\n+/g, `\n${" ".repeat(12)}`)}`;
}
