// The manual, held to the product. Its commands' flags are checked beside the help, in watch/help.test.ts.
import fs from "node:fs";
import path from "node:path";
import toml from "@iarna/toml";
import { execa } from "execa";
import { configSchema } from "../src/contracts/config.ts";
import { REASON_CODES } from "../src/contracts/decision.ts";
import { reportSchema } from "../src/contracts/report.ts";
import { blocksOf, PACKAGE, PAGES, readPage } from "./support/docs.ts";
import { CSA, test } from "./support/project.ts";

test("every link leads to a file, and to a heading in it", ({ expect }) => {
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  for (const page of PAGES) {
    for (const [link, file, part] of readPage(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? path.join(page, "..", file) : page;
      expect.soft(fs.existsSync(path.join(PACKAGE, target)), `${page}: ${link}`).toBe(true);
      if (!part) continue;
      const headings = [...readPage(target).matchAll(/^#+ (.*)/gm)].map(([, text]) => anchor(text));
      expect.soft(headings, `${page}: ${link}`).toContain(part);
    }
  }
});

test("every config and report in it is valid, and every reason code is named", ({ expect }) => {
  const result = { status: "success", attempt_nonce: "n", summary: "s" };
  for (const page of PAGES) {
    for (const block of blocksOf(page, "toml")) {
      const tables = toml.parse(block);
      // A batch's tasks, and Codex's own config.
      if (tables.tasks || tables.mcp_servers) continue;
      const parsed =
        tables.report || tables.review?.verdict || tables.debate
          ? reportSchema.safeParse({ result, ...tables, report: { what_was_done: "w", ...tables.report } })
          : configSchema.safeParse(tables);
      expect.soft(parsed.error?.issues, `${page}: ${block}`).toBeUndefined();
    }
  }
  for (const code of REASON_CODES) expect.soft(readPage("docs/decisions.md")).toContain(`\`${code}\``);
});

test("the examples of a packet, of detaching and of the library run as they are written", async ({
  project,
  expect,
}) => {
  const p = await project({
    author: `told "Round half up" || ! told "invoice total" || { ask "Which way?"; exit; }
      mkdir -p src/billing; echo "$CSA_SESSION_ID" > src/billing/total.js; say success`,
    reviewer: "pass",
    files: {
      "task.md": blocksOf("docs/packets.md", "markdown")[0],
      "example.mjs": blocksOf("docs/library.md", "js")[0],
    },
  });
  p.write("../bin/npm", "#!/bin/sh\ntest -e src/billing/total.js\n");
  fs.symlinkSync(CSA, `${p.top}/bin/csa`);
  fs.mkdirSync(`${p.top}/node_modules`);
  fs.symlinkSync(PACKAGE, `${p.top}/node_modules/csa-runner`);

  expect(await p.sh(blocksOf("docs/commands.md", "sh")[0])).toMatch(/^APPROVE.*1 of 1 passed.*CLEAN/s);
  await execa("node", ["example.mjs"], { cwd: p.root, env: p.env, extendEnv: false });
  expect(await p.sh("git show --format= --name-only")).toBe("src/billing/total.js");
});
