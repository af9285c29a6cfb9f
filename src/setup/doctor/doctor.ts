// `csa doctor`: asks what a dispatch would ask, but goes on after a failure.
import path from "node:path";
import { requireKnownTools } from "../../agents/tools.ts";
import { configSchema } from "../../contracts/config.ts";
import { readConfig } from "../../contracts/read-config.ts";
import { lstat } from "../../system/files.ts";
import { mapStrings } from "../../system/json.ts";
import { redact } from "../../system/secrets.ts";
import { userConfigFile } from "../../system/state.ts";
import { oneLine } from "../../system/text.ts";
import { openRepository, type Repository, requireIdentity } from "../../workspace/repository.ts";
import { checkAgents } from "./agents.ts";
import { type Finding, ok, refusal } from "./finding.ts";
import { checkDisk, checkGit, checkKey, checkSandbox } from "./machine.ts";
import { checkManagers } from "./managers.ts";
import { checkCommits, checkGate, checkHooks, checkSetup } from "./repository.ts";

type Findings = Finding | Finding[];

interface Diagnosis {
  /** False if anything failed. */
  ok: boolean;
  checks: Finding[];
}

export async function doctor(folder: string): Promise<Diagnosis> {
  const findings = [await checkGit()];
  let repository: Repository | undefined;
  try {
    repository = await openRepository(folder);
    await requireIdentity(repository);
    findings.push(await checkCommits(repository));
  } catch (error) {
    const found = refusal("repository", error);
    // A machine can be checked from anywhere.
    findings.push(repository || !found.fix ? found : { ...found, status: "warn", fix: found.fix });
  }

  const root = repository?.root ?? folder;
  let config = configSchema.parse({});
  try {
    const read = readConfig(root);
    requireKnownTools(read);
    config = read;
    const files = [userConfigFile(), path.join(root, "csa.toml")].filter(lstat);
    findings.push(ok("config", files.join(", ") || "None, so the defaults hold"));
    if (repository) findings.push(checkGate(config), checkSetup(repository, config));
  } catch (error) {
    findings.push(refusal("config", error));
  }

  const rest = await Promise.all([
    tried("hooks", () => (repository ? checkHooks(repository) : [])),
    tried("sandbox", () => checkSandbox(config)),
    tried("agents", () => checkAgents(config, root)),
    tried("manager", checkManagers),
    tried("key", () => checkKey(config)),
    tried("disk", checkDisk),
  ]);
  const checks = mapStrings([...findings, ...rest.flat()], (text) => oneLine(redact(text)));
  return { ok: checks.every(({ status }) => status !== "fail"), checks };
}

async function tried(check: string, look: () => Findings | Promise<Findings>): Promise<Findings> {
  try {
    return await look();
  } catch (error) {
    return refusal(check, error);
  }
}
