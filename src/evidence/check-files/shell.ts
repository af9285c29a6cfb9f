import { parse } from "shell-quote";

export interface Simple {
  /** Variables are left in as `${NAME}`, and the output of a substitution is `${?}`. */
  words: string[];
  /** Files that reach its standard input, by `<` or from `cat`. */
  input: string[];
  /** Whether its output goes to another command, or to a file that may be compared. */
  captured?: boolean;
}

/** A bracket opens or closes a subshell. */
export type Step = Simple | "(" | ")";

const TOKEN = /\\[^]|\$\(|<<-? *(["']?)(\w+)\1|[^]/y;

/** The simple commands of a script, with those of its substitutions in subshells of their own. */
export function readShell(script: string): Step[] {
  const steps: Step[] = [];
  let current: Simple = { words: [], input: [] };
  let redirection = "";
  for (const token of tokens(flattened(script))) {
    if (typeof token === "string") {
      if (redirection === "<") current.input.push(token);
      else if (!redirection) current.words.push(token);
      else if (redirection === ">" && token !== "/dev/null") current.captured = true;
      redirection = "";
    } else if (/^&?[<>][<>&|-]*$/.test(token.op)) redirection = token.op;
    else {
      steps.push({ ...current, captured: current.captured || token.op === "|" });
      if (/[()]/.test(token.op)) steps.push(token.op === ")" ? ")" : "(");
      current = { words: [], input: token.op === "|" && current.words[0] === "cat" ? current.words.slice(1) : [] };
    }
  }
  return [...steps, current];
}

function tokens(line: string): (string | { op: string })[] {
  try {
    return parse(line, (name) => `\${${name}}`).flatMap((token): (string | { op: string })[] => {
      if (typeof token === "string") return [token];
      return "pattern" in token ? [token.pattern] : "op" in token ? [token] : [];
    });
  } catch {
    // In a script that cannot be read, any word may be a program.
    return line.split(/[\s"'();&|<>]+/).flatMap((word) => [word, { op: ";" }]);
  }
}

interface Level {
  /** What ends it. */
  closer: string;
  /** Its finished commands, and the one being read. */
  done: string;
  text: string;
  quoted: boolean;
}

/** shell-quote knows no line ends, here-documents or substitutions, so each becomes something that it does know. */
function flattened(script: string): string {
  const outer: Level[] = [];
  let level: Level = { closer: "", done: "", text: "", quoted: false };
  let hereEnd = "";
  let at = 0;
  const skipTo = (end: string): string => {
    const found = script.indexOf(end, at);
    return script.slice(at, (at = found < 0 ? script.length : found));
  };
  const close = (): void => {
    const inner = level;
    level = outer.pop() ?? inner;
    level.done += `(${inner.done}${inner.text}${inner.quoted ? '"' : ""});`;
    level.text += "${?}";
  };
  while (at < script.length) {
    TOKEN.lastIndex = at;
    const [token = "", , hereWord] = TOKEN.exec(script) ?? [];
    const startsWord = /^[\s;]?$/.test(script[at - 1] ?? "");
    at += token.length;
    if (token === level.closer && (token === "`" || !level.quoted)) close();
    else if (token === "$(" || token === "`") {
      outer.push(level);
      level = { closer: token === "`" ? token : ")", done: "", text: "", quoted: false };
    } else if (token === "$" && script[at] === "{") {
      level.text += `\${${/\w+/.exec(skipTo("}"))?.[0] ?? "?"}}`;
      at++;
    } else if (token === '"' || level.quoted) {
      level.quoted = level.quoted !== (token === '"');
      level.text += token;
    } else if (token === "'") {
      level.text += `'${skipTo("'")}'`;
      at++;
    } else if (token === "#" && startsWord) skipTo("\n");
    else if (hereWord) hereEnd = hereWord;
    else if (/^\d$/.test(token) && startsWord && /[<>]/.test(script[at] ?? "")) continue;
    else if (token === "\n" || token === ";" || (token === "&" && script[at] === "&")) {
      level.done += `${level.text} ; `;
      level.text = "";
      if (token === "\n" && hereEnd) {
        // Lines fed to a shell are commands, and any others are data.
        const isScript = /\b(?:ba|z|da)?sh(?: -\w+)* +; $/.test(level.done.slice(-40));
        while (!isScript && at < script.length && skipTo("\n").trim() !== hereEnd) at++;
        hereEnd = "";
      }
    } else level.text += token === "#" ? "\\#" : token;
  }
  while (outer.length > 0) close();
  return level.done + level.text;
}
