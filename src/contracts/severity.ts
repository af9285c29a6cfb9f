/** The gravest first. Apart from the schemas, so that the client can use it without loading zod. */
export const SEVERITIES = ["critical", "high", "medium", "low"] as const;
