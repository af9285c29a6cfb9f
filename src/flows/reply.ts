import type { Answer, Reply, Request } from "../contracts/request.ts";
import { explain } from "../system/errors.ts";

/** An answer or an error, in a form that can be sent to a client. */
export async function reply(answer: () => Answer<Request> | Promise<Answer<Request>>): Promise<Reply> {
  try {
    return { answer: await answer() };
  } catch (error) {
    const known = explain(error);
    if (known) return { refusal: { cause: known.message, fix: known.fix, exitCode: known.exitCode } };
    return { bug: (error instanceof Error && error.stack) || String(error) };
  }
}
