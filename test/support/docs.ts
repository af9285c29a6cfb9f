import fs from "node:fs";
import path from "node:path";

export const PACKAGE = path.resolve(import.meta.dirname, "../..");

export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...fs.readdirSync(`${PACKAGE}/docs`).map((name) => `docs/${name}`),
].filter((name) => name.endsWith(".md"));

export function readPage(page) {
  return fs.readFileSync(path.join(PACKAGE, page), "utf8");
}

/** The page's fenced blocks in this language. */
export function blocksOf(page, language) {
  return [...readPage(page).matchAll(/^```(\w*)\n(.*?)^```$/gms)].flatMap(([, named, text]) =>
    named === language ? [text] : [],
  );
}
