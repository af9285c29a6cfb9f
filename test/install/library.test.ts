import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { pack } from "../support/pack.ts";
import { TASK, test } from "../support/project.ts";

const TSC = path.resolve(import.meta.dirname, "../../node_modules/.bin/tsc");

test("the packed library has types, and works from ES modules and from CommonJS", async ({ project }) => {
  const p = await project();
  const cwd = path.dirname(p.write("../consumer/package.json", "{}"));
  await execa({ cwd })`npm install --offline --no-audit --prefix ${cwd} ${await pack(p.top)}`;
  expect(fs.readdirSync(path.join(cwd, "node_modules")).filter((name) => name[0] !== ".")).toEqual(["csa-runner"]);

  for (const name of ["types.mts", "types.cts"])
    fs.copyFileSync(path.join(import.meta.dirname, "consumer/types.ts"), path.join(cwd, name));
  for (const module of ["nodenext", "preserve"])
    await execa({ cwd })`${TSC} --strict --noEmit --module ${module} types.mts types.cts`;

  const node = async (name, source) =>
    (await execa("node", [p.write(`../consumer/${name}`, source)], { cwd: p.root, env: p.env, extendEnv: false }))
      .stdout;
  const id = await node(
    "run.mjs",
    `import { run } from "csa-runner"; console.log((await run(${JSON.stringify(TASK)})).session);`,
  );
  expect(await node("land.cjs", `require("csa-runner").land("${id}").then((s) => console.log(s.landed_as));`)).toBe(
    "commit",
  );
});
