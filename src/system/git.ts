// The runner's own, unconfined git. It always names the caller's git directory, so that it never reads a workspace's.
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { ToolError, UserError } from "./errors.ts";
import { OWNER_VARIABLE } from "./sweep.ts";
import { shellWord } from "./text.ts";

/** Files and an index, kept by a git directory that may lie elsewhere. */
export interface Checkout {
  root: string;
  /** Found from the root if absent. */
  gitDir?: string;
  /** The git directory's own if absent. */
  index?: string;
  /** Config that holds for this checkout alone. */
  settings?: readonly string[];
  /** Marks the process, so that it can be found if it outlives the supervisor. */
  owner?: string;
  env?: Record<string, string>;
  /** One character for each byte of output and of `gitOnPaths`, for paths and sizes that have to be exact. */
  encoding?: "latin1";
}

export interface GitResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** Plumbing must run no hook or daemon, and leave nothing in the git directory but objects and refs. */
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.safecrlf=false",
  "submodule.recurse=false",
];

/** Git variables that say who the user is or how git is installed. The others steer git to a repository, or off its hooks. */
const HARMLESS =
  /^GIT_((AUTHOR|COMMITTER)_(NAME|EMAIL)|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH|SSL_.*|SSH.*|ASKPASS)$/;

/** Editors hold the index's lock for a moment whenever a file changes. */
const LOCK_WAITS_MS = [20, 100, 300, 1000];

export function steersGit(variable: string): boolean {
  return variable.startsWith("GIT_") && !HARMLESS.test(variable);
}

let inherited: NodeJS.ProcessEnv | undefined;

/** Once in a list of arguments, between two commands: the second runs if the first succeeds. */
export const THEN = Symbol("then");

type Arguments = readonly (string | typeof THEN)[];

export async function tryGit(at: Checkout, args: Arguments, input?: string | Uint8Array): Promise<GitResult> {
  inherited ??= Object.fromEntries(Object.entries(process.env).filter(([name]) => !steersGit(name)));
  const place = at.gitDir ? { GIT_DIR: at.gitDir, GIT_WORK_TREE: at.root, GIT_INDEX_FILE: at.index } : {};
  const [program, words] = commandLine(at, args);
  for (let round = 0; ; round++) {
    const { exitCode, stdout, stderr, code, shortMessage } = await execa(program, words, {
      cwd: at.root,
      env: {
        ...inherited,
        ...place,
        ...at.env,
        LC_ALL: "C",
        GIT_TERMINAL_PROMPT: "0",
        ...(at.owner && { [OWNER_VARIABLE]: at.owner }),
      },
      extendEnv: false,
      encoding: at.encoding ?? "utf8",
      ...(input === undefined ? { stdin: "ignore" } : { input }),
      reject: false,
      // Killed along with the supervisor's group, it would leave its lock files behind.
      detached: true,
      maxBuffer: 500_000_000,
    });
    if (code === "ENOENT" && !shortMessage?.includes('"cwd"')) {
      throw new UserError("git is not installed, or not on PATH.", "Install git 2.39 or later.");
    }
    if (exitCode === undefined) throw new ToolError(`git ${String(args[0])} did not finish: ${shortMessage}`);
    const wait = LOCK_WAITS_MS[round];
    if (exitCode === 0 || wait === undefined || !stderr.includes(".lock': File exists"))
      return { exitCode, stdout, stderr };
    await sleep(wait);
  }
}

/** Two commands go to one shell, since starting a process costs Node more than it costs a shell. */
function commandLine(at: Checkout, args: Arguments): [string, string[]] {
  const settings = [...SETTINGS, ...(at.settings ?? [])].flatMap((setting) => ["-c", setting]);
  const words = (from: number, to?: number): string[] => [...settings, ...(args.slice(from, to) as string[])];
  const then = args.indexOf(THEN);
  if (then < 0) return ["git", words(0)];
  // A script is one argument, of at most 128 kB, so the second command stays out of it and may be long.
  return [
    "/bin/sh",
    ["-c", `git ${words(0, then).map(shellWord).join(" ")} && exec git "$@"`, "sh", ...words(then + 1)],
  ];
}

export async function git(at: Checkout, args: Arguments, input?: string | Uint8Array): Promise<string> {
  const { exitCode, stdout, stderr } = await tryGit(at, args, input);
  if (exitCode !== 0) throw new ToolError(`git ${String(args[0])} failed: ${stderr.trim()}`);
  return stdout;
}

/** The id of the object with this name, if there is one. */
export async function objectId(at: Checkout, name: string): Promise<string | undefined> {
  const { stdout } = await tryGit(at, ["rev-parse", "--quiet", "--verify", "--end-of-options", name]);
  // `^C` parses too, to `^` and an id.
  return /^[0-9a-f]+$/.test(stdout) ? stdout : undefined;
}

/** Git as the user runs it, for what reaches a remote: with their hooks, their helpers and their terminal for a password. */
export async function userGit({ root }: Checkout, args: readonly string[], signal?: AbortSignal): Promise<GitResult> {
  const env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const options = { cwd: root, env, stdin: "ignore", reject: false, cancelSignal: signal } as const;
  const { exitCode = 1, stdout, stderr } = await execa("git", args, options);
  signal?.throwIfAborted();
  return { exitCode, stdout, stderr };
}

/** For commands that take paths. They go on stdin and mean themselves, whatever their number and characters. */
export async function gitOnPaths(at: Checkout, args: readonly string[], paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const pathspecs = paths.map((file) => `:(literal)${file}`).join("\0");
  await git(at, [...args, "--pathspec-from-file=-", "--pathspec-file-nul"], Buffer.from(pathspecs, at.encoding));
}

/** The entries of `-z` output. */
export function entries(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

/** A message or a file's content, as `git fast-import` takes it. */
export function importData(text: string): string {
  return `data ${Buffer.byteLength(text)}\n${text}\n`;
}
