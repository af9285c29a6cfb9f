import { explain } from "../../system/errors.ts";

/** `fail` stops a dispatch, and `warn` weakens one. Both come with their fix. */
export type Finding = { check: string; detail: string } & (
  | { status: "ok"; fix?: undefined }
  | { status: "warn" | "fail"; fix: string }
);

export function ok(check: string, detail: string): Finding {
  return { check, status: "ok", detail };
}

export function warn(check: string, detail: string, fix: string): Finding {
  return { check, status: "warn", detail, fix };
}

export function fail(check: string, detail: string, fix: string): Finding {
  return { check, status: "fail", detail, fix };
}

/** A refusal that a dispatch would meet, in the same words but for what they quote of a file, which may be a key. */
export function refusal(check: string, error: unknown): Finding {
  const known = explain(error);
  if (!known) throw error;
  return fail(check, known.message.replace(/ \(found ".*?"\)|:?\n.*/gs, ""), known.fix);
}
