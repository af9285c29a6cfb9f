// What `gh api --include` prints.
import * as z from "zod";
import { parseJson } from "../system/json.ts";
import { head, oneLine } from "../system/text.ts";

export interface Response {
  status: number;
  headers: Map<string, string>;
  body: string;
}

const complaintSchema = z.object({
  message: z.string().optional(),
  errors: z.array(z.union([z.string(), z.object({ message: z.string().optional() })])).default([]),
});

export function readResponse(output: string): Response | undefined {
  const [top, status, lines = ""] = /^HTTP\/\S+ (\d{3}).*\r?\n((?:.+\r?\n)*)\r?\n/.exec(output) ?? [];
  if (top === undefined) return undefined;
  const headers = [...lines.matchAll(/^([\w-]+): *(.*)$/gm)].map(([, name = "", value = ""]): [string, string] => [
    name.toLowerCase(),
    value,
  ]);
  return { status: Number(status), headers: new Map(headers), body: output.slice(top.length) };
}

/** The query of the next page. The rest of its address is left aside, so that no answer can send gh elsewhere. */
export function nextPage({ headers }: Response): string | undefined {
  return /<[^>?]*\?([^>]*)>; *rel="next"/.exec(headers.get("link") ?? "")?.[1];
}

/** How long a failed response asks to wait, if it tells of a rate limit. GraphQL does that with status 200. */
export function limitSeconds(response: Response, tries: number): number | undefined {
  const { status, headers } = response;
  if (![200, 403, 429].includes(status)) return undefined;
  const retryAfter = Number(headers.get("retry-after"));
  if (retryAfter >= 0) return retryAfter;
  // By the server's clock, since this machine's may be wrong.
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const reset = Number(headers.get("x-ratelimit-reset")) - now / 1000;
  if (headers.get("x-ratelimit-remaining") === "0" && !Number.isNaN(reset)) return Math.max(1, Math.ceil(reset));
  return status === 429 || /rate limit/i.test(complaintOf(response)) ? 60 * 2 ** (tries - 1) : undefined;
}

export function complaintOf({ body }: Response): string {
  const { message, errors = [] } = complaintSchema.safeParse(parseJson(body)).data ?? {};
  const said = [message, ...errors.map((error) => (typeof error === "string" ? error : error.message))];
  return head(oneLine(said.filter(Boolean).join(": ")), 500);
}
