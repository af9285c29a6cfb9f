// `npm run picture`: runs the demo's scripted agents, and photographs the top of that session's report for the README.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setStage, TASK } from "../demo/stage.js";
import { launchChromium } from "./chromium.js";

const CSA = path.join(import.meta.dirname, "../bin/csa.js");
const PICTURE = path.join(import.meta.dirname, "../docs/report.png");
const WIDTH = 980;

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "csa-picture-")));
const browser = await launchChromium();
try {
  const run = await setStage(folder);
  const dispatched = await run`node ${CSA} run ${TASK.objective} --done-when ${TASK.doneWhen} --land --json`;
  const { stdout: html } = await run`node ${CSA} report ${JSON.parse(dispatched.stdout).session} --output -`;
  if (html.includes(folder)) throw new Error("The report names a path of this machine.");
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 800 } });
  await page.setContent(html);
  const { y, height } = await page.locator("#claims").boundingBox();
  await page.screenshot({ path: PICTURE, fullPage: true, clip: { x: 0, y: 12, width: WIDTH, height: y + height + 8 } });
} finally {
  await browser.close();
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
