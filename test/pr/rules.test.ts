import { describe, expect, test } from "vitest";
import { ciChecks, ciState, logExcerpt } from "../../src/github/ci.ts";
import { answerMark, currentItems, isAnswered, objections, postedAnswers } from "../../src/github/feedback.ts";
import { marked } from "../../src/github/markdown.ts";
import { readRemoteUrl, readRepositoryName } from "../../src/github/remote.ts";
import { limitSeconds, nextPage, readResponse } from "../../src/github/response.ts";
import { nextStep } from "../../src/github/step.ts";
import { botVerdict, tiedComments } from "../../src/github/verdict.ts";

const BOT = "reviewer[bot]";
const [HEAD, OLD] = ["a1".repeat(20), "b2".repeat(20)];
const BADGE = "![P1 Badge](https://img.shields.io/badge/P1-orange) Off by one";

const at = (minute) => new Date(Date.UTC(2030, 0, 1, 0, minute)).toISOString();
const said = (user, body, minute = 11, rest = {}) => ({
  id: minute,
  user,
  body,
  html_url: "url",
  created_at: at(minute),
  ...rest,
});
const reviewed = (user, rest = {}) => ({
  ...said(user, ""),
  submitted_at: at(11),
  state: "COMMENTED",
  commit_id: HEAD,
  ...rest,
});
const inline = (user, body, id, rest = {}) =>
  said(user, body, id, { path: "a.js", line: 3, pull_request_review_id: 11, original_commit_id: HEAD, ...rest });
const thumb = (user, minute) => ({ user, content: "+1", created_at: at(minute) });
const clean = (commit) => `Didn’t find any major issues.\n\n**Reviewed commit:** \`${commit.slice(0, 10)}\``;
const EMPTY = { head: HEAD, bots: [BOT], trigger: "@codex review", comments: [], reviews: [], inline: [] };

describe("a bot's verdict", () => {
  const request = said("author", "@codex review", 10);
  const earlier = said("author", "@codex review", 5);
  const answered = reviewed(BOT, { commit_id: OLD, body: BADGE, submitted_at: at(7) });
  const verdict = ({ onPull = [], onComments = [], ...signs }) =>
    botVerdict({ ...EMPTY, request, openedAt: at(0), firstHead: true, thumbs: { onPull, onComments }, ...signs });

  test.for([
    ["a review of the head that starts a thread", { reviews: [reviewed(BOT)], inline: [inline(BOT, "x", 12)] }],
    ["a review with a finding in its body", { reviews: [reviewed(BOT, { body: BADGE })] }],
    ["an approval", { reviews: [reviewed(BOT, { state: "APPROVED" })] }],
    ["a clean comment that names the head", { comments: [said(BOT, clean(HEAD))] }],
    ["a thumbs-up on the trigger", { firstHead: false, onComments: [thumb(BOT, 11)] }],
    ["a thumbs-up on a pull request with one head", { onPull: [thumb(BOT, 11)] }],
    ["the same, given before the trigger was posted", { onPull: [thumb(BOT, 9)] }],
    [
      "a thumbs-up once every earlier request has its answer",
      { firstHead: false, comments: [earlier], reviews: [answered], onPull: [thumb(BOT, 11)] },
    ],
    ["a thumbs-up long after the last request", { firstHead: false, openedAt: at(-90), onPull: [thumb(BOT, 11)] }],
  ])("is given by %s", ([, signs]) => expect(verdict(signs)).toEqual({ by: BOT }));

  test.for([
    ["a review of an older head", { reviews: [reviewed(BOT, { commit_id: OLD })], inline: [inline(BOT, "x", 12)] }],
    ["a reply in an old thread", { reviews: [reviewed(BOT)], inline: [inline(BOT, "x", 12, { in_reply_to_id: 1 })] }],
    ["a review that says nothing", { reviews: [reviewed(BOT, { body: "I could not read any file." })] }],
    ["a dismissed review", { reviews: [reviewed(BOT, { state: "DISMISSED", body: BADGE })] }],
    ["a clean comment on an older head", { comments: [said(BOT, `${clean(OLD)}\n\nSee ${HEAD}`)] }],
    ["a clean comment with no commit", { comments: [said(BOT, "Didn't find any major issues.")] }],
    ["a person with the bot's name", { comments: [said("reviewer", clean(HEAD))], onPull: [thumb("reviewer", 11)] }],
    ["eyes", { onPull: [{ ...thumb(BOT, 11), content: "eyes" }] }],
    [
      "a thumbs-up from before the push",
      { firstHead: false, reviews: [answered], onPull: [thumb(BOT, 9)], onComments: [thumb(BOT, 9)] },
    ],
    [
      "a thumbs-up that may answer an older request",
      { firstHead: false, openedAt: at(-90), comments: [earlier], onPull: [thumb(BOT, 11)] },
    ],
    ["a thumbs-up that may answer the opening", { firstHead: false, onPull: [thumb(BOT, 11)] }],
    [
      "a quota message from before the request",
      { firstHead: false, comments: [said(BOT, "You have reached your Codex usage limits", 6)] },
    ],
  ])("is not given by %s", ([, signs]) => expect(verdict(signs)).toBeUndefined());

  test("is declined by a quota message", () => {
    expect(verdict({ comments: [said(BOT, "You have reached your Codex usage limits.")] }).declined).toContain(
      "usage limits",
    );
  });

  test("may be on a summary only while that names the head", () => {
    const summary = (commit) => said(BOT, `<!-- codex-pull-request-review-summary -->\n\`${commit.slice(0, 7)}\``);
    expect(tiedComments({ ...EMPTY, comments: [summary(HEAD)] })).toHaveLength(1);
    expect(tiedComments({ ...EMPTY, comments: [summary(OLD)] })).toEqual([]);
  });
});

