import { inEffect, type Policy, type Rule, type Sandbox } from "./policy.ts";

/** macOS has no private loopback to give, so checks share the host's network and take turns. */
export const seatbelt: Sandbox = {
  name: "sandbox-exec",
  privateNetwork: false,
  endsDescendants: false,
  wrap: (argv, policy) => ["/usr/bin/sandbox-exec", "-p", profile(policy), ...argv],
};

/** In a profile the last matching line wins. The keychain is a service, so the default keeps it in reach. */
function profile({ rules }: Policy): string {
  const base = ["(version 1)", "(allow default)", "(deny file-write*)", '(allow file-write* (subpath "/dev"))'];
  return [...base, ...inEffect(rules).flatMap(lines)].join("\n");
}

/** Metadata stays readable, or no path that leads through a hidden folder could be resolved. */
function lines({ path, access }: Rule): string[] {
  const below = `(subpath "${path.replace(/["\\]/g, "\\$&")}")`;
  const verb = (allowed: boolean): string => (allowed ? "allow" : "deny");
  return [
    `(${verb(access !== "none")} file-read-data ${below})`,
    `(${verb(access === "write")} file-write* ${below})`,
    `(${verb(access !== "none")} network-outbound (remote unix-socket ${below}))`,
  ];
}
