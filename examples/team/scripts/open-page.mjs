// open-page.mjs PAGE TEXT...    Opens a page of this repository in Chromium, and checks that it shows each text.
//   --out FOLDER                Keeps verdict.json and screenshot.png there.
// open-page.mjs --confirm FILE  Checks again what a verdict.json says.
// Exits 0 for PASS, 1 for FAIL, and 2 if there is no verdict.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

const OFFLINE = [
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&nbsp;": " ", "&amp;": "&" };

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "qa-"));
try {
  const options = { out: { type: "string" }, confirm: { type: "string" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const result = values.confirm ? confirm(values.confirm) : record(positionals, values.out ?? scratch);
  console.log(JSON.stringify(result, null, 2));
  process.exitCode = result.verdict === "PASS" ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
} finally {
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}

function record([page, ...expected], folder) {
  fs.mkdirSync(folder, { recursive: true });
  const result = judge(page, expected, path.resolve(folder, "screenshot.png"));
  fs.writeFileSync(path.join(folder, "verdict.json"), `${JSON.stringify(result, null, 2)}\n`);
  return result;
}

function confirm(file) {
  const { page, expected, screenshot } = JSON.parse(fs.readFileSync(file, "utf8"));
  fs.accessSync(path.join(path.dirname(file), screenshot));
  return judge(page, expected, path.join(scratch, "screenshot.png"));
}

function judge(page, expected, screenshot) {
  if (!page || !expected.length || expected.some((text) => !text.trim()))
    throw new Error("Give a page, and the text that it should show.");
  const file = fs.realpathSync(page);
  if (!file.startsWith(process.cwd() + path.sep)) throw new Error(`${page} is not in this repository.`);
  const shown = textOf(render(file, screenshot));
  // Whole words, so that "Total: 120" does not pass for "Total: 12".
  const missing = expected.filter((text) => !` ${shown} `.includes(` ${text.trim()} `));
  const verdict = missing.length === 0 ? "PASS" : "FAIL";
  return { verdict, page, expected, missing, shown: shown.slice(0, 1000), screenshot: path.basename(screenshot) };
}

/** Returns the document as it is once its scripts have run. */
function render(file, screenshot) {
  // Chromium refuses to start as root with its own sandbox on.
  const asRoot = process.getuid() === 0 ? ["--no-sandbox"] : [];
  const flags = [
    "--headless",
    "--disable-gpu",
    `--user-data-dir=${scratch}`,
    `--screenshot=${screenshot}`,
    "--dump-dom",
  ];
  return execFileSync(process.env.CHROMIUM ?? "chromium", [...OFFLINE, ...asRoot, ...flags, pathToFileURL(file).href], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    timeout: 120_000,
    // The real home is read-only inside csa's sandbox.
    env: { ...process.env, HOME: scratch, XDG_CONFIG_HOME: scratch },
  });
}

function textOf(html) {
  return html
    .replace(/<!--.*?-->|<(head|script|style|template)\b.*?<\/\1>|<[^>]*>/gs, " ")
    .replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity)
    .replace(/\s+/g, " ")
    .trim();
}
