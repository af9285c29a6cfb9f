/** The values of each key, in the order in which they came. */
export function group<Key, Value>(pairs: readonly (readonly [Key, Value])[]): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const [key, value] of pairs) if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  return groups;
}
