// One round of the soak: kill something at some moment of a run or a landing, and see that nothing is lost.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";
import { TASK } from "../support/project.ts";

const PIECES = 40;

/** Each piece is noted only once it is on disk, so whatever is noted has to survive. */
const AUTHOR = `sleep $FOREVER &
for n in $(seq ${PIECES}); do
  [ -s lib/piece-$n ] || { echo $n > lib/piece-$n; echo $n >> "$NOTES/written"; }
  [ $((n % 8)) = 0 ] && sleep 0.02
done
rm -f lib/old; finish`;

/** A moment is an event of the record, or the client's start, and a delay after it. */
const moment = (victims, events, most) =>
  fc.record({
    victim: fc.constantFrom(...victims),
    after: fc.constantFrom(...events),
    delay: fc.noBias(fc.nat(most)),
    unconfined: fc.boolean(),
    landApart: fc.boolean(),
    uncommitted: fc.constantFrom("elsewhere", "built on"),
  });

const SUPERVISOR = ["supervisor", "supervisor's group", "everything"];
const MOMENTS = fc.oneof(
  moment(["client", ...SUPERVISOR], ["start"], 400),
  moment(["client", "agent", "agent", ...SUPERVISOR], ["attempt_started"], 150),
  moment(SUPERVISOR, ["dispatched", "attempt_ended", "saved", "measured"], 120),
  moment(["client", ...SUPERVISOR], ["approved"], 300),
  moment(SUPERVISOR, ["landing"], 40),
);

export const rounds = (amount, seed) => fc.sample(MOMENTS, { numRuns: amount, seed });

export async function soak(round, project) {
  const config = { review: { small: { lines: 999, files: 999 } } };
  const p = await project({ author: AUTHOR, files: { "lib/old": "old\n" }, hooks: { "pre-commit": "true" }, config });
  await p.sh("echo staged >> notes.txt; git add notes.txt; echo unstaged >> notes.txt; echo mine > draft");
  if (round.uncommitted === "built on") await p.sh("echo '# mine' >> lib/double.sh");
  const own = "git diff --cached; cat notes.txt draft";
  const all = `git rev-parse HEAD; git status --porcelain; git diff; ${own}`;
  const [ownBefore, allBefore] = [await p.sh(own), await p.sh(all)];
  const expectLanded = async () => {
    const commits = round.uncommitted === "built on" ? 1 : 2;
    expect(await p.sh("sh verify.sh; test ! -e lib/old; cat lib/piece-* | wc -l; git rev-list --count HEAD")).toMatch(
      new RegExp(`^ *${PIECES}\n${commits}$`),
    );
    if (commits === 2) expect(await p.sh("git status --porcelain lib")).toBe("");
    expect(await p.sh(own)).toBe(ownBefore);
  };

  const flags = round.unconfined ? ["--no-sandbox"] : [];
  const apart =
    round.landApart && ["start", "approved", "landing"].includes(round.after) && (await p.run(TASK, ...flags));
  const client = apart ? p.csa("land", apart.session) : p.csa("run", TASK, "--land", ...flags);
  await strike(p, client, apart && round.after === "approved" ? { ...round, after: "resumed" } : round);
  await client;

  // After a power cut, git itself tells the user to remove its lock files.
  if (round.victim === "everything") await p.sh("find .git -name '*.lock' -delete");
  // A supervisor whose client died early may still be admitting the request.
  await p.until(() => supervisors(p).length === 0);
  const [listed] = JSON.parse((await p.csa("session", "list", "--json")).stdout);
  expect(listed?.state ?? "done", "a session is stuck").toBe("done");
  await p.until(() => supervisors(p).length === 0);
  expect(processesOf(p), "processes were left behind").toEqual([]);
  if (listed?.landed) return expectLanded();
  expect(await p.sh(all), `the landing is half done: ${listed?.reasons[0]?.message}`).toBe(allBefore);
  if (round.victim === "client" && listed && !apart) expect.unreachable("the session died with its client");

  const written = p.note("written")?.split("\n") ?? [];
  if (written.length > 0) {
    const saved = await p.sh(`git gc -q --prune=now; git grep -l . ${listed.commit} -- 'lib/piece-*'`);
    expect(saved.match(/\d+$/gm), "work was lost").toEqual(expect.arrayContaining(written));
  }
  const carryOn = listed?.next.startsWith("csa land")
    ? ["land", listed.session]
    : ["run", ...(listed ? ["--session", listed.session] : [TASK]), "--land", ...flags];
  expect(await p.json(...carryOn)).toMatchObject({ outcome: "approve", landed: true });
  await expectLanded();
}

async function strike(p, client, { victim, after, delay }) {
  const sessions = path.join(p.state, "sessions");
  const record = () =>
    (fs.existsSync(sessions) ? fs.readdirSync(sessions) : [])
      .map((id) => p.read(path.join(sessions, id, "record.jsonl")))
      .join("");
  while (after !== "start" && client.exitCode === null && !record().includes(`"type":"${after}"`)) await sleep(1);
  await sleep(delay);
  if (victim === "client") return client.kill("SIGKILL");
  const agents = () =>
    processesOf(p)
      .filter(({ args }) => args === `/bin/sh ${p.top}/author.sh`)
      .map(({ pid }) => pid);
  // The trial of the sandbox ends by itself, and belongs to no session whose recovery could finish it off.
  const others = () => supervisors(p, victim === "everything" ? /^(?!.*bwrap .* -c :$)./ : /launch-supervisor/);
  for (const pid of victim === "agent" ? agents() : others()) {
    try {
      process.kill(victim === "supervisor's group" ? -pid : pid, "SIGKILL");
    } catch {
      // It had just ended, which is a moment like any other.
    }
  }
}

/** By default also the shells that stand by to recover after one. */
function supervisors(p, command = /launch-supervisor|csa\.js session list/) {
  return processesOf(p)
    .filter(({ args }) => command.test(args))
    .map(({ pid }) => pid);
}

/** The processes that have this project's home, which are those that the test started. */
function processesOf(p) {
  const read = (pid, name) => {
    try {
      return fs.readFileSync(`/proc/${pid}/${name}`, "latin1").split("\0");
    } catch {
      return [];
    }
  };
  const pids = fs
    .readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && read(pid, "environ").includes(`HOME=${p.home}`));
  return pids.map((pid) => ({ pid, args: read(pid, "cmdline").join(" ").trim() }));
}
