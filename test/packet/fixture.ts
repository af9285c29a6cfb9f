import { readPacket } from "../../src/contracts/packet/read.ts";
import type { Criterion, Packet, PacketSource, Surroundings } from "../../src/contracts/packet/types.ts";

const PROGRAMS =
  "sh bash node python npm npx just make go cargo git grep diff find sort install time yes which env pytest smoke login";
const PATHS = ["lib", "lib/cart.js", "infra", "tests", "docs", "scripts", "verify.sh", "README.md", "my notes"];

const around: Surroundings = {
  root: "/srv/web shop",
  // As on macOS, where a program is found in any letter case.
  isProgram: (name) => PROGRAMS.split(" ").includes(name.toLowerCase()),
  isPath: (path) => PATHS.includes(path.replace(/^\.\/|\/$/g, "")),
};

export function read(text: string, more: Partial<PacketSource> = {}): Packet {
  return readPacket({ text, scope: [], doneWhen: [], ...more }, around);
}

/** A packet's meaning, one short line for each thing: `+` allows, `-` forbids, `$` runs and `?` goes to a reviewer. */
export function meaning({ scope, doneWhen }: Packet): string[] {
  return [
    ...scope.allow.map((path) => `+${path}`),
    ...scope.forbid.map((path) => `-${path}`),
    ...scope.prose.map((text) => `scope? ${text}`),
    ...doneWhen.map(brief),
  ];
}

function brief(criterion: Criterion): string {
  if (criterion.kind === "prose") return `? ${criterion.text}`;
  if (criterion.kind === "command")
    return `$ ${criterion.command}${criterion.exitCode ? ` = ${criterion.exitCode}` : ""}`;
  if (criterion.kind === "report")
    return ["report", ...(criterion.statuses ?? []), ...(criterion.tables ?? [])].join(" ");
  return `${criterion.path} ${criterion.expect === "contains" ? `has ${criterion.content}` : criterion.expect}`;
}
