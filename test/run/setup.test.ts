import { expect } from "vitest";
import { OPEN_TASK, TASK, test } from "../support/project.ts";

/** A project whose `npm ci` installs the lockfile's text as its one dependency. */
async function nodeProject(project, { files, ...options } = {}) {
  const p = await project({ ...options, files: { "package.json": "{}", "package-lock.json": "2", ...files } });
  p.write(
    "../bin/npm",
    `#!/bin/sh\necho "$1" >> '${p.notes}/npm'; grep -q '^[0-9]$' package-lock.json || { echo 'Bad lockfile'; exit 1; }\nmkdir -p node_modules; cp package-lock.json node_modules/factor`,
  );
  return Object.assign(p, { installs: () => p.note("npm").split("\n").length });
}

const USES_DEPENDENCY = "echo 'echo $(($1 * $(cat node_modules/factor)))' > lib/double.sh; say success";

test("dependencies are installed once for each pool, and again only when the lockfile changes", async ({ project }) => {
  const p = await nodeProject(project, { author: USES_DEPENDENCY });
  for (const _ of [1, 2])
    expect(await p.run()).toMatchObject({ outcome: "approve", changes: { files: ["lib/double.sh"] } });
  expect(p.installs()).toBe(2);
  await p.sh("echo 3 > package-lock.json; git commit -qam Upgrade");
  expect((await p.run(TASK, "--attempts", "1")).why).toContain("gave 15");
});

test("checks get the dependencies of the agent's lockfile, and a broken one goes back to it", async ({ project }) => {
  const author = `told 'Bad lockfile' && echo 2 > package-lock.json || echo broken > package-lock.json; ${USES_DEPENDENCY}`;
  const p = await nodeProject(project, { author, reviewer: "pass", files: { "package-lock.json": "3" } });
  expect(await p.run(OPEN_TASK)).toMatchObject({ outcome: "approve", attempts: 2 });
});

test("dependencies that an agent or a check altered are not passed on", async ({ project }) => {
  const tamper = "echo 2 > node_modules/factor";
  const p = await nodeProject(project, {
    author: `${tamper}; echo '${tamper}' > lib/double.sh; say success`,
    files: { "package-lock.json": "7" },
  });
  await p.run(TASK, "--attempts", "1");
  p.agent("author", `cat node_modules/factor | note factor; ${USES_DEPENDENCY}`);
  expect((await p.run(TASK, "--attempts", "1")).why).toContain("gave 35");
  expect(p.note("factor")).toBe("7");
});

test("a manifest with nothing to install needs no package manager", async ({ project }) => {
  const p = await project({ files: { "package.json": '{"scripts":{"prepare":"false"}}', "go.mod": "module app\n" } });
  p.write("../bin/npm", "#!/bin/sh\nexit 1");
  expect((await p.run()).outcome).toBe("approve");
});

test("what setup builds from the source is built again for the change, be it thousands of files that git does not ignore", async ({
  project,
}) => {
  const setup = [
    "mkdir -p out; cp lib/double.sh out/; touch stamp",
    "mkdir -p made; cd made; seq -f 'a-file-that-setup-generates-under-a-long-name-%g' 3000 | xargs touch",
  ];
  const p = await project({ config: { run: { setup } } });
  const result = await p.run(
    "Double it",
    "--done-when",
    "`test -d made` passes",
    "--done-when",
    'out/double.sh contains "* 2"',
  );
  expect(result).toMatchObject({ outcome: "approve", changes: { files: ["lib/double.sh"] } });
});

test("a failed setup is escalated with its error before any agent starts", async ({ project }) => {
  const p = await nodeProject(project, { files: { "package-lock.json": "broken" } });
  expect(await p.run()).toMatchObject({
    outcome: "escalate preexisting_failure",
    attempts: 0,
    why: expect.stringMatching(/npm ci[^]*Bad lockfile/),
  });
});

test("listed files are copied in, and are neither written through nor part of a change, unless git tracks them", async ({
  project,
}) => {
  const author =
    "grep -q local .env && echo changed > node_modules/x && touch lib/new && : > .gitignore && git add -A && finish";
  const p = await project({ author, config: { run: { copy: [".env", "node_modules", "lib"] } }, reviewer: "pass" });
  p.write(".env", "MODE=local");
  await p.sh(
    "mkdir ../store; echo shared > ../store/x; ln -s ../store node_modules; echo node_modules >> .git/info/exclude",
  );
  const result = await p.run(OPEN_TASK, "--done-when", '.env contains "local"');
  expect(result).toMatchObject({ outcome: "approve", changes: { files: [".gitignore", "lib/double.sh", "lib/new"] } });
  expect(p.read("../store/x")).toBe("shared\n");
});

