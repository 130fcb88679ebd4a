/** Calls `make` once for each distinct list of arguments, compared as JSON. */
export function memoize<Args extends unknown[], Value>(
  make: (...args: Args) => Value,
): (...args: Args) => Value {
  const made = new Map<string, Value>();
  return (...args) => {
    const key = JSON.stringify(args);
    if (!made.has(key)) made.set(key, make(...args));
    return made.get(key) as Value;
  };
}
