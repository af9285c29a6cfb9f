/** The variables that Gemini CLI may keep from a server which does not ask for them. */
export const WITHHELD =
  /TOKEN|SECRET|PASSW|KEY|AUTH|CRED|PRIVATE|CERT|_(URL|URI|ID|PROJECT|ACCOUNT|REGION|STRING|PROXY)$/i;
