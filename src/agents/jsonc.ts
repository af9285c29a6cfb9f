import { type ParseError, parse } from "jsonc-parser/lib/esm/main.js";
import { normalizeSaved } from "../system/text.ts";

/** Settings in JSON with comments and trailing commas. An empty file has none; a faulty one gives undefined. */
export function parseSettings(text = ""): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(normalizeSaved(text), errors, { allowTrailingComma: true, allowEmptyContent: true });
  return errors.length > 0 ? undefined : (value ?? {});
}
