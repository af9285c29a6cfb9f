import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { gemini } from "../../src/agents/gemini.ts";
import { commandOf, homeWith, newsOf, readerOf } from "./support.ts";

describe("events", () => {
  test("a finished run has no failure whatever its commands print, and thinking counts as output", () => {
    expect(newsOf(gemini, "done")).toEqual({
      conversation: expect.stringMatching(/^[\da-f-]{36}$/),
      model: "gemini-2.5-flash",
      usage: { input_tokens: 3000, cached_tokens: 600, output_tokens: 150 },
      failure: null,
      finished: true,
    });
  });

  test.each([
    ["bad-key", "login"],
    ["unreachable", "provider"],
    ["too-long", "context"],
    ["status-404", "other"],
    ["empty", "other"],
  ])("%s is a failure of the kind %s", (run, kind) => {
    const news = newsOf(gemini, run);
    expect(news).toMatchObject({ failure: { kind }, finished: true });
    expect(news.usage).toBeUndefined();
  });

  test("a result without a reason leaves the error before it standing", () => {
    const events = [
      { type: "error", severity: "error", message: "Empty reply" },
      { type: "result", status: "error" },
    ];
    expect(events.map(readerOf(gemini))).toEqual([
      { failure: { kind: "other", message: "Empty reply" } },
      { finished: true },
    ]);
  });

  test.each([
    [41, "login"],
    [401 % 256, "login"],
    [429 % 256, "quota"],
    [503 % 256, "provider"],
    [400 % 256, undefined],
    [1, undefined],
    [137, undefined],
    [143, undefined],
    [255, undefined],
  ])("the exit code %i means %s", (code, kind) => {
    expect(gemini.kindOfExit(code)).toBe(kind);
  });
});

describe("prompt", () => {
  const sent = (prompt) => fs.readFileSync(commandOf(gemini, { prompt }).stdin, "utf8");

  test("is unchanged without an at sign", () => {
    expect(sent("Mend it\n")).toBe("Mend it\n");
  });

  test("has a backslash before every at sign, and says so first", () => {
    expect(sent(String.raw`@@ -1 +1 @@ \@a`)).toMatch(/^One backslash.*\n\n\\@\\@ -1 \+1 \\@\\@ \\\\@a$/);
  });
});

test.each([
  [{}, {}, false],
  [{ GOOGLE_GENAI_USE_VERTEXAI: "true" }, {}, true],
  [{}, { ".gemini/settings.json": '{"security":{"auth":{"selectedType": "vertex-ai"}}} // mine' }, true],
  [{}, { ".gemini/settings.json": '{"security":{"auth":{ /* "selectedType": "vertex-ai" */ }}}' }, false],
])("with %j and %j, the cloud's keys count: %s", (env, files, counts) => {
  expect(gemini.login({ HOME: homeWith(files), ...env }).includes("GOOGLE_APPLICATION_CREDENTIALS")).toBe(counts);
});

test("its .env is read-only, but is never created", () => {
  const names = (files) => gemini.home(homeWith(files), {}).settings.map((setting) => path.basename(setting.path));
  expect(names({ ".gemini/.env": "" })).toContain(".env");
  expect(names({})).not.toContain(".env");
});
