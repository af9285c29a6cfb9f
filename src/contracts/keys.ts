/** Keys are read in any letter case, `depth` tables below the top. Where both spellings are there, the lower-case one counts. */
export function inLowerCase(data: unknown, depth: number): unknown {
  if (depth < 0 || typeof data !== "object" || data === null || data instanceof Date) return data;
  if (Array.isArray(data)) return data.map((item) => (Array.isArray(item) ? item : inLowerCase(item, depth)));
  const entries = Object.entries(data).filter(
    ([key]) => key === key.toLowerCase() || !Object.hasOwn(data, key.toLowerCase()),
  );
  return Object.fromEntries(entries.map(([key, value]) => [key.toLowerCase(), inLowerCase(value, depth - 1)]));
}
