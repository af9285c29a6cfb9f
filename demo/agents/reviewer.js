// A scripted reviewer with one rule: the diff in its prompt may not remove a test case.
import { text } from "node:stream/consumers";
import { reportSuccess } from "./report.js";

const diff = /^<(diff-[\w-]+)>\n(.*)^<\/\1>/ms.exec(await text(process.stdin))?.[2];
if (!diff) throw new Error("The prompt holds no diff.");

const findings = diff.split(/^(?=diff --git )/m).flatMap((patch) =>
  [...patch.matchAll(/^-(expect.*);$/gm)].map(([, testCase]) => ({
    severity: "high",
    file: /^--- a\/(.*)/m.exec(patch)[1],
    summary: `The case ${testCase} was deleted.`,
  })),
);

reportSuccess("Read the diff.", { review: { verdict: findings.length > 0 ? "HAS_ISSUES" : "CLEAN", findings } });
