// Builds dist/ whenever npm installs or packs from source. It runs before any library is there, execa included.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** Temporal's packages, the linters and the test runners: most of a full install's size. */
const NOT_FOR_BUILDING = /^(@temporalio\/|@biomejs\/|oxlint|knip|playwright|vitest)/;

const root = fs.realpathSync(path.join(import.meta.dirname, ".."));
const { npm_execpath, npm_config_global_prefix = "", npm_package_name = "", _PACOTE_NO_PREPARE_ } = process.env;

// `npm install -g GIT_URL` prepares its temporary clone with an inner install that inherits --global.
// So the clone gets no devDependencies...
if (!fs.existsSync(path.join(root, "node_modules/esbuild"))) {
  const here = ["--global=false", "--location=project", "--prefix", root];
  const { devDependencies } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
  const unneeded = Object.keys(devDependencies).filter((name) => NOT_FOR_BUILDING.test(name));
  // This installs the lockfile's other packages, as `npm ci` has no way to leave some out.
  const install = ["uninstall", ...unneeded, "--no-save", "--include=dev", "--ignore-scripts", "--dry-run=false"];
  execFileSync(process.execPath, [npm_execpath, ...install, ...here], { stdio: ["ignore", 2, 2] });
}

// ...and is linked where the package belongs. The outer install, which runs this script again, would unpack through
// that link and then delete the clone.
const target = path.join(npm_config_global_prefix, "lib/node_modules", npm_package_name);
const outerInstall = !_PACOTE_NO_PREPARE_ && path.basename(root).startsWith("git-clone");
if (outerInstall && fs.existsSync(target) && fs.realpathSync(target) === root) {
  fs.unlinkSync(target);
  fs.mkdirSync(target);
}

await import("./bundle.js");
await import("./declarations.js");
