import { expect, test } from "vitest";
import { isInstructionFile, sensitivePaths } from "../../src/evidence/sensitive.ts";

const list = (paths: string): string[] => paths.trim().split(/\s+/);

const INSTRUCTIONS = list(`
  CLAUDE.md a/CLAUDE.local.md a/b/agents.md AGENTS.override.md GEMINI.md .claude/settings.json .claude a/.codex/x .agents/x
  .gemini/x .opencode/x opencode.json .cursor/rules/x .cursorrules .mcp.json .github/copilot-instructions.md
`);

test.each([
  ...INSTRUCTIONS,
  ...list(`
    lib/auth/a.js lib/authService.ts lib/JWTAuth.java lib/OAuth2Client.ts oauth/x AUTH/x lib/authservice.go
    lib/authentication.py lib/user_login.rb lib/2fa.js crypto/x lib/encryptBlob.ts lib/apiKeys.ts config/secrets.yml
    .env a/.env.production prod.env server.pem id_ed25519 .github/workflows/a.yml .gitlab-ci.yml Jenkinsfile
    .circleci/config.yml db/migrate/1.rb app/Migrations/1.cs
  `),
])("%s is sensitive", (path) => {
  expect(sensitivePaths([path], [])).toEqual([path]);
  expect(isInstructionFile(path)).toBe(INSTRUCTIONS.includes(path));
});

test.each(
  list(`
    lib/author.ts AUTHORS lib/authoring.ts lib/tokenizer.ts lib/token.rs lib/secretary.js lib/keyboard.ts lib/env.ts
    lib/environment.ts lib/logInfo.ts lib/certain.js docs/claude-notes.md lib/agents/run.ts
  `),
)("%s is not", (path) => {
  expect(sensitivePaths([path], [])).toEqual([]);
});

test("configured paths add to the built-ins, in any letter case", () => {
  expect(sensitivePaths(["Billing/a/b", "lib/a", "auth.js"], ["billing/*"])).toEqual(["Billing/a/b", "auth.js"]);
});
