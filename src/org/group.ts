/** The values of each key, in the order in which they came. */
export function group(pairs: readonly (readonly [key: string, value: string])[]): [string, string[]][] {
  const groups = new Map<string, string[]>();
  for (const [key, value] of pairs) if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  return [...groups];
}
