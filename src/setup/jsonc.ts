// Settings in JSON with comments, changed without disturbing the rest of the file.
import * as jsonc from "jsonc-parser/lib/esm/main.js";
import { parseSettings } from "../agents/jsonc.ts";
import { type Entry, readOwn, unreadable } from "./client.ts";

export function readEntry(file: string, place: string[]): Entry | undefined {
  const settings = parseSettings(readOwn(file)) ?? unreadable(file, "JSON");
  const found = place.reduce<unknown>((value, key) => (isEntry(value) ? value[key] : undefined), settings);
  return isEntry(found) ? found : undefined;
}

function isEntry(value: unknown): value is Entry {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function withValue(text: string, place: string[], value: unknown): string {
  return jsonc.applyEdits(text, jsonc.modify(text, place, value, {}));
}

/** The library's own removal would take the neighbours' comments with it. */
export function withoutEntry(text: string, place: string[]): string {
  const tree = jsonc.parseTree(text, [], { allowTrailingComma: true });
  const property = tree && jsonc.findNodeAtLocation(tree, place)?.parent;
  if (!property) return text;
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const comma = commaAfter(text, property) ?? (previous && commaAfter(text, previous));
  const edits = [
    { offset: property.offset, length: property.length, content: "" },
    ...(comma === undefined ? [] : [{ offset: comma, length: 1, content: "" }]),
  ];
  return jsonc.applyEdits(text, edits);
}

function commaAfter(text: string, { offset, length }: jsonc.Node): number | undefined {
  const scanner = jsonc.createScanner(text, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
