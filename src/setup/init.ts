// `csa init`: proposes a repository's csa.toml, and its workflow.
import fs from "node:fs";
import path from "node:path";
import { findTool, toolNames } from "../agents/tools.ts";
import { readUserConfig } from "../contracts/read-config.ts";
import { publicKey } from "../flows/key.ts";
import { keyFile } from "../receipt/key.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { lstat } from "../system/files.ts";
import { packagePath } from "../system/state.ts";
import { findProjects } from "../workspace/find-projects.ts";
import { openRepository } from "../workspace/repository.ts";
import { installCommand } from "../workspace/setup-plan.ts";
import { proposeConfig } from "./proposal.ts";
import { findTestCommands } from "./test-commands.ts";

export interface InitOptions {
  ci?: boolean;
  dryRun?: boolean;
}

interface Initialized {
  /** `kept` is a file that was there already, and `text` is what is proposed for it. */
  files: { path: string; outcome: "written" | "kept" | "proposed"; text: string }[];
  notes: string[];
}

const WORKFLOW = ".github/workflows/csa.yml";

export async function init(folder: string, { ci, dryRun }: InitOptions): Promise<Initialized> {
  const { root } = await openRepository(folder);
  const config = readUserConfig();
  const proposal = proposeConfig({
    tests: findTestCommands(root),
    setup: findProjects(root, "").map(installCommand),
    agents: toolNames(config).filter((tool) => findTool({ tool }, config, root)),
    key: dryRun && !lstat(keyFile(config)) ? undefined : publicKey().key,
  });
  const files = Object.entries({ "csa.toml": proposal, ...(ci && { [WORKFLOW]: workflow() }) }).map(([name, text]) => {
    const file = path.join(root, name);
    return { path: file, text, outcome: lstat(file) ? "kept" : dryRun ? "proposed" : create(file, text) } as const;
  });
  const notes = [
    `Before you commit ${WORKFLOW}, push your clone of csa-runner to GitHub, and put its account in place of OWNER.`,
    "Merge csa.toml first: a pull request is held to the keys and the gate of its base.",
  ];
  return { files, notes: ci && files.at(-1)?.outcome !== "kept" ? notes : [] };
}

function workflow(): string {
  return fs.readFileSync(packagePath("docs/workflow.yml"), "utf8");
}

function create(file: string, text: string): "written" {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { flag: "wx" });
    return "written";
  } catch (error) {
    throw new UserError(
      `${file} cannot be written: ${messageOf(error)}.`,
      "Mend that, or copy the text from --dry-run.",
    );
  }
}
