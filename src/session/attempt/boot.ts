// What an agent in a role is told before its packet: charter, handover, unread signals, unread documents.
import fs from "node:fs";
import path from "node:path";
import type { Task } from "../../contracts/task.ts";
import { outOfScope } from "../../evidence/scope.ts";
import { dispatchTargets } from "../../org/authority.ts";
import { datedFolder, markShown } from "../../org/documents.ts";
import { gatherNews, inert, type News } from "../../org/news.ts";
import { type Role, requireRole } from "../../org/registry.ts";
import { findResources, type Resource } from "../../org/resources.ts";
import { advance } from "../../org/signals.ts";
import { remove } from "../../system/files.ts";
import { head, normalizeSaved, oneLine, some } from "../../system/text.ts";
import { renderPrompt } from "../prompts.ts";
import type { Turn } from "../turn.ts";

export interface Boot {
  text: string;
  /** Called once the model is known to have had the prompt. */
  heard(): void;
}

interface Occasion {
  job: string;
  sessionDir: string;
  /** Whether the conversation has had a boot before. */
  resumed: boolean;
}

const MAX_HANDOVER_BYTES = 32 * 1024;
/** Skills and knowledge past this are only listed. */
const MAX_QUOTED_BYTES = 16 * 1024;
const MAX_LISTED = 100;

const NO_NEWS: News = { signals: [], documents: [], moreSignals: 0, moreDocuments: [] };

export async function boot({ record, site }: Turn, { job, sessionDir, resumed }: Occasion): Promise<Boot> {
  const { task, kind, shown } = record.session;
  const works = job === "work" || job === "plan";
  // The reviewer of a role's work is independent of that role.
  if (!task.role || !(works || job === kind)) return { text: "", heard: () => {} };
  const { name, office, helper } = task.role;
  const role = requireRole(task.config.roles, name);
  const { charter, handover, others } = findResources(site.repository, role);
  const folder = path.join(sessionDir, "role");
  copyTo(folder, [charter ?? [], handover ?? [], others].flat());
  const news = helper ? NO_NEWS : await gatherNews(site, office, role, resumed ? undefined : shown);
  const text = renderPrompt("boot", {
    ...news,
    moreDocuments: some(news.moreDocuments, 20),
    role: !resumed && {
      ...role,
      ...shelve(others),
      helper,
      folder,
      duties: works && duties(task, role),
      charterText: charter && textOf(charter),
      handoverText: handover && inert(head(textOf(handover), MAX_HANDOVER_BYTES)),
    },
  }).trim();

  const { signals, documents } = news;
  const heard = (): void => {
    if (signals.length + documents.length === 0) return;
    record.append({ type: "shown", items: [...signals.map(({ id }) => id), ...documents.map((each) => each.path)] });
    for (const signal of signals) advance(office, signal, "read");
    markShown(office, role, documents);
  };
  return { text: text && `${text}\n\n`, heard };
}

function duties(task: Task, role: Role): object {
  const scopes = [task.scope, ...task.inheritedScopes];
  const outboxes = (task.readOnly ? [] : role.writes)
    .map((folder) => `${folder}/${datedFolder()}/`)
    .filter((folder) => outOfScope([`${folder}note.md`], scopes).length === 0);
  const own = task.role?.ownScope;
  return {
    manager: own && { owned: !task.readOnly && own.allow.join(", "), barred: own.forbid.join(", ") },
    targets: dispatchTargets(task.config.roles, role).map((name) => {
      const { description } = requireRole(task.config.roles, name);
      return description ? `${name}: ${oneLine(description)}` : name;
    }),
    conditions: task.role?.doneWhen,
    outboxes: outboxes.map((folder) => `\`${folder}\``).join(", "),
    superior: task.role?.superior,
  };
}

/** Short texts go into the prompt while there is room, so that a tool needs no file access for them. */
function shelve(resources: Resource[]): { quoted: { file: string; text: string }[]; listed: string } {
  let room = MAX_QUOTED_BYTES;
  const quoted = [];
  const listed = [];
  for (const resource of resources) {
    const cost = resource.bytes + resource.name.length + 40;
    const text = cost <= room ? textOf(resource) : "\0";
    if (text.includes("\0")) listed.push(oneLine(resource.name));
    else {
      quoted.push({ file: oneLine(resource.name), text });
      room -= cost;
    }
  }
  return { quoted, listed: some(listed, MAX_LISTED) };
}

/** The session's folder is the one place outside its workspace that every tool may read. */
function copyTo(folder: string, resources: Resource[]): void {
  remove(folder);
  for (const { file, name } of resources) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.copyFileSync(file, path.join(folder, name));
  }
}

function textOf({ file }: Resource): string {
  return normalizeSaved(fs.readFileSync(file, "utf8")).trim();
}
