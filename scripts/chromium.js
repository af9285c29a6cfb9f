import { chromium } from "playwright-core";
import which from "which";

/** The system's Chromium, which is told not to call home. */
export function launchChromium() {
  const executablePath = which.sync("chromium", { nothrow: true });
  if (!executablePath) throw new Error("This needs chromium. On Debian: sudo apt install chromium");
  const off = ["gpu", "quic", "background-networking", "component-update", "sync"];
  return chromium.launch({ executablePath, args: ["--no-first-run", ...off.map((name) => `--disable-${name}`)] });
}
