export interface Line {
  /** Without indentation, quote marks, bullet or checkbox. For a fenced block, all that is inside it. */
  text: string;
  indent: number;
  bullet: boolean;
  quoted: boolean;
  /** Whether a blank line or a rule comes before it. */
  apart: boolean;
  /** A `continuation` is indented under a bullet; `middle` is for a part that was cut from a line at a heading. */
  position: "start" | "continuation" | "middle";
  /** 1 to 6 for a Markdown heading. */
  level?: number;
  /** Whether `level` comes from an underline, which may be meant as a rule. */
  underlined?: boolean;
  fence?: Fence;
}

export interface Fence {
  language: string;
  lineNumber: number;
  /** False if it runs to the end, or holds the opening of another fence, whose end it has taken. */
  closed: boolean;
}

const MARGIN = /^(?:[ \t]{0,8}> ?){0,8}/;
const BULLET = /^(?:(?:[-*+–—]|\(?\d{1,3}[.)]|\(?[a-z]\)|[a-h]\.)(?:[ \t]+|$)|[•◦‣⁃▪▫●○■□·→➤✓✔✅☐☑]\uFE0F?[ \t]*)/;
const CHECKBOX = /^\[[ xX]\](?:[ \t]+|$)/;
const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})[ \t]*([\w+-]*)/;

/** The lines that say something, with Markdown's marks read off them. */
export function readLines(text: string): Line[] {
  const rows = text.split("\n");
  const lines: Line[] = [];
  let apart = true;
  let bulletIndent = Infinity;
  for (let at = 0; at < rows.length; at++) {
    const line = readLine(rows[at] ?? "", apart);
    const [, marks, language = ""] = (/^(?:```|~~~)[`~]{0,40}(?![`~])/.test(line.text) && FENCE.exec(line.text)) || [];
    const isRule = /^[-=_*─━═]{3}/.test(line.text) && !/[^-=_*─━═]/.test(line.text);
    const above = lines.at(-1);
    if (!line.bullet && line.indent > bulletIndent) line.position = "continuation";
    else if (line.text) bulletIndent = line.bullet ? line.indent : Infinity;
    if (marks) {
      const { body, closed } = fenced(rows, at + 1, marks, line.quoted);
      const fence = { language: language.toLowerCase(), lineNumber: at + 1, closed };
      lines.push({ ...line, text: body.join("\n"), fence });
      at += body.length + 1;
    } else if (isRule && !apart && above && !above.bullet && !above.fence && /^[-=]/.test(line.text)) {
      if (!above.level) Object.assign(above, { level: line.text.startsWith("=") ? 1 : 2, underlined: true });
    } else if (line.text && !isRule) lines.push(line);
    apart = isRule || !line.text;
  }
  return lines;
}

function readLine(row: string, apart: boolean): Line {
  const spaced = row.replace(/[\u00a0\u2000-\u200a\u202f\u3000]/g, " ").replace(/[\u200b\u2060\ufeff]/g, "");
  const margin = MARGIN.exec(spaced)?.[0] ?? "";
  const body = spaced.slice(margin.length);
  const marked = body.trim();
  const indent = body.slice(0, body.indexOf(marked)).replaceAll("\t", "    ").length;
  const text = /^[-*](?: [-*]){2,40}$/.test(marked) ? "" : marked.replace(BULLET, "").replace(CHECKBOX, "");
  const line: Line = { text, indent, bullet: text !== marked, quoted: margin !== "", apart, position: "start" };
  const level = /^#{1,6}(?=[ \t])/.exec(marked)?.[0].length;
  return level
    ? {
        ...line,
        level,
        text: marked
          .slice(level)
          .replace(/ #{1,6}$/, "")
          .trim(),
      }
    : line;
}

function fenced(rows: string[], from: number, marks: string, quoted: boolean): { body: string[]; closed: boolean } {
  const body: string[] = [];
  let reopened = false;
  for (let at = from; at < rows.length; at++) {
    const row = (rows[at] ?? "").replace(quoted ? MARGIN : "", "");
    const text = row.trim();
    if (text.startsWith(marks) && !/[^`~]/.test(text)) return { body, closed: !reopened };
    reopened ||= text.startsWith(marks);
    body.push(row);
  }
  return { body, closed: false };
}
