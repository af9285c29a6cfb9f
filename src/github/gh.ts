// GitHub's API through `gh api`, which has the user's login. Paging and waiting are done here: gh retries nothing, and
// what `--paginate` prints differs between its versions.
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import * as z from "zod";
import { validate } from "../contracts/validate.ts";
import { ToolError, UserError } from "../system/errors.ts";
import { parseJson } from "../system/json.ts";
import { findProgram } from "../system/programs.ts";
import { OWNER_VARIABLE } from "../system/sweep.ts";
import { head, oneLine } from "../system/text.ts";
import { complaintOf, limitSeconds, nextPage, type Response, readResponse } from "./response.ts";

export interface Gh {
  host: string;
  /** Between two writes, and the unit of the waits after a failed read. */
  pauseMs: number;
  /** A rate limit that lasts longer is an error. */
  patienceSeconds: number;
  signal?: AbortSignal;
  /** Marks the process, so that a write cannot outlive its supervisor and arrive after the next one has looked. */
  owner?: string;
}

interface Call {
  path: string;
  method?: "POST" | "PATCH" | "PUT";
  body?: object;
  flags?: string[];
}

/** GitHub answered, and said no. */
export class Refusal extends ToolError {
  readonly status: number;

  constructor({ method, path }: Call, response: Response) {
    super(`GitHub refused ${method ?? "GET"} ${path.split("?")[0]} (${response.status}): ${complaintOf(response)}`);
    this.status = response.status;
  }
}

const MOST_TRIES = 5;
const MOST_PAGES = 100;
const TIMEOUT_MS = 120_000;
const NO_LOGIN_EXIT = 4;

/** These would colour the output, or add to it. */
const PLAIN = { GH_FORCE_TTY: "", CLICOLOR_FORCE: "", GH_DEBUG: "", DEBUG: "", GH_NO_UPDATE_NOTIFIER: "1" };

/** Asks nothing of the host, so a remote that is not GitHub's never gets a request. */
export async function requireLogin({ host }: Gh): Promise<void> {
  if (!findProgram("gh")) {
    throw new UserError(
      "csa pr needs the GitHub CLI, and there is no gh on PATH.",
      "Install gh 2.23 or later (https://cli.github.com), and run `gh auth login`.",
    );
  }
  const { failed, stderr } = await execa("gh", ["auth", "token", "--hostname", host], {
    env: PLAIN,
    stdin: "ignore",
    stdout: "ignore",
    reject: false,
  });
  if (/unknown (command|flag)/.test(stderr)) throw new UserError("This gh is too old.", "Install gh 2.23 or later.");
  if (failed) throw noLogin(host);
}

export async function request<T>(gh: Gh, call: Call, schema: z.ZodType<T>): Promise<T> {
  return read(call, schema, await send(gh, call));
}

/** Every item of a list. `key` names it where it comes inside an object. */
export async function listAll<T>(gh: Gh, path: string, item: z.ZodType<T>, key?: string): Promise<T[]> {
  const list = z.array(item);
  const schema = key ? z.preprocess((page) => (page as Record<string, unknown> | null)?.[key], list) : list;
  const items: T[] = [];
  let query: string | undefined = `${path.includes("?") ? `${path.split("?")[1]}&` : ""}per_page=100`;
  for (let page = 0; query !== undefined; page++) {
    if (page === MOST_PAGES) throw new ToolError(`${path} has more than ${MOST_PAGES} pages.`);
    const call = { path: `${path.split("?")[0]}?${query}` };
    const response = await send(gh, call);
    if (response.status !== 204) items.push(...read(call, schema, response));
    query = nextPage(response);
  }
  return items;
}

export async function graphql<T>(gh: Gh, query: string, variables: object, data: z.ZodType<T>): Promise<T> {
  return (await request(gh, { method: "POST", path: "graphql", body: { query, variables } }, z.object({ data }))).data;
}

export async function readText(gh: Gh, path: string): Promise<string> {
  // Later versions print no colour codes without this flag, which earlier ones do not know.
  const { stdout: help } = await execa("gh", ["api", "--help"], { env: PLAIN, stdin: "ignore" });
  const flags = ["--allow-escape-sequences"].filter((flag) => help.includes(flag));
  return (await send(gh, { path, flags })).body;
}

/** For `catch`: this value if GitHub refused with one of these statuses. */
export function ifRefused<T>(statuses: number[], value: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof Refusal && statuses.includes(error.status)) return value;
    throw error;
  };
}

function read<T>({ path }: Call, schema: z.ZodType<T>, { body }: Response): T {
  const parsed = validate(schema, parseJson(body));
  if (!parsed.ok) throw new ToolError(`GitHub's answer to ${path.split("?")[0]} cannot be read: ${parsed.problem}`);
  return parsed.value;
}

async function send(gh: Gh, call: Call): Promise<Response> {
  const writes = call.method !== undefined && call.path !== "graphql";
  for (let tries = 1; ; tries++) {
    if (writes) await sleep(gh.pauseMs, undefined, { signal: gh.signal });
    const { response, failure } = await once(gh, call);
    if (response && failure === undefined) return response;
    if (response?.status === 401) throw noLogin(gh.host);

    const limit = response && limitSeconds(response, tries);
    if (limit !== undefined && (limit > gh.patienceSeconds || tries === MOST_TRIES)) {
      throw new UserError("GitHub's rate limit has been reached.", `Run \`csa pr\` again in ${limit} s.`);
    }
    if (response && limit === undefined && response.status >= 300 && response.status < 500) {
      throw new Refusal(call, response);
    }
    // A write that got no clear answer may have happened. Only a fresh look can tell, and the next dispatch takes one.
    if (limit === undefined && (writes || tries === MOST_TRIES)) {
      throw new ToolError(`gh got no answer to ${call.method ?? "GET"} ${call.path.split("?")[0]}: ${failure}`);
    }
    await sleep(limit === undefined ? gh.pauseMs * 2 ** (tries - 1) : limit * 1000, undefined, { signal: gh.signal });
  }
}

async function once(gh: Gh, call: Call): Promise<{ response?: Response; failure?: string }> {
  const { path, method = "GET", body, flags = [] } = call;
  // On stdin, since gh reads a field that starts with @ as the name of a file.
  const input = body ? ["--input", "-"] : [];
  const { stdout, stderr, failed, exitCode, shortMessage } = await execa(
    "gh",
    ["api", "--hostname", gh.host, "--include", "--method", method, ...input, ...flags, path],
    {
      env: { ...PLAIN, ...(gh.owner && { [OWNER_VARIABLE]: gh.owner }) },
      ...(body ? { input: JSON.stringify(body) } : { stdin: "ignore" }),
      cancelSignal: gh.signal,
      timeout: TIMEOUT_MS,
      stripFinalNewline: false,
      reject: false,
    },
  );
  gh.signal?.throwIfAborted();
  if (exitCode === NO_LOGIN_EXIT) throw noLogin(gh.host);
  return {
    response: readResponse(stdout),
    failure: failed ? head(oneLine(stderr || `${shortMessage}`), 300) : undefined,
  };
}

function noLogin(host: string): UserError {
  return new UserError(`gh has no valid login for ${host}.`, `Run \`gh auth login --hostname ${host}\`.`);
}
