import { expect } from "vitest";
import { test } from "../support/project.ts";

const debater = (script) => `cp "$PROMPT" "$NOTES/$CSA_TOOL-$CSA_ATTEMPT"; ${script}`;

test("they answer apart, then each other, and stop once they agree", async ({ project }) => {
  const p = await project({
    author: debater('told "It is measured" && argue APPROVE "Convinced" || argue REJECT "Too slow"'),
    reviewer: debater('cat lib/draft | note seen; argue APPROVE "It is measured"'),
  });
  p.write("lib/draft", "uncommitted");
  const result = await p.json("debate", "Should we cache?");
  expect(result).toMatchObject({
    outcome: "approve",
    changes: { files: [] },
    debate: {
      rounds: 2,
      same_family: false,
      positions: [
        { tool: "author", verdict: "APPROVE", key_points: ["Convinced"] },
        { tool: "reviewer", verdict: "APPROVE" },
      ],
    },
  });
  expect([p.started("debate"), p.note("seen")]).toEqual([4, "uncommitted"]);
  expect(p.note("author-1") + p.note("reviewer-1")).not.toMatch(/Too slow|It is measured/);
  expect(p.note("reviewer-2")).toMatch(/Should we cache\?[^]*Too slow[^]*Convinced[^]*Round 2 of at most 3/);

  const { stdout: transcript } = await p.csa("session", "artifacts", result.session);
  expect(p.read(transcript)).toMatch(
    /Round 1, debater A \(author\): REJECT\n\n> Because: Too slow[^]*Round 2, debater B/,
  );
  const { stdout: brief } = await p.csa("session", "result", result.session);
  expect(brief).toContain(`Transcript: ${transcript}`);
  expect(brief).not.toMatch(/Because|Too slow|landed|No command/);
  expect(p.read(result.result_path)).toContain('[debate]\nverdict = "APPROVE"');
});

test("a dispute about a session escalates with both sides' points, and changes nothing about it", async ({
  project,
}) => {
  const p = await project({
    author: debater('[ "$CSA_JOB" = work ] && finish || argue APPROVE "It doubles"'),
    reviewer: debater(`argue REVISE "Words break it $(seq -s ' ' 2000)"`),
  });
  const { session: id } = await p.run();
  const { stdout, exitCode } = await p.csa("debate", "Is this sound?", "--session", id, "--rounds", "2");
  expect([exitCode, p.started("debate")]).toEqual([3, 4]);
  expect(stdout).toMatch(
    /disputed after 2 rounds[^]*APPROVE: \(author\) It doubles\nREVISE: \(reviewer\) Words break it[^]*transcript\.md/,
  );
  expect(Buffer.byteLength(stdout)).toBeLessThan(1500);
  expect(p.note("reviewer-2")).toMatch(/should double[^]*\+echo \$\(\(\$1 \* 2\)\)[^]*last round/);
  expect((await p.json("land", id)).landed).toBe(true);
});

test("with one family that works, it takes both sides, and the brief says so", async ({ project }) => {
  const p = await project({ author: 'argue REJECT "It loses data"' });
  p.configure({ ...p.config, tools: { ...p.config.tools, broken: p.agent("broken", "exit 1") } });
  const { stdout, exitCode } = await p.csa("debate", "Drop the table?");
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^REJECT, debate only[^]*one model family[^]*Another debater took over/);
  expect(await p.csa("debate", " ")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no question") });
});

test("prose is no verdict, and one APPROVE approves nothing", async ({ project }) => {
  const p = await project({ author: "argue APPROVE Fine", reviewer: "summary=APPROVE; say success" });
  expect(await p.json("debate", "Ship it?")).toMatchObject({
    outcome: "escalate review_unavailable",
    why: expect.stringContaining("no [debate] verdict"),
  });
  expect(p.started("debate")).toBe(3);
});
