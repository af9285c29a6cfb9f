import type { Admitted } from "../contracts/request.ts";
import { wishFile } from "../session/paths.ts";
import { readSession } from "../session/record.ts";
import { write } from "../system/files.ts";

/** Asks the session's supervisor to stop it. It ends the agents and saves the work before it records that. */
export function kill(id: string): Admitted {
  if (readSession(id).state !== "done") write(wishFile(id, "cancel"), "");
  return { session: id, joined: true, notes: [] };
}
