import { type Launch, oneOf, type Place, readArguments, readMixed, valuesOf } from "./launch.ts";
import { packageScripts, scriptsNamed } from "./package-scripts.ts";
import { justRecipes, makeRecipes } from "./recipes.ts";

type Reader = (words: string[], place: Place) => Launch[];

const files = (paths: string[]): Launch[] => paths.map((file) => ({ file }));

const LOADS = "-r --require --import --loader --experimental-loader --preload --env-file --test-reporter";
const FOLDER = oneOf("-C --chdir --directory --cwd");
const CONFIG = oneOf("--config --config-file --rcfile --settings --setup-files? --setupFiles --reporter");

/** Matched against the program's name with its first argument, then alone. */
const PROGRAMS: [RegExp, Reader][] = [
  [
    /^(?:(?:uv|poetry|pipenv|pdm|hatch|rye|pixi|pipx|conda|coverage) run|(?:bundle|npm|pnpm|yarn|composer|mise) exec|(?:pnpm|yarn) dlx|(?:npm|bun) x)$/,
    wrapper("-[CnpwF] --(?:with|python|project|directory|package|group|extra|env-file|source|name|filter)"),
  ],
  [/^(?:deno (?:run|test)|tsx watch|dart run)$/, interpreter("-c --config --import-map")],
  [/^go run$/, go],
  [/^cargo (?:run|xtask)$/, cargo],
  [/^(?:env|cross-env|dotenv)$/, wrapper("-[uCe] --unset --chdir")],
  [/^xargs$/, (words, place) => wrapper("-[snIPLd]")([...words, "${?}"], place)],
  [/^flock$/, (words, place) => wrapper("")(readArguments(words, /^-[wE]$/).rest.slice(1), place)],
  [/^run-parts$/, (words) => files(readMixed(words, /^-a$/).rest)],
  [/^(?:g?timeout|nice|ionice|stdbuf|sudo|xvfb-run)$/, wrapper("-[sknuIPLd] --signal --kill-after")],
  [/^(?:time|nohup|exec|setsid|busybox|npx|pnpx|bunx|uvx|c8|nyc|chronic)$/, wrapper("--package --from --reporter")],
  [/^command$/, (words, place) => (/^-[vV]/.test(words[0] ?? "") ? [] : wrapper("")(words, place))],
  [/^(?:eval|trap)$/, (words) => [{ script: words.join(" ") }]],
  [
    /^find$/,
    (words) => words.flatMap((word, at) => (word.startsWith("-exec") ? [{ words: words.slice(at + 1) }] : [])),
  ],
  [/^(?:(?:ba|z|da|k|a|fi)?sh|\.|source)$/, shell],
  [/^(?:python|pypy)[\d.]*$/, python],
  [/^(?:node(?:js)?|tsx|ts-node|vite-node|jiti|zx)$/, interpreter(`${LOADS} -C --conditions --tsconfig -P --project`)],
  [/^(?:ruby|perl|php|lua|luajit|Rscript|julia|elixir|java|groovy|swift|pwsh|tclsh|expect)$/, interpreter("-[Id] -cp")],
  [/^(?:[gm]?awk|sed|jq|psql)$/, (words) => files(valuesOf(readMixed(words, /^-f$/), /^(?:-f|--file)$/))],
  [/^(?:pytest|vitest|jest|mocha|ava|tap|bats|rspec|phpunit|prove|playwright)$/, testRunner],
  [/^(?:npm|pnpm|yarn|bun)$/, packageScripts],
  [/^(?:run-[sp]|npm-run-all2?)$/, scriptsNamed],
  [/^concurrently$/, (words) => words.map((word) => ({ script: word.replace(/^(npm|pnpm|yarn):/, "$1 run ") }))],
  [/^g?make$/, makeRecipes],
  [/^just$/, justRecipes],
];

/** What a known program starts, given these arguments. Any other program only names its arguments. */
export function launchedBy(name: string, words: string[], place: Place): Launch[] {
  const readerOf = (key: string): Reader | undefined => PROGRAMS.find(([names]) => names.test(key))?.[1];
  const subcommand = readerOf(`${name} ${words[0]}`);
  return [
    ...(subcommand?.(words.slice(1), place) ?? readerOf(name)?.(words, place) ?? []),
    ...files(valuesOf(readMixed(words, CONFIG), CONFIG)),
  ];
}

