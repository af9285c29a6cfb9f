// A package manager's settings are hidden if they hold a login. Without their mirror or proxy nothing could be fetched.
import fs from "node:fs";
import { digest } from "../system/digest.ts";
import { readText, writeWhole } from "../system/files.ts";
import { statePath } from "../system/state.ts";

const SETTINGS = /(\/\.?npmrc|\/\.?yarnrc\.yml|\/pip\.conf)$/;

const KEYS =
  "(@[\\w.-]+:)?registry|(https?-?|no)?proxy|cafile|strict-ssl|ignore-scripts|npmRegistryServer|httpsCaFilePath|unsafeHttpWhitelist|(extra-)?index-url|trusted-host|cert";

/** A heading, or one of those keys with the items of its list. */
const HARMLESS = new RegExp(`^\\[\\w+\\]|^(${KEYS}) *[=:].*(\\r?\\n +- .*)*`, "gim");

/** A file to show in the hidden one's place, with only the settings that say where packages come from. */
export function withoutLogin(file: string): string | undefined {
  if (!SETTINGS.test(file)) return undefined;
  const kept = (readText(file)?.match(HARMLESS) ?? []).filter((entry) => !/[=:].*@|token|password/is.test(entry));
  const standIn = statePath("mirrors", digest(kept));
  if (!fs.existsSync(standIn)) writeWhole(standIn, `${kept.join("\n")}\n`);
  return standIn;
}
