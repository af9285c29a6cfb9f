import * as z from "zod";
import type { Usage } from "../../contracts/usage.ts";
import { acpSteps } from "../read-steps.ts";
import type { Step } from "../steps.ts";
import { modelOf, offerSchema } from "./model.ts";
import { type ToolCall, toolCallSchema } from "./permission.ts";
import { costIn } from "./usage.ts";

const notificationSchema = z.object({
  method: z.literal("session/update"),
  params: z.object({ sessionId: z.string(), update: z.looseObject({ sessionUpdate: z.string() }) }),
});

interface Update {
  cost?: Usage;
  model?: string;
  call?: ToolCall;
  steps?: Step[];
}

/** What a notification says about this session. The agent's words are only retold. */
export function readUpdate(message: unknown, sessionId: string): Update {
  const params = notificationSchema.safeParse(message).data?.params;
  if (params?.sessionId !== sessionId) return {};
  const { update } = params;
  switch (update.sessionUpdate) {
    case "usage_update":
      return { cost: costIn(update.cost) };
    case "config_option_update":
      return { model: modelOf(offerSchema.parse(update)) };
    case "tool_call":
      return { call: toolCallSchema.safeParse(update).data, steps: acpSteps(update) };
    default:
      return { steps: acpSteps(update) };
  }
}
