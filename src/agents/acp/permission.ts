import path from "node:path";
import type { PermissionOption, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { isWithin, realPath } from "../../system/files.ts";
import type { Call } from "../adapter.ts";

type Rights = Pick<Call, "confined" | "writes" | "workspace" | "sessionDir">;

export const toolCallSchema = z.object({
  toolCallId: z.string(),
  kind: z.string().nullish(),
  locations: z.array(z.object({ path: z.string() })).nullish(),
});

export type ToolCall = z.infer<typeof toolCallSchema>;

/** Never "always", which an agent may save and then apply to the user's own conversations. */
export function answerPermission(
  call: ToolCall,
  options: PermissionOption[],
  rights: Rights,
): RequestPermissionResponse {
  const offered = (kind: string): PermissionOption | undefined => options.find((option) => option.kind === kind);
  const option = (allows(call, rights) ? offered("allow_once") : undefined) ?? offered("reject_once");
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

function allows({ kind, locations }: ToolCall, { confined, writes, workspace, sessionDir }: Rights): boolean {
  if (confined || ["read", "search", "think", "fetch"].includes(kind ?? "")) return true;
  // In another mode it might stop asking.
  if (kind === "switch_mode") return false;
  if (kind === "execute" || !locations?.length) return writes;
  const folders = (writes ? [workspace, sessionDir] : [sessionDir]).map(realPath);
  const files = locations.map((location) => realPath(path.resolve(workspace, location.path)));
  return files.every((file) => folders.some((folder) => isWithin(folder, file)));
}
