import fs from "node:fs";
import path from "node:path";
import toml from "@iarna/toml";

/** What the employee claimed in each attempt, and the failures that the runner put in its next prompt. */
export function readAttempts(session) {
  const kept = path.join(path.dirname(session.result_path), "attempts");
  const folders = fs
    .readdirSync(kept)
    .filter((name) => name.endsWith("-work"))
    .sort((one, other) => Number.parseInt(one, 10) - Number.parseInt(other, 10));
  const read = (folder, file) => fs.readFileSync(path.join(kept, folder, file), "utf8");
  return folders.map((folder, index) => ({
    claim: toml.parse(read(folder, "result.toml")).result,
    failures: index + 1 < folders.length ? failuresIn(read(folders[index + 1], "prompt.md")) : [],
  }));
}

function failuresIn(prompt) {
  const failures = prompt.matchAll(/^<failure code="(\w+)">\n(.*?)\n<\/failure>$/gms);
  return [...failures].map(([, code, message]) => ({ code, message }));
}
