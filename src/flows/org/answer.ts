// `csa role` and `csa signal`, for a person or for an agent.
import type { Config } from "../../contracts/config.ts";
import type { Answers, Query } from "../../contracts/org-request.ts";
import { readConfig } from "../../contracts/read-config.ts";
import type { RequestOf } from "../../contracts/request.ts";
import { officeOf } from "../../org/office.ts";
import { requireSoundRegistry } from "../../org/problems.ts";
import { openRepository, type Repository } from "../../workspace/repository.ts";
import type { Site } from "../../workspace/site.ts";
import type { Asker } from "../host.ts";
import { checkRegistry } from "./check.ts";
import { describeRole, describeRoles } from "./roles.ts";
import { acknowledge, escalateSignal, inbox, remind, send, show } from "./signals.ts";

export interface Desk {
  repository: Repository;
  config: Config;
  office: string;
  /** Absent for a person. */
  asker?: Asker;
}

/** An agent is answered under the config of its dispatch, whatever its workspace says. */
export async function answerOrg(
  { cwd, query }: RequestOf<"org">,
  agent?: { site: Site; asker?: Asker },
): Promise<Answers[Query["action"]]> {
  const repository = agent?.site.repository ?? (await openRepository(cwd));
  const config = agent?.site.config ?? readConfig(repository.root);
  const desk: Desk = { repository, config, office: officeOf(repository), asker: agent?.asker };
  if (query.action !== "check") requireSoundRegistry(config.roles);
  switch (query.action) {
    case "check":
      return checkRegistry(desk);
    case "office":
      return desk.office;
    case "roles":
      return describeRoles(desk);
    case "role":
      return describeRole(desk, query.role);
    case "send":
      return send(desk, query);
    case "inbox":
      return inbox(desk, query);
    case "show":
      return show(desk, query.id);
    case "ack":
      return acknowledge(desk, query.ids);
    case "remind":
      return remind(desk, query.id);
    case "escalate":
      return escalateSignal(desk, query.id);
  }
}
