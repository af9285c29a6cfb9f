import os from "node:os";
import { execa } from "execa";

export function table(results) {
  const head = ["Row", "What", "Rounds", "csa, ms", "Peer", "Peer, ms", "Ratio"];
  const body = results.map(({ row, csa, peer }) => {
    const ratio = `${(median(csa) / median(peer)).toFixed(2)}x`;
    return [row.name, row.title, `${csa.length}`, figure(csa), row.peer, figure(peer), ratio];
  });
  return markdown([head, ...body]);
}

export function markdown([head, ...body]) {
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((cells) => cells[column].length)));
  return [head, widths.map((width) => "-".repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}

export async function machine() {
  const { stdout: git } = await execa("git", ["--version"]);
  return [
    `${os.cpus()[0]?.model.trim()}, ${os.availableParallelism()} cores, ${Math.round(os.totalmem() / 2 ** 30)} GiB`,
    `${os.type()} ${os.release()} ${os.arch()}`,
    `Node ${process.versions.node}`,
    git.replace(" version", ""),
    `load ${os.loadavg()[0].toFixed(1)} at the start`,
  ].join("; ");
}

function figure(times) {
  return `${Math.round(median(times))} (${Math.round(Math.min(...times))}-${Math.round(Math.max(...times))})`;
}

function median(times) {
  const sorted = times.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}