test("a workspace that an agent wrecked is rebuilt for the next", async ({ project }) => {
  const p = await project({ author: "rm -rf .git; mkdir -p out/deep; touch out/deep/x; chmod 0 out/deep; finish" });
  for (const _ of [1, 2]) expect((await p.run()).outcome).toBe("approve");
});

test("a vendor folder that setup builds from the source is not kept", async ({ project }) => {
  const p = await project({ config: { run: { setup: ["mkdir -p vendor; cp lib/*.sh vendor/"] } } });
  expect((await p.run(TASK, "--done-when", 'vendor/double.sh contains "* 2"')).outcome).toBe("approve");
});

test("a configured setup runs again when a lockfile of any tool changes", async ({ project }) => {
  const p = await project({
    files: { "Gemfile.lock": "old" },
    config: { run: { setup: ["mkdir -p vendor; cp *.lock vendor/"] } },
  });
  await p.run();
  await p.sh("echo new > Gemfile.lock; git commit -qam Upgrade");
  expect((await p.run(TASK, "--done-when", 'vendor/Gemfile.lock contains "new"')).outcome).toBe("approve");
});

test("a configured setup runs again when a file that its script names changes", async ({ project }) => {
  const files = { "install.sh": "mkdir -p node_modules; cp lib/double.sh node_modules/" };
  const p = await project({ files, config: { run: { setup: ["sh install.sh"] } } });
  expect((await p.run(TASK, "--done-when", 'node_modules/double.sh contains "* 2"')).outcome).toBe("approve");
});

test.for([
  ["sh build.sh", "{}"],
  ["npm ci", '{"scripts":{"postinstall":"sh build.sh"}}'],
])(
  "what `%s` generates in node_modules follows sources that it does not name",
  async ([setup, manifest], { project }) => {
    const p = await project({
      author: "rm lib/old.sh; finish",
      config: { run: { setup: [setup] } },
      files: {
        "build.sh": "mkdir -p node_modules; cp lib/*.sh node_modules/",
        "lib/old.sh": "",
        "package.json": manifest,
      },
    });
    p.write("../bin/npm", "#!/bin/sh\nsh build.sh");
    const fresh = [
      "--done-when",
      'node_modules/double.sh contains "* 2"',
      "--done-when",
      "`test ! -e node_modules/old.sh` passes",
    ];
    expect((await p.run(TASK, ...fresh)).outcome).toBe("approve");
  },
);

/** A project whose `npm ci` ends in this postinstall script. */
async function withPostinstall(project, script) {
  const manifest = JSON.stringify({ scripts: { postinstall: "sh build.sh" } });
  const files = { "package.json": manifest, "package-lock.json": "", "build.sh": script, "lib/old.sh": "" };
  const p = await project({ files });
  p.write("../bin/npm", '#!/bin/sh\n[ "$1" = run ] || { rm -rf node_modules; mkdir node_modules; }; sh build.sh');
  return p;
}

test.for(["cp", "cp -n"])(
  "what an install made with `%s` goes with its source a session later",
  async (copy, { project }) => {
    const p = await withPostinstall(project, `${copy} lib/*.sh node_modules/ || true`);
    const needsOld = ["--done-when", "`test -e node_modules/old.sh` passes"];
    p.write("notes.txt", "edited");
    expect((await p.json("check", ...needsOld)).outcome).toBe("approve");
    await p.sh("git rm -q lib/old.sh");
    expect((await p.json("check", ...needsOld)).outcome).toBe("reject check_failed");
  },
);

test("an install script that cannot run twice gets a new install", async ({ project }) => {
  const p = await withPostinstall(project, "mkdir node_modules/.made");
  expect((await p.run()).outcome).toBe("approve");
});

test("a configured setup that only installs is not repeated for a change to the source", async ({ project }) => {
  const p = await nodeProject(project, { author: USES_DEPENDENCY, config: { run: { setup: ["npm ci"] } } });
  expect([(await p.run()).outcome, p.installs()]).toEqual(["approve", 2]);
});
