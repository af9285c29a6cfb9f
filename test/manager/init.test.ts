import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { configSchema } from "../../src/contracts/config.ts";
import { proposeConfig } from "../../src/setup/proposal.ts";
import { findTestCommands } from "../../src/setup/test-commands.ts";
import { remove, write } from "../../src/system/files.ts";
import { parseToml } from "../../src/system/toml.ts";
import { TASK, test } from "../support/project.ts";

const NODE = { "package.json": '{ "scripts": { "test": "vitest" } }' };

test.for([
  [{}, []],
  [NODE, ["npm test"]],
  [{ "package.json": `\uFEFF${NODE["package.json"]}\r\n` }, ["npm test"]],
  [{ "package.json": '{ "scripts": { "test": "echo \\"Error: no test specified\\" && exit 1" } }' }, []],
  [{ "package.json": "{ broken" }, []],
  [{ ...NODE, "pnpm-lock.yaml": "" }, ["pnpm test"]],
  [{ ...NODE, "bun.lock": "" }, ["bun run test"]],
  [{ ...NODE, "go.mod": "" }, ["npm test", "go test ./..."]],
  [{ "Cargo.toml": "[workspace]\n" }, ["cargo test --workspace"]],
  [{ "pyproject.toml": "[tool.pytest]", "uv.lock": "" }, ["uv run --no-sync pytest"]],
  [{ "pytest.ini": "" }, ["python3 -m pytest"]],
  [{ ...NODE, Makefile: "all:\r\ntest: all\r\n\tnpm test" }, ["make test"]],
  [{ ...NODE, Makefile: "test := 1\ntest-data:\n" }, ["npm test"]],
  [{ justfile: "test *args:\n  cargo test" }, ["just test"]],
  [{ justfile: "test name:\n  cargo test" }, []],
  [{ "web app/package.json": NODE["package.json"], "web app/package-lock.json": "" }, ["cd './web app' && npm test"]],
])("the test commands of %j", ([files, commands], { onTestFinished }) => {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "csa-test-"));
  onTestFinished(() => remove(root));
  for (const [name, text] of Object.entries(files)) write(path.join(root, name), text);
  expect(findTestCommands(root)).toEqual(commands);
});

test("a proposal is a valid config, also with its comments' examples turned on", () => {
  const words = fc.array(fc.string({ unit: fc.constantFrom(..."a \"'\\#\n\t[é😀"), minLength: 1 }), { maxLength: 3 });
  const found = fc.record({ tests: words, setup: words, agents: words });
  const read = (text) => configSchema.parse(parseToml(text).value).run;
  fc.assert(
    fc.property(found, (given) => {
      const text = proposeConfig(given);
      expect(read(text)).toMatchObject({ gate: given.tests, tool: "auto" });
      expect(read(text.replace(/^# (\w+ = )/gm, "$1")).setup).toEqual(given.setup[0] ? given.setup : ["make deps"]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("init writes a config under which a change lands and verifies, and overwrites nothing", async ({ project }) => {
  const p = await project({ files: { "package.json": '{ "scripts": { "test": "sh verify.sh" } }' } });
  p.write("../bin/npm", "#!/bin/sh\nexec sh verify.sh\n");
  expect((await p.csa("init", "--dry-run", "--ci")).stdout).toMatch(/gate = \["npm test"\].*csa.yml <==\nname:/s);
  await p.expectUntouched();
  expect(p.has("../home/.local/state")).toBe(false);

  const { stdout, exitCode } = await p.csa("init", "--cd", "lib");
  expect([exitCode, `${stdout}\n`]).toEqual([0, p.read("csa.toml")]);
  await p.sh("git add csa.toml; git commit -qm Configure");
  expect((await p.run(TASK, "--land")).checks.map(({ text }) => text)).toContainEqual(
    expect.stringContaining("npm test"),
  );
  expect((await p.csa("verify", "--range", "HEAD~..HEAD")).exitCode).toBe(0);

  await p.csa("init", "--ci");
  const documented = fs.readFileSync(path.resolve(import.meta.dirname, "../../docs/workflow.yml"), "utf8");
  expect(p.read(".github/workflows/csa.yml")).toBe(documented);

  p.write("csa.toml", "not even TOML");
  await p.sh("ln -sf ../../target.yml .github/workflows/csa.yml");
  const again = JSON.parse((await p.csa("init", "--ci", "--json")).stdout);
  expect(again.files.map(({ outcome }) => outcome)).toEqual(["kept", "kept"]);
  expect([p.read("csa.toml"), p.has("target.yml")]).toEqual(["not even TOML", false]);
});
