import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";

export const SANDCASTLE = { name: "sandcastle", package: "@ai-hero/sandcastle", version: "0.13.0" };
export const RALPHY = { name: "ralphy", package: "ralphy-cli", version: "4.7.2" };

/** Installs a peer outside the package's dependencies, and returns its folder. */
export async function installPeer(peer) {
  const folder = path.join(import.meta.dirname, "../.cache/peers", `${peer.name}-${peer.version}`);
  // npm writes this file last, so an interrupted install does not count.
  if (!fs.existsSync(path.join(folder, "node_modules/.package-lock.json"))) {
    console.error(`Installing ${peer.package} ${peer.version}`);
    const manifest = { private: true, type: "module", dependencies: { [peer.package]: peer.version } };
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest));
    await execa("npm", ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"]);
  }
  return folder;
}

/** sandcastle is a library, so a script drives it. */
export async function sandcastleDriver() {
  const driver = path.join(await installPeer(SANDCASTLE), "driver.js");
  fs.copyFileSync(path.join(import.meta.dirname, "fixtures/sandcastle.js"), driver);
  return driver;
}
