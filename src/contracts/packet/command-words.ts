import { anyOf, masked, pattern } from "./phrases.ts";
import type { Surroundings } from "./types.ts";

const oneOf = (words: string): RegExp => new RegExp(`^${anyOf(words)}$`);

const BUILTIN = oneOf(
  "\\[ \\. : cd command echo eval exec exit export false printf set source test true type umask unset",
);
/** Programs that take plain words, such as targets and subcommands. */
const RUNNER = oneOf(`
  make just task go cargo npm npx pnpm yarn bun deno git mvn gradle dotnet mix rake bundle composer uv poetry tox nox
  swift zig bazel docker vitest jest playwright pytest ruff mypy eslint biome prettier tsc
`);
/** Programs whose plain next word is English: "install script", "time limit", "node process". */
const ENGLISH = oneOf(`
  test find sort install time yes which who more less head tail cut join split paste touch date file diff patch link
  look watch wait kill sleep top free last write read open say see at as do set type command exit export source echo
  print script service login logout import convert display compare clear reset sync build check run start stop server
  client app help info size sum users groups mount route host env expand fold format lint code view edit apply batch
  cancel stream tree zip tar cat sh bash zsh node python3? ruby perl php java true false shutdown init setup update
`);
const SENTENCE_WORD = pattern`^${anyOf(`
  the an this that these those it its they their we you your our is are was were be been has have had does not no
  and or but nor so if when while unless than then with without of for from in into on onto to at by as after before
  sure should must will can may still now also always never only each every any some both again everything nothing
  exits exists passes succeeds fails prints returns contains runs works suite process program commands? scripts?
  itself locally hook step job target binary
`)}$`;
const ASSIGNMENTS = /^(?:[!(] ?|[A-Za-z_]\w*=\S* ){0,20}/;
const PLAIN = /^\p{L}+(?:[-'’]\p{L}+)*,?$/u;
const EXECUTABLE = /^(?:\.{0,2}\/|\$\{?\w+\}?"?\/|(?:[\w.@-]+\/)+)[\w./@-]*[\w-]$/;
const DOCUMENT = /\.(?:md|txt|json|toml|ya?ml|html|css|lock|cfg)$/;

/** Whether text outside backticks is a command and no sentence. `vague` is for "passes", which English also says. */
export function isBareCommand(text: string, around: Surroundings, vague = false): boolean {
  const [program, ...rest] = wordsOf(text);
  const unquoted = masked(text).replace(/"[^"]*"|'[^']*'/g, "");
  if (/[`"'“”‘’]|[,:] |\w \(/.test(unquoted) || !isRunnable(program, around)) return false;
  if (/^[A-Z][a-z]+$/.test(program) && program !== "Rscript") return false;
  const hasSyntax = rest.some((word) => !PLAIN.test(word));
  if (rest.some((word) => SENTENCE_WORD.test(word) || (word === "a" && !hasSyntax))) return false;

  const [next] = rest;
  // With one operand, `test` is true whatever the operand.
  if (program === "test") return /^[-!]/.test(next ?? "") || (rest.length > 2 && /^(?:!?=|-\w+)$/.test(rest[1] ?? ""));
  if (program.includes("/")) return !vague || (isScript(program) && !PLAIN.test(next ?? ""));
  if (next === undefined)
    return vague
      ? RUNNER.test(program) && program.length > 4
      : !ENGLISH.test(program) || /^(?:true|false)$/.test(program);
  if (/^(?:time|env|exec|command)$/.test(program) && RUNNER.test(next)) return true;
  if (ENGLISH.test(program)) return !PLAIN.test(next) || (program.endsWith("sh") && around.isPath(next));
  return hasSyntax || (rest.length <= 3 && (!vague || RUNNER.test(program)));
}

/** Whether a code span is a command, and not a function, a test's title or a file. `claim` is what is said of it. */
export function isCodeCommand(code: string, claim: "exits" | "passes" | "nothing", around: Surroundings): boolean {
  const [program, ...rest] = wordsOf(code);
  const runnable = isRunnable(program, around);
  // A shell does not look for a bare name in the current folder.
  if (claim === "exits") return runnable || !(/^[^/]+\.\w+$/.test(program) && around.isPath(program));
  if (program.includes("/") && rest.length === 0) {
    return runnable && isScript(program) && (claim === "passes" || /^(?:\.|scripts?|bin|tools)\//.test(program));
  }
  if (runnable || RUNNER.test(program) || (/^(?:for|if|while|\{)$/.test(program) && code.includes(";"))) return true;
  return /^[a-z][\w.-]*$/.test(program) && rest.some((word) => /^--?[a-z]|^&&$|^\.?\w*\/\w/.test(word));
}

/** From the program on, with the inside of quotes hidden. */
function wordsOf(text: string): [string, ...string[]] {
  const opened = text.replace(/^\( ?/, "").replace(/^"(\$[^" ]+)"/, "$1");
  const [program = "", ...rest] = masked(opened).replace(ASSIGNMENTS, "").split(" ");
  return [program.replace(/^(\$\{)\uE000+/, "$1_").replace(/;$/, ""), ...rest];
}

function isRunnable(program: string, around: Surroundings): boolean {
  if (!program.includes("/")) return BUILTIN.test(program) || (/^[\w.+-]+$/.test(program) && around.isProgram(program));
  if (program.length > 1024 || !EXECUTABLE.test(program) || DOCUMENT.test(program)) return false;
  return (
    /^[.$]|^\/.*bin\/|\.\w+$/.test(program) ||
    (program.startsWith("/") ? /^\/.+\//.test(program) : around.isPath(program.split("/", 1)[0] ?? ""))
  );
}

/** `tests/date.test.ts` passes under some runner that the line does not name. */
function isScript(path: string): boolean {
  return (
    !/[._](?:test|spec)\.(?!sh)|\/test_\w+\.py/.test(path) &&
    /^\.\/|\.(?:ba)?sh$|(?:^|\/)(?:\.?bin|scripts?|tools)\//.test(path)
  );
}

export function isBuiltin(name: string): boolean {
  return BUILTIN.test(name) || /^(?:ulimit|trap|wait|pwd|read|kill)$/.test(name);
}
