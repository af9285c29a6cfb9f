import { foldersOf, matcher } from "../contracts/paths.ts";

const WORDS = new RegExp(
  ` (?:${[
    "o?auth(?!or)\\w*|(?:un|re)?auth(?:enticat|ori[sz])\\w*|log ?in|log ?on|sign ?in|sso|saml|oidc|openid|jw[tk]|[mt]fa|totp",
    "rbac|acl|permission|csrf|security|sudoers|webauthn|passkey",
    "crypto?|cryptography|(?:en|de|b|s)crypt\\w*|cipher|hmac|tls|ssl|ssh|gpg|pgp|cert|certificate|signing",
    "secret|credential|creds|password|passwd|htpasswd|passphrase|vault|key(?:store|chain|ring|pair)",
    "(?:api|private|access) ?key|(?:access|refresh|api|bearer|session) token",
    "migration|migrate|alembic|flyway|liquibase",
  ].join("|")})s? `,
);

const FILES = [
  /\.env(?:rc)?$|(?:^|\/)\.env[._-]/,
  /\.(?:pem|key|p12|pfx|jks|crt|cer|kdbx|tfvars)$/,
  /(?:^|\/)(?:id_(?:rsa|dsa|ecdsa|ed25519)[^/]*|\.(?:netrc|npmrc|pypirc|pgpass)|codeowners|\.gitmodules)$/,
  /(?:^|\/)\.(?:github\/(?:workflows|actions)|(?:gitea|forgejo)\/workflows|gitlab|circleci|buildkite|woodpecker|teamcity|tekton|aws)(?:\/|$)/,
  /(?:^|\/)\.?ci\//,
  /(?:^|\/)(?:jenkinsfile[^/]*|\.?(?:gitlab-ci|travis|drone|woodpecker|cirrus|appveyor|azure-pipelines|bitbucket-pipelines|cloudbuild|buildspec|dependabot)[^/]*\.ya?ml)$/,
];

const INSTRUCTIONS = [
  /(?:^|\/)(?:claude|agents?|gemini|qwen)(?:\.local|\.override)?\.md$/,
  /(?:^|\/)\.(?:claude|codex|agents|gemini|opencode|cursor|windsurf|clinerules|roo|continue|qwen|kiro|junie)(?:\/|$)/,
  /(?:^|\/)(?:opencode\.jsonc?|\.(?:mcp\.json|claude\.json|cursorrules|windsurfrules|aider\.conf\.yml)|\.vscode\/mcp\.json)$/,
  /(?:^|\/)\.github\/(?:copilot-instructions\.md$|(?:instructions|prompts|agents|chatmodes|skills)\/)/,
];

/** The paths whose change always calls a reviewer. */
export function sensitivePaths(paths: readonly string[], configured: readonly string[]): string[] {
  const isConfigured = matcher(configured.map((pattern) => pattern.toLowerCase()));
  return paths.filter((path) => {
    const lower = path.toLowerCase();
    return (
      WORDS.test(wordsOf(path)) ||
      WORDS.test(wordsOf(lower)) ||
      FILES.some((file) => file.test(lower)) ||
      isInstructionFile(path) ||
      [lower, ...foldersOf(lower)].some(isConfigured)
    );
  });
}

/** Whether an agent's tool would take orders or settings from this file. macOS finds it in any letter case. */
export function isInstructionFile(path: string): boolean {
  return INSTRUCTIONS.some((file) => file.test(path.toLowerCase()));
}

/** `src/JWTAuthService2.ts` is " src jwt auth service ts ". */
function wordsOf(path: string): string {
  const parted = path.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ");
  return ` ${parted
    .toLowerCase()
    .replace(/2fa/g, " mfa ")
    .replace(/[^a-z]+/g, " ")} `;
}
