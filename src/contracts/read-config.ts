import fs from "node:fs";
import path from "node:path";
import { messageOf, UserError } from "../system/errors.ts";
import { ifThere, isWithin, realPath } from "../system/files.ts";
import { reachesFar } from "../system/secrets.ts";
import { expandHome, userConfigFile } from "../system/state.ts";
import { parseToml } from "../system/toml.ts";
import { type Config, configSchema } from "./config.ts";
import { validate } from "./validate.ts";

type Table = Record<string, unknown>;

const MAX_CONFIG_BYTES = 1024 * 1024;
const FIX = "Correct the file. docs/configuration.md lists every key.";

/** The user's config, overridden key by key by the repository's. */
export function readConfig(root: string): Config {
  const projectFile = path.join(root, "csa.toml");
  const [user, project] = [readTable(userConfigFile()), readTable(projectFile)];
  const loosening = "sandbox" in project ? "a [sandbox] table" : looseningTool(configSchema.parse(project));
  if (loosening) {
    throw new UserError(
      `${projectFile} has ${loosening}, and a repository cannot set its own confinement.`,
      `Move it to ${userConfigFile()}.`,
    );
  }
  if ("receipt" in project) {
    throw new UserError(
      `${projectFile} has a [receipt] table, and a repository cannot choose your signing key.`,
      `Move it to ${userConfigFile()}.`,
    );
  }
  const config = configSchema.parse(override(user, project));
  const { key } = config.receipt;
  if (key && isWithin(root, realPath(expandHome(key)))) {
    throw new UserError(
      `The signing key ${key} lies in the repository, whose files agents get.`,
      `Move it out, and change \`key\` under [receipt] in ${userConfigFile()}.`,
    );
  }
  return config;
}

/** The user's config, overridden by settings from elsewhere than the checkout. */
export function readUserConfig(over: Table = {}): Config {
  return configSchema.parse(override(readTable(userConfigFile()), over));
}

function looseningTool({ tools }: Config): string | undefined {
  const found = Object.entries(tools).flatMap(([name, { env, mcp }]) => [
    ...env.filter(reachesFar).map((variable) => `${variable} in tools.${name}.env`),
    ...(mcp ? [`tools.${name}.mcp = true`] : []),
  ]);
  return found[0];
}

function readTable(file: string): Table {
  const text = readConfigText(file);
  if (text === undefined) return {};
  const parsed = parseToml(text);
  if (!parsed.ok) throw new UserError(`${file} is not valid TOML: ${parsed.problem}`, FIX);
  const valid = validate(configSchema, parsed.value);
  if (!valid.ok) throw new UserError(`${file}: ${valid.problem}.`, FIX);
  return parsed.value;
}

function readConfigText(file: string): string | undefined {
  try {
    if ((ifThere(() => fs.statSync(file).size) ?? 0) > MAX_CONFIG_BYTES) throw new Error("it is larger than 1 MiB");
    return ifThere(() => fs.readFileSync(file, "utf8"));
  } catch (error) {
    throw new UserError(`${file} cannot be read: ${messageOf(error)}.`, FIX);
  }
}

function override(under: Table, over: Table): Table {
  const merged = Object.entries(over).map(([key, value]) => {
    const old = under[key];
    return [key, isTable(old) && isTable(value) ? override(old, value) : value];
  });
  return { ...under, ...Object.fromEntries(merged) };
}

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