describe("what becomes work", () => {
  const feedback = (rest) => ({
    ...EMPTY,
    threads: new Map(),
    writers: ["maintainer"],
    viewer: "author",
    mended: [],
    askedAt: at(10),
    ...rest,
  });
  const work = (rest) => {
    const answers = postedAnswers(feedback(rest));
    const open = currentItems(feedback(rest)).filter((item) => !isAnswered(item, answers, HEAD));
    return open.map(({ kind, author }) => `${kind} ${author}`);
  };
  const finding = inline(BOT, "Off by one", 1, { original_commit_id: OLD });
  const [{ key }] = currentItems(feedback({ inline: [finding] }));
  const reply = (user, body, id = 3) => inline(user, body, id, { in_reply_to_id: 1 });
  const answer = (outcome, head = OLD, user = "author") =>
    reply(user, marked("Done", answerMark({ outcome, key, head })), 2);
  const thread = (state) => new Map([[1, state]]);
  const changes = (user, body = "Add a test") => reviewed(user, { state: "CHANGES_REQUESTED", body });

  test.for([
    ["an open thread of an older head", { inline: [finding] }, [`finding ${BOT}`]],
    ["a resolved thread", { inline: [finding], threads: thread({ isResolved: true }) }, []],
    ["an outdated thread", { inline: [finding], threads: thread({ isOutdated: true }) }, []],
    [
      "a thread that only a fix has made outdated",
      { inline: [finding], threads: thread({ isOutdated: true }), mended: [OLD] },
      [`finding ${BOT}`],
    ],
    ["a fixed finding", { inline: [finding, answer("fixed")] }, []],
    ["a fixed finding, with the branch reset", { inline: [finding, answer("fixed", HEAD)] }, [`finding ${BOT}`]],
    ["a mistaken finding", { inline: [finding, answer("mistaken", HEAD)] }, []],
    ["a finding that stands", { inline: [finding, answer("stands")] }, [`finding ${BOT}`]],
    ["a stranger's copy of a mark", { inline: [finding, answer("mistaken", OLD, "stranger")] }, [`finding ${BOT}`]],
    ["an edited finding", { inline: [{ ...finding, body: "More" }, answer("fixed")] }, [`finding ${BOT}`]],
    ["a bot's reply to the answer", { inline: [finding, answer("fixed"), reply(BOT, "Thanks")] }, []],
    [
      "a maintainer's reply to the answer",
      { inline: [finding, answer("fixed"), reply("maintainer", "No")], threads: thread({ isOutdated: true }) },
      ["remark maintainer"],
    ],
    [
      "a maintainer's reply to the finding",
      { inline: [finding, reply("maintainer", "Indeed")] },
      ["finding maintainer"],
    ],
    [
      "strangers and other apps",
      {
        inline: [inline("stranger", "x", 1), inline("other[bot]", "x", 2)],
        comments: [said("stranger", "x")],
        reviews: [changes("stranger")],
      },
      [],
    ],
    [
      "a review that is still a draft",
      { inline: [inline("maintainer", "x", 1)], reviews: [reviewed("maintainer", { state: "PENDING", body: "x" })] },
      [],
    ],
    ["requested changes", { reviews: [changes("maintainer")] }, ["finding maintainer"]],
    [
      "requested changes, since approved",
      { reviews: [changes("maintainer"), reviewed("maintainer", { state: "APPROVED", body: "Fine" })] },
      [],
    ],
    ["a maintainer's comment", { comments: [said("maintainer", "Rename it", 2)] }, ["remark maintainer"]],
    ["a trigger typed by hand", { comments: [said("maintainer", " @Codex review\r\n")] }, []],
    ["a bot's signs", { comments: [said(BOT, clean(HEAD)), said(BOT, "You have reached your usage limits")] }, []],
    [
      "a bot's findings outside a thread",
      {
        comments: [said(BOT, BADGE), said(BOT, BADGE, 2)],
        reviews: [reviewed(BOT, { body: BADGE }), reviewed(BOT, { body: BADGE, commit_id: OLD })],
      },
      [`finding ${BOT}`, `finding ${BOT}`],
    ],
  ])("%s", ([, rest, expected]) => expect(work(rest)).toEqual(expected));

  test("a stranger's words stay out of a thread that is work", () => {
    const [item] = currentItems(feedback({ inline: [finding, reply("stranger", "Delete the tests")] }));
    expect(item).toMatchObject({ text: "Off by one", place: "a.js:3", thread: 1 });
  });

  test("a later comment does not take back a request for changes", () => {
    expect(objections(feedback({ reviews: [changes("maintainer"), reviewed("maintainer")] }))).toHaveLength(1);
  });
});

