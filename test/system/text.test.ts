import { execaSync } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonLines } from "../../src/system/output.ts";
import { isSecretName } from "../../src/system/secrets.ts";
import { ends, head, printable, shellWord } from "../../src/system/text.ts";
import { formatToml, parseToml } from "../../src/system/toml.ts";

const awkward = fc.string({
  unit: fc.oneof(
    fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
    fc.constantFrom(...`"'\\\n\r\t\x1b\x7f é$\``, "\ud800", '"""', "'''"),
  ),
});
const holds = (arbitraries, property, numRuns = 1000) =>
  fc.assert(fc.property(...arbitraries, property), { seed: 4, numRuns });

test("TOML that is written can be read back", () => {
  holds([awkward, fc.double({ min: 0, max: 1e6, noNaN: true })], (text, cost) => {
    const { value } = parseToml(formatToml({ table: { text, list: [text], cost } }));
    expect(value.table).toMatchObject({ text: printable(text), list: [printable(text)] });
    expect(value.table.cost).toBeCloseTo(cost, 5);
  });
});

test("any text is parsed as TOML or refused in printable words", () => {
  holds([awkward], (text) => {
    const parsed = parseToml(`a = ${text}`);
    expect(parsed.ok ? "" : parsed.problem).not.toMatch(/[^\P{Cc}\n\t]/u);
  });
});

test("a cut text fits, and splits no character", () => {
  holds(
    [fc.string({ unit: fc.constantFrom("a", "é", "€", "🙂"), maxLength: 40 }), fc.integer({ min: 9, max: 60 })],
    (text, bytes) => {
      for (const cut of [head(text, bytes), ends(text, bytes)]) {
        expect(Buffer.byteLength(cut)).toBeLessThanOrEqual(bytes);
        const [start, end = ""] = cut.split("…");
        expect(text.startsWith(start) && text.endsWith(end)).toBe(true);
      }
    },
  );
});

test("a shell word reaches the program as it is", () => {
  const words = fc.sample(awkward, { seed: 4, numRuns: 200 }).map((text) => text.toWellFormed().replaceAll("\0", ""));
  const { stdout } = execaSync("sh", ["-c", `printf '%s\\0' ${words.map(shellWord).join(" ")}`]);
  expect(stdout.split("\0").slice(0, -1)).toEqual(words);
});

test("JSON lines are read however the output is split", () => {
  const values = [{ text: "é\u2028🙂" }, { n: 2 }];
  const output = Buffer.from(`${JSON.stringify(values[0])}\nnoise\n{broken\n${JSON.stringify(values[1])}\r\n`);
  for (let size = 1; size <= output.length; size++) {
    const read = [];
    const sink = jsonLines((value) => read.push(value));
    for (let start = 0; start < output.length; start += size) sink(output.subarray(start, start + size));
    expect(read).toEqual(values);
  }
});

test("secret names are told from names that only look like them", () => {
  const secret = [
    "GH_TOKEN",
    "AWS_SECRET_ACCESS_KEY",
    "PGPASSWORD",
    "api_key",
    "OPENAI_APIKEY",
    "SENTRY_DSN",
    "GITHUB_PAT",
    "npm_config__auth",
    "MYSQL_PWD",
    "SSHPASS",
    "DEPLOYKEY",
    "API_TOKENS",
  ];
  const plain = [
    "PATH",
    "PWD",
    "GIT_AUTHOR_NAME",
    "TOKENIZERS_PARALLELISM",
    "MAX_THINKING_TOKENS",
    "KEYBOARD",
    "COMPASS_HOME",
  ];
  expect([...secret, ...plain].filter(isSecretName)).toEqual(secret);
});
