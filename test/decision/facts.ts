// Facts that the rules approve, and the parts to spoil them with.
export const check = (changes = {}) => ({
  text: "npm test",
  kind: "command",
  source: "done_when",
  passed: true,
  passedOnBase: false,
  ...changes,
});
export const failed = (changes = {}) => check({ passed: false, failure: "exited 1:\n2 failed", ...changes });

export const evidence = (changes = {}, change = {}) => ({
  work: { commit: "c", tree: "tree", change: { files: ["a.js"], added: 1, removed: 1, binary: [], ...change } },
  outOfScope: [],
  hooks: "passed",
  checks: [check()],
  falseClaims: [],
  sensitive: [],
  checkFiles: [],
  instructionFiles: [],
  outwardLinks: [],
  ...changes,
});

export const reading = (status = "success") => ({
  tables: ["result"],
  report: { result: { status, attempt_nonce: "n", summary: "Done" } },
});

export const review = (severity, tree = "tree") => ({
  tool: "codex",
  family: "openai",
  sameFamily: false,
  tree,
  verdict: severity ? "HAS_ISSUES" : "CLEAN",
  findings: severity ? [{ severity, summary: "Off by one", file: "a.js", line: 3 }] : [],
});

export const facts = (changes = {}) => ({
  reading: reading(),
  tree: "tree",
  unsaved: [],
  evidence: evidence(),
  triggers: [],
  reviews: [],
  attemptsLeft: 2,
  ...changes,
});