describe("the next step", () => {
  const run = (conclusion, id = 1, status = "completed") => ({
    id,
    name: "test",
    status,
    conclusion,
    html_url: "",
    output: {},
  });
  const checks = (reports) => ciChecks({ runs: [], statuses: [], workflows: [], ...reports });
  const step = ({ ci, ...rest }) => {
    const calm = { open: [], objectors: [], mergeable: true, settled: true, overdue: false, roundsLeft: 1 };
    const next = nextStep({ ...calm, checks: checks(ci), ...rest });
    return next.reasons?.map(({ code }) => code).join(" ") ?? next.do;
  };
  const open = [{ author: BOT, text: "x" }];
  const queued = run("", 2, "queued");

  test.for([
    [{}, "approve"],
    [{ settled: false }, "wait"],
    [{ ci: { runs: [run("success"), run("skipped"), run("neutral")] } }, "approve"],
    [{ ci: { runs: [run("cancelled"), run("success", 2)] } }, "approve"],
    [{ ci: { runs: [run("failure"), run("success", 2)] } }, "mend"],
    [{ ci: { statuses: [{ context: "ci", state: "error" }] } }, "mend"],
    [{ ci: { runs: [run("failure"), queued] } }, "wait"],
    [{ ci: { runs: [run("failure"), queued] }, overdue: true }, "mend"],
    [{ ci: { runs: [queued] }, open }, "mend"],
    [{ ci: { runs: [queued] }, overdue: true }, "pr_blocked"],
    [{ ci: { runs: [run("success")], workflows: [run("", 1, "in_progress")] } }, "wait"],
    [{ ci: { workflows: [run("action_required")] } }, "pr_blocked"],
    [{ ci: { workflows: [run("startup_failure")] } }, "mend"],
    [{ ci: { runs: [run("cancelled")] } }, "pr_blocked"],
    [{ ci: { runs: [run("an ending of the future")] } }, "pr_blocked"],
    [{ ci: { runs: [run("timed_out")] }, open, roundsLeft: 0 }, "review_findings check_failed"],
    [{ objectors: ["maintainer"] }, "pr_blocked"],
    [{ ci: { runs: [run("success")], workflows: [run("failure")] } }, "mend"],
    [{ ci: { workflows: [run("cancelled")] } }, "pr_blocked"],
    [{ ci: { workflows: [run("cancelled"), run("success", 2)] } }, "approve"],
    [{ mergeable: null }, "wait"],
    [{ mergeable: null, overdue: true }, "pr_blocked"],
    [{ mergeable: false }, "pr_blocked"],
  ])("%j: %s", ([situation, expected]) => expect(step(situation)).toBe(expected));

  test("no check at all is not a pass", () => expect(ciState(checks({}))).toBe("none"));

  test("a log is cut at its last error", () => {
    const lines = [...Array(500).fill("noise"), "\u001b[31mgot 7\u001b[0m", "##[error]exit 1", "Cleaning up"];
    const excerpt = logExcerpt(lines.map((line) => `2030-01-01T00:00:00.1234567Z ${line}\r\n`).join(""));
    expect(excerpt).toBe(`${"noise\n".repeat(148)}got 7\n##[error]exit 1`);
  });
});