/** Whether the program runs what reaches its standard input. */
export function runsInput(name: string, words: string[]): boolean {
  const hasScript = !words.includes("-s") && words[0] !== "-" && words.some((word) => !word.startsWith("-"));
  return /^(?:(?:ba|z|da|k)?sh|node|python[\d.]*|ruby|perl|php)$/.test(name) && !hasScript;
}

function wrapper(valueOptions: string): Reader {
  const takesValue = oneOf(valueOptions);
  return (words) => {
    const read = readArguments(words, takesValue);
    const rest = read.rest.slice(
      /^[\d.]+[smhd]?$|^\$\{\w+\}$/.test(read.rest[0] ?? "") && read.rest.length > 1 ? 1 : 0,
    );
    const [folder] = valuesOf(read, FOLDER);
    if (valuesOf(read, /^(?:-c|-S|--call)$/).length > 0) return [{ script: rest.join(" "), folder }];
    return [{ words: valuesOf(read, /^-m$/).length > 0 ? ["python", "-m", ...rest] : rest, folder }];
  };
}

function shell(words: string[]): Launch[] {
  const { options, rest } = readArguments(words, /^[-+][a-z]*[oO]$/);
  const has = (letter: string): boolean => options.some(([name]) => /^-[a-z]+$/.test(name) && name.includes(letter));
  if (has("c"))
    return [{ script: (rest[0] ?? "").replace(/\$\{(\d)\}|\$(\d)/g, (_, a, b) => rest[Number(a ?? b) + 1] ?? "") }];
  return has("n") || has("s") ? [] : files(rest.slice(0, 1));
}

function python(words: string[]): Launch[] {
  const { options, rest } = readArguments(words, /^-[WX]$/);
  const at = words.findIndex((word) => /^-[A-Za-z]?m$/.test(word));
  if (at < 0 || at > words.length - rest.length) {
    return options.some(([name]) => name === "-c")
      ? []
      : rest.slice(0, 1).flatMap((path) => files([path, `${path}/__main__.py`]));
  }
  const [module = "", ...after] = words.slice(at + 1);
  const modules = module === "unittest" ? [module, ...after] : [module];
  const paths = modules.flatMap((name) => [name.replaceAll(".", "/"), `src/${name.replaceAll(".", "/")}`]);
  return [...files(paths.map((path) => `${path}{.py,/__main__.py,/__init__.py}`)), { words: [module, ...after] }];
}

function interpreter(valueOptions: string): Reader {
  const takesValue = oneOf(`${valueOptions} ${LOADS} -e --eval -p --print`);
  const loads = oneOf(`${LOADS} --config --tsconfig`);
  return (words) => {
    const read = readArguments(words, takesValue);
    const has = (names: RegExp): boolean => valuesOf(read, names).length > 0;
    // A first operand that is no path may be the value of an option that is not listed.
    const count = has(/^--test$/) ? Infinity : read.options.length > 0 && !/[./]/.test(read.rest[0] ?? "") ? 2 : 1;
    const scripts = has(/^(?:-[epcl]|--eval|--print|--check)$/) && !has(/^--config$/) ? [] : read.rest.slice(0, count);
    return [...valuesOf(read, loads), ...scripts].flatMap((path) =>
      files([path, `${path}{,/index}.{js,cjs,mjs,ts,rb}`]),
    );
  };
}

function testRunner(words: string[]): Launch[] {
  const read = readMixed(words, oneOf("-[ktmcr] --require --cov --ignore"));
  const named = read.rest.map((word) => word.replace(/:.*/, "")).filter((word) => /\.\w+$/.test(word));
  return files([...named, ...valuesOf(read, /^(?:-[cr]|--require)$/)]);
}

function go(words: string[]): Launch[] {
  const { rest } = readArguments(words, oneOf("-tags -ldflags -mod"));
  const end = rest.findIndex((word) => !word.endsWith(".go"));
  return files(end === 0 ? [`${rest[0]}/*.go`] : rest.slice(0, end < 0 ? undefined : end));
}

function cargo(words: string[]): Launch[] {
  const target = oneOf("--bin --example -p --package");
  const names = valuesOf(readMixed(words, target), target);
  const sources = names.flatMap((name) => [`**/{bin,examples}/${name}{.rs,/main.rs}`, `**/${name}/src/main.rs`]);
  return files(["xtask/**", ...(names.length > 0 ? sources : ["src/main.rs"])]);
}
