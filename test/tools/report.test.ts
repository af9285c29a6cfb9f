// Reports in Chromium. With SCREENSHOTS set to a folder, each page that is looked at is saved there.
import { pathToFileURL } from "node:url";
import { afterAll, expect } from "vitest";
import { launchChromium } from "../../scripts/chromium.js";
import { OPEN_TASK, TASK, test } from "../support/project.ts";
import { closed, writeRecord } from "../support/record.ts";
import { BY_NAME, withTalker } from "../watch/agents.ts";

const browser = await launchChromium();
afterAll(() => browser.close());

const LOOKS = {
  light: { colorScheme: "light", viewport: { width: 1100, height: 800 } },
  dark: { colorScheme: "dark", viewport: { width: 1100, height: 800 } },
  phone: { colorScheme: "light", viewport: { width: 360, height: 740 } },
};

/** Opens the report in every look, checks what holds for any page, and returns the light one. */
async function inspect(p, name, ...args) {
  const url = pathToFileURL((await p.csaWith({ reject: true }, "report", ...args)).stdout).href;
  const pages = {};
  for (const [look, options] of Object.entries(LOOKS)) {
    // Without the page's policy, which would hide that something tried.
    const page = await browser.newPage({ ...options, bypassCSP: true });
    const events = [];
    page.on("request", (request) => events.push(request.url()));
    for (const event of ["console", "pageerror"]) page.on(event, (message) => events.push(`${message}`));
    await page.goto(url);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${look}.png`, fullPage: true });
    expect(await page.locator("script, img, iframe, a:not([href^='#'])").count()).toBe(0);
    expect(await page.evaluate(faults), `${name}, ${look}`).toEqual([]);
    expect(events).toEqual([url]);
    pages[look] = page;
  }
  const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background(pages.dark)).not.toBe(await background(pages.light));
  return pages.light;
}

/** In the page, with everything unfolded: text that is off the screen, or has less contrast than WCAG AA asks. */
function faults() {
  const folded = [...document.querySelectorAll("details:not([open])")];
  for (const each of folded) each.open = true;
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const linear = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const found = [...document.querySelectorAll("main :not(svg, svg *)")]
    .filter((element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE))
    .flatMap((element) => {
      const ratio = luminance(getComputedStyle(element).color) / luminance(behind(element));
      const off = element.getBoundingClientRect().right > innerWidth;
      return off || Math.max(ratio, 1 / ratio) < 4.5
        ? `${off ? "off the screen" : "faint"}: ${element.textContent}`
        : [];
    });
  if (document.documentElement.scrollWidth > innerWidth) found.push("the page scrolls sideways");
  for (const each of folded) each.open = false;
  return found;
}

const FINDING = String.raw`say success "$(printf '[review]\nverdict = "HAS_ISSUES"\n[[review.findings]]\nseverity = "high"\nfile = "%s"\nline = 2\nsummary = "%s"' "$1" "$2")"`;

test("a session's report opens with the decision, has findings at their lines, and works by keyboard", async ({
  project,
}) => {
  const author = `calls "sh verify.sh"; [ $CSA_ATTEMPT = 1 ] || { mend; sed -i s/two/2/ notes.txt; }; say success "tests_passing = true"`;
  const reviewer = `flag() { ${FINDING}; }; flag notes.txt "The other numbers are still spelled out."`;
  const p = await withTalker(project, author, { reviewer });
  const { session } = await p.run(OPEN_TASK, "--review", "--attempts", "2");
  const page = await inspect(p, "session", session);
  expect(await page.locator("main").innerText()).toMatch(/^Rejected not landed/);
  expect(await page.locator(".diff > :has(+ .finding)").innerText()).toMatch(/^2\s+\+\s+2$/);

  const focused = () => page.evaluate(() => document.activeElement.innerText);
  while ((await focused()) !== "Packet and logs") await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  expect(await focused()).toBe("The packet");
  expect(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle)).toBe("solid");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  expect(await focused()).toContain("Objective: lib/double.sh should double");

  p.agent("reviewer", "pass");
  await p.run(TASK, "--tool", "author");
  const rows = await (await inspect(p, "scorecard")).locator("tbody tr").allInnerTexts();
  expect(rows.map((row) => row.replace(/\s+/g, " "))).toEqual([
    expect.stringMatching(/^claude-code .* 1 0% 0 of 1 1 rejected 100% 2 of 2 .* 2.0 2 in all .* \$0.50/),
    expect.stringMatching(/^author .* 1 100% 1 of 1 0% 0 of 1 1.0 1 in all .* not reported$/),
  ]);
});

test("markup from a packet, an agent, a file, a check or a reviewer stays text", async ({ project }) => {
  const markup = `</pre></title></style><img src=x><b id=bold>&amp;${"w".repeat(150)}`;
  const p = await project({
    author: `summary='${markup}'; echo "$summary"; printf 'a\\n%s\\n' "$summary" > '<i id=bold>"x'; finish`,
    reviewer: `flag() { ${FINDING}; }; flag '<i id=bold>' '${markup}'`,
    config: { run: { gate: [`echo '${markup}'`], attempts: 1 } },
  });
  const { session } = await p.run(`Show ${markup}`, "--model", markup);
  const page = await inspect(p, "markup", session);
  expect(await page.title()).toContain("</title></style><img src=x>");
  for (const place of ["header", "#claims", "#checks pre", ".diff", ".finding", "#packet"])
    expect(await page.locator(place).first().textContent(), place).toContain(markup);
  expect(await page.locator("#change summary").allInnerTexts()).toContainEqual(
    expect.stringContaining('<i id=bold>"x'),
  );
  for (const each of [page, await inspect(p, "markup-scorecard")]) expect(await each.locator("#bold").count()).toBe(0);
});

test("a batch has its graph: arrows for a few tasks, stages for 500", async ({ project }) => {
  const p = await project({ author: BY_NAME, reviewer: "pass" });
  const graph = {
    schema: [],
    api: ["schema"],
    constructor: ["schema"],
    Ask: [],
    deploy: ["api", "constructor", "Ask"],
  };
  const task = ([name, after]) =>
    `[[tasks]]\nname = "${name}"\nprompt = "${name}"\ndepends_on = ${JSON.stringify(after)}\n`;
  const { session } = await p.json("batch", p.write("../tasks.toml", Object.entries(graph).map(task).join("")));
  const page = await inspect(p, "batch", session);
  expect(await page.locator(".graph .arrow").count()).toBe(5);
  expect(await page.locator(".graph g text").allTextContents()).toEqual(
    ["schema approve", "api approve", "constructor approve", "Ask escalate", "deploy not run"].flatMap((text) =>
      text.split(/ (.*)/, 2),
    ),
  );
  const left = async (name) => (await page.locator(".graph g", { hasText: name }).boundingBox()).x;
  expect(await left("schema")).toBeLessThan(await left("api"));
  expect(await left("api")).toBeLessThan(await left("deploy"));

  const tasks = Array.from({ length: 500 }, (_, number) => ({
    name: `task-${number}`,
    dependsOn: number < 200 ? [] : [`task-${number - 200}`],
    session: null,
    decision: number === 7 ? "reject" : number % 200 === 7 ? null : "approve",
  }));
  const listed = { type: "tasks_listed", tasks, stack: [], sessions: {}, again: "csa batch tasks.toml" };
  writeRecord(p.home, { id: "big", root: p.root, kind: "batch" }, [listed, closed("escalate")]);
  const big = await inspect(p, "big-batch", "big");
  expect(await big.locator(".stages li").evaluateAll((stages) => stages.map((stage) => stage.children.length))).toEqual(
    [200, 200, 100],
  );
  expect(await big.locator("#tasks tbody th:visible").allInnerTexts()).toEqual(["task-7"]);
});