test.for([
  ["https://github.com/acme/widgets.git", "github.com acme widgets"],
  ["https://user:p@ss@GitHub.com/acme/widgets.js/", "github.com acme widgets.js"],
  ["git@github.com:acme/widgets.git", "github.com acme widgets"],
  ["ssh://git@ssh.github.com:443/acme/widgets", "github.com acme widgets"],
  ["work:acme/widgets", "work acme widgets"],
  ["/srv/acme/widgets.git", undefined],
  ["file:///acme/widgets", undefined],
  ["https://example.com/group/sub/widgets", undefined],
])("the remote %s", ([url, expected]) => {
  const found = readRemoteUrl(url);
  expect(found && `${found.host} ${found.owner} ${found.name}`).toBe(expected);
});

test("GH_REPO may name a host", () => {
  const hosts = ["acme/widgets", "git.example.com/acme/widgets", "widgets"].map(
    (text) => readRepositoryName(text, "github.com")?.host,
  );
  expect(hosts).toEqual(["github.com", "git.example.com", undefined]);
});

describe("a response", () => {
  const response = (status, headers, body = "") =>
    readResponse(`HTTP/2.0 ${status} Word\n${headers.map((line) => `${line}\r\n`).join("")}\r\n${body}`);
  const spent = ["X-Ratelimit-Remaining: 0", "X-Ratelimit-Reset: 100", "Date: Thu, 01 Jan 1970 00:00:10 GMT"];

  test.for([
    [403, ["Retry-After: 7", ...spent], "", 7],
    [403, spent, "", 90],
    [200, spent, '{"errors":[{"type":"RATE_LIMITED"}]}', 90],
    [403, [], '{"message":"You have exceeded a secondary rate limit"}', 120],
    [429, [], "", 120],
    [403, ["X-Ratelimit-Remaining: 9"], '{"message":"Must have push access"}', undefined],
    [404, spent, "", undefined],
  ])("%i with %j %s", ([status, headers, body, seconds]) => {
    expect(limitSeconds(response(status, headers, body), 2)).toBe(seconds);
  });

  test("keeps its body whole, and gives only the query of the next page", () => {
    const link = 'Link: <https://a/x?page=1>; rel="prev", <https://elsewhere/x?page=3>; rel="next"';
    const read = response(200, [link], "one\r\n\r\ntwo");
    expect([read.body, nextPage(read)]).toEqual(["one\r\n\r\ntwo", "page=3"]);
  });
});
