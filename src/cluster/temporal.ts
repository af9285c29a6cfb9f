// Temporal's packages are many times the size of csa, so they are installed apart, and loaded only from here.
import { createRequire } from "node:module";
import path from "node:path";
import type * as Activity from "@temporalio/activity";
import type * as Client from "@temporalio/client";
import type * as Envconfig from "@temporalio/envconfig";
import type * as Worker from "@temporalio/worker";
import manifest from "../../package.json" with { type: "json" };
import { messageOf, UserError } from "../system/errors.ts";
import { packagePath, statePath } from "../system/state.ts";
import { shellWord } from "../system/text.ts";

interface Packages {
  "@temporalio/activity": typeof Activity;
  "@temporalio/client": typeof Client;
  "@temporalio/envconfig": typeof Envconfig;
  "@temporalio/worker": typeof Worker;
}

const NAMES = ["@temporalio/activity", "@temporalio/client", "@temporalio/envconfig", "@temporalio/worker"] as const;

const CONNECT_MS = 3000;

/** The folder from which the packages are found. With the state, no agent can write to them. */
export function packagesFolder(): string {
  const versions = manifest.devDependencies;
  const own = statePath(`temporal-${versions["@temporalio/worker"]}`);
  const found = [own, packagePath()].find((folder) => NAMES.every((name) => resolves(folder, name)));
  if (found) return found;
  throw new UserError(
    "A cluster needs Temporal's packages, which are not installed with csa. This installs them:",
    `npm install --prefix ${shellWord(own)} ${NAMES.map((name) => `${name}@${versions[name]}`).join(" ")}`,
  );
}

export function temporal<Name extends keyof Packages>(name: Name): Packages[Name] {
  return requireFrom(packagesFolder())(name);
}

export interface Server {
  address: string;
  namespace: string;
  options: Envconfig.ClientConnectConfig["connectionOptions"];
}

/** From the `TEMPORAL_` variables and temporal.toml, as Temporal's own tools read them. */
export function serverSettings(): Server {
  const { loadClientConnectConfig } = temporal("@temporalio/envconfig");
  try {
    const { connectionOptions: options, namespace = "default" } = loadClientConnectConfig();
    const { address = "localhost:7233" } = options;
    return { address, namespace, options: { ...options, address } };
  } catch (error) {
    throw new UserError(`Temporal's settings cannot be read: ${messageOf(error)}`, "Correct them.");
  }
}

/** A client that connects when it is first used, and again after an outage. */
export function clientFor({ options, namespace }: Server): Client.Client {
  const { Client, Connection } = temporal("@temporalio/client");
  return new Client({ connection: Connection.lazy({ ...options, connectTimeout: CONNECT_MS }), namespace });
}

export async function requireServer(client: Client.Client, { address, namespace }: Server): Promise<void> {
  try {
    await within(client, CONNECT_MS, () => client.workflowService.describeNamespace({ namespace }));
  } catch (error) {
    throw new UserError(
      `No Temporal server at ${address} answers for the namespace "${namespace}": ${messageOf(error).split(". ")[0]}.`,
      "Start one with `temporal server start-dev`, or set TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and TEMPORAL_API_KEY.",
    );
  }
}

export function within<T>(client: Client.Client, milliseconds: number, call: () => Promise<T>): Promise<T> {
  return client.connection.withDeadline(Date.now() + milliseconds, call);
}

function requireFrom(folder: string): NodeJS.Require {
  return createRequire(path.join(folder, "package.json"));
}

function resolves(folder: string, name: string): boolean {
  try {
    return Boolean(requireFrom(folder).resolve(name));
  } catch {
    return false;
  }
}
