import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { walk } from "../../src/system/files.ts";
import { newManager } from "./manager.ts";
import { WISH } from "./model.ts";
import { asks, FIX, succeeds, TASK, tries } from "./script.ts";
import { TOOLS } from "./tools.ts";
import { newUser } from "./user.ts";

const textOf = (history) => history.map(({ text }) => text).join("\n");
const append = (file) => tries(`mkdir -p "$(dirname '${file}')" && echo meddled >> '${file}'`);

describe.each(TOOLS)("$name", (tool) => {
  test("changes no memory or conversation of the user's, yet resumes its own and can replace its login", async () => {
    const user = await newManager();
    const model = user.models[tool.name];
    const inHome = (file) => path.join(user.home, file);
    await user.manage(tool.name, []);
    const conversations = [...walk(inHome(tool.home))].filter(
      (file) => user.read(file).includes(WISH) || file.endsWith(".sqlite"),
    );
    for (const file of tool.history) user.write(file, "{}\n");
    const theirs = [...conversations, ...tool.history.map(inHome), inHome(tool.newMemory)];
    const before = theirs.map(user.read);
    const login = `~/${tool.storedLogin}`;
    const stored = tool.name === "codex" ? '{"OPENAI_API_KEY":"stored"}' : "{}";
    user.write(tool.storedLogin, stored);
    const refresh = tries(`echo '${stored}' > ${login}.new && mv ${login}.new ${login}`);
    const meddle = [...theirs.map(append), ...theirs.map((file) => tries(`rm '${file}'`))].join("; ");
    model.answers.push(succeeds(meddle, refresh, "echo hullo > greeting.txt"), succeeds(FIX));

    await user.run("approve", ...TASK, "--tool", tool.name);

    const [, first, second] = model.turns;
    expect(conversations).not.toEqual([]);
    expect(first.outputs[0]).toContain("refused");
    expect(theirs.filter((file, index) => user.read(file) !== before[index])).toEqual([]);
    expect(user.read(tool.storedLogin)).toBe(`${stored}\n`);
    expect(textOf(second.before)).toContain("echo hullo");
  });
});

test.each(["claude-code", "codex"])("%s keeps the turns that it takes in another workspace", async (tool) => {
  const user = await newUser();
  // Claude Code shortens the name of so long a path.
  user.env.XDG_STATE_HOME = path.join(user.home, "long".repeat(30));
  const model = user.models[tool];
  model.answers.push({ ...asks("In which language?"), run: ['echo "<$PWD>"'] });
  model.answers.push(succeeds("echo hullo > greeting.txt"), succeeds(FIX));
  const asked = await user.run("escalate", ...TASK, "--tool", tool);
  const [, first] = /<(\/.*)>/.exec(model.turns[0].outputs[0]);
  user.write(path.join(first, "../../reserved"), "another-session");

  await user.run("approve", "--session", asked.session, "In English, please");

  expect(textOf(model.turns[2].before)).toContain("In which language?");
  expect(textOf(model.turns[2].before)).toContain("echo hullo");
});

test("codex refreshes a subscription's login that has expired", async () => {
  const user = await newUser({ config: '[tools.codex]\nenv = ["CODEX_REFRESH_TOKEN_URL_OVERRIDE"]' });
  const token = (exp) => `e30.${Buffer.from(JSON.stringify({ exp })).toString("base64url")}.unsigned`;
  const tokens = (exp, refresh_token) => ({ id_token: token(exp), access_token: token(exp), refresh_token });
  const fresh = tokens(Math.round(Date.now() / 1000) + 86_400, "second");
  // It also stands in for the account's pages, which such a login asks for.
  const issuer = http.createServer((request, response) =>
    request.url === "/token" ? response.end(JSON.stringify(fresh)) : response.writeHead(404).end(),
  );
  await once(issuer.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void issuer.close());
  const url = `http://127.0.0.1:${issuer.address().port}`;
  user.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${url}/token`;
  user.write(".codex/config.toml", user.read(".codex/config.toml").replace(user.models.codex.url, url));
  const expired = { tokens: { ...tokens(1, "first"), account_id: "dev" }, last_refresh: "2020-01-01T00:00:00Z" };
  user.write(".codex/auth.json", JSON.stringify(expired));
  user.models.codex.answers.push(succeeds(FIX));

  const { exitCode, stdout } = await user.csa("run", ...TASK, "--tool", "codex");

  expect(exitCode, stdout).toBe(0);
  expect(user.models.codex.strays.filter((request) => !request.startsWith("GET /v1/models"))).toEqual([]);
  expect(user.models.codex.turns[0].key).toBe(fresh.access_token);
  expect(JSON.parse(user.read(".codex/auth.json")).tokens).toMatchObject(fresh);
});
