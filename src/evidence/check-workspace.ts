import { digest } from "../system/digest.ts";
import { slots, withLock } from "../system/lock.ts";
import { lease, type Workspace } from "../workspace/pool.ts";
import { runShell, type Shell, type ShellResult } from "../workspace/shell.ts";
import type { Site } from "../workspace/site.ts";

/** Waits for a check slot, and lends a workspace that no agent has touched. */
export function withCheckWorkspace<T>(site: Site, action: (workspace: Workspace) => Promise<T>): Promise<T> {
  return withLock(slots("check", site.config.run.jobs), site.signal, async () => {
    const workspace = lease(site, "check");
    try {
      return await action(workspace);
    } finally {
      workspace.release();
    }
  });
}

export function checksArePrivate({ config, sandbox }: Site): boolean {
  return sandbox.privateNetwork && !config.run.check_network;
}

/** On the host's network two suites could collide on a port, so there a repository's commands take turns. */
export function runJudged(site: Site, workspace: Workspace, shell: Shell): Promise<ShellResult> {
  const run = (): Promise<ShellResult> => runShell(site, workspace, shell);
  if (shell.network === "private") return run();
  return withLock([`network-${digest(site.repository.commonDir)}`], site.signal, run);
}
