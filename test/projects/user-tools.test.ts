// Agents have caches of their own, and the user's tools and settings have to work all the same.
import { expect } from "vitest";
import { manifest, mend, SAMPLES } from "./samples.ts";
import { expectOutcome, registry, test } from "./support.ts";

const { npm, uv } = SAMPLES;

test("a package manager that corepack has fetched for the user is not fetched again", async ({ user }) => {
  registry.mirror("yarn");
  const files = {
    ...npm.files,
    "package.json": manifest({ packageManager: "yarn@1.22.22", dependencies: { factor: "1.0.0" } }),
  };
  const p = await user({
    tools: ["corepack"],
    files,
    env: { COREPACK_NPM_REGISTRY: `${registry.url}/npm`, COREPACK_INTEGRITY_KEYS: "0" },
    lock: "printf '#!/bin/sh\\nexec corepack yarn \"$@\"' > ../bin/yarn; chmod +x ../bin/yarn; yarn install",
  });
  p.env.COREPACK_ENABLE_NETWORK = "0";
  expectOutcome(await p.attempt(`${mend(npm.source)} && yarn node verify.js`, "yarn node verify.js"), "approve");
});

test("a Python that uv manages for the user is found", async ({ user }) => {
  const install = `
    name=$(uv python list --only-installed /usr/bin/python3 | cut -d' ' -f1 | head -n 1)
    mkdir -p ~/.local/share/uv/python/$name/bin; cd ~/.local/share/uv/python/$name/bin
    python=$(realpath /usr/bin/python3); cp $python .; ln -s \${python##*/} python3; ln -s python3 python
    mkdir ../lib; ln -s /usr/lib/\${python##*/} ../lib/`;
  const p = await user({
    ...uv,
    env: { UV_MANAGED_PYTHON: "1" },
    lock: `(unset UV_MANAGED_PYTHON; ${install}); uv sync`,
  });
  const check = `${uv.check} && grep -q share/uv/python .venv/pyvenv.cfg`;
  expectOutcome(await p.attempt(`${mend(uv.source)} && ${check}`, check), "approve");
});

test("an agent finds the user's browsers, cannot alter them, and can add its own", async ({ user }) => {
  const browser = ".cache/ms-playwright/chromium-1/chrome";
  const p = await user({ settings: { [browser]: "#!/bin/sh\n" } });
  const browsers = '"$XDG_CACHE_HOME"/ms-playwright';
  const check = `${browsers}/chromium-1/chrome && test ! -e ${browsers}/chromium-2`;
  const author = `${check} && ! touch ${browsers}/chromium-1/patched && mkdir ${browsers}/chromium-2 && mend`;
  expectOutcome(await p.attempt(author, `sh verify.sh && ${check}`), "approve");
});

test.for([
  ["npm", ".npmrc", "//127.0.0.1/:_authToken=hush-hush-hush"],
  ["berry", ".yarnrc.yml", "npmAuthToken: hush-hush-hush"],
])("%s keeps the mirror in a %s that is hidden for its login", async ([tool, file, login], { user }) => {
  const sample = SAMPLES[tool];
  const p = await user(sample);
  p.write(`../home/${file}`, `${p.read(`../home/${file}`)}${login}\n`);
  // Without the mirror there would be no registry on this machine to ask.
  const author = `grep -q ${registry.url} ~/${file} && ! grep hush ~/${file} && ${sample.upgrade} && ${mend(sample.source)}`;
  expectOutcome(await p.attempt(author, sample.check), "reject check_failed", "gave 15");
});

test("a cache that the user's config has moved, or that lies in the checkout, is left alone", async ({ user }) => {
  const p = await user({ ...npm, home: "empty" });
  p.write("../home/.npmrc", `${p.read("../home/.npmrc")}cache=${p.home}/moved\n`);
  await p.sh("mkdir dist");
  p.env.XDG_CACHE_HOME = `${p.root}/dist`;
  expectOutcome(await p.attempt(mend(npm.source), `${npm.check} && mkdir -p "$XDG_CACHE_HOME/tool"`), "approve");
  expect(await p.sh("ls dist")).toBe("");
});
