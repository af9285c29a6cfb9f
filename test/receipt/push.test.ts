import { expect } from "vitest";
import { test } from "../support/project.ts";
import { statuses, TRUSTING, vouch } from "./support.ts";

const REMOTE = 'git init -q --bare -b main ../remote; git remote add origin "$PWD/../remote"';

test("people who push at once all get their receipts there", async ({ project }) => {
  const p = await project({ files: TRUSTING });
  const names = ["a", "b", "c", "d"];
  await p.sh(`${REMOTE}; git push -q origin main`);
  // Every push has looked at the remote before the first one writes.
  p.write(
    "../remote/hooks/pre-receive",
    `#!/bin/sh\necho >> '${p.notes}/in'\nuntil [ "$(wc -l < '${p.notes}/in')" -ge 4 ]; do sleep 0.05; done\n`,
  );
  for (const name of names) {
    // The usual refspec for notes, which would have a plain fetch overwrite the receipts that are to go.
    await p.sh(`git clone -q -c 'remote.origin.fetch=+refs/notes/*:refs/notes/*' ../remote ../${name}
      cd ../${name}; git switch -qc ${name}; touch ${name}; git add -A; git commit -qm ${name}`);
    await vouch({ root: `${p.top}/${name}`, sh: (script) => p.sh(`cd ../${name}; ${script}`) }, ["HEAD"]);
  }
  const pushes = await Promise.all(names.map((name) => p.csa("push", "--cd", `../${name}`)));
  expect(pushes.map(({ stdout, stderr }) => stdout + stderr)).toEqual(
    names.map((name) => expect.stringMatching(`^Pushed ${name} .* to origin, with the receipts.$`)),
  );
  await p.sh("git fetch -q origin '+refs/*:refs/*' --update-head-ok; git merge -q --no-edit a b c d");
  expect((await statuses(p, `${p.start}..`)).join(" ")).toBe("exact exact exact exact merge");
  expect(await p.sh("git -C ../a rev-parse --abbrev-ref '@{upstream}'")).toBe("origin/a");
});

test("a push never forces, obeys the pre-push hook, and says what a remote refused", async ({ project }) => {
  const p = await project({
    hooks: { "pre-push": 'cat >> ../notes/offered; test ! -e ../stop || { echo "Not today"; exit 1; }' },
  });
  expect(await p.csa("push")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no remote") });
  await p.sh(
    `${REMOTE}; git config remote.origin.push '+refs/heads/*:refs/heads/*'; touch a; git add a; git commit -qm A`,
  );
  expect((await p.csa("push")).stdout).toContain("There are no receipts");
  const pushed = await p.sh("git rev-parse HEAD");
  await vouch(p, ["HEAD"]);

  await p.sh("touch ../stop; git commit -q --allow-empty -m B");
  expect(await p.csa("push")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("Not today") });
  expect(p.note("offered")).not.toContain("refs/notes");
  await p.sh("rm ../stop; git reset -q HEAD~; git commit -q --amend -m Reworded");
  expect(await p.csa("push")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("never forces") });

  await p.sh(`git reset -q ${pushed}; touch b; git add b; git commit -qm B`);
  await vouch(p, ["HEAD"]);
  p.write("../remote/hooks/update", '#!/bin/sh\ncase $1 in refs/notes/*) echo "No notes here"; exit 1; esac\n');
  expect(await p.csa("push")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/neither was the branch[^]*No notes here/),
  });
  expect(await p.sh("git -C ../remote rev-parse main")).toBe(pushed);
  await p.sh("git switch -q --orphan unborn");
  expect(await p.csa("push")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no commit yet") });
});
