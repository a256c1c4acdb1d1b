// Decides which functions a search finds.

/**
 * A query that is a whole name matches only that name. Any other matches as a substring or as a regular expression,
 * ignoring case unless it has a capital letter. Spaces around it, which pasting often adds, do not count.
 * @type {(typed: string, isName: (text: string) => boolean) => (name: string) => boolean}
 */
export function matcherFor(typed, isName) {
  const query = isName(typed) ? typed : typed.trim();
  if (query === "") return () => false;
  if (isName(query)) return (name) => name === query;
  const hasCapital = query !== query.toLowerCase();
  /** @type {(name: string) => boolean} */
  const includes = (name) => (hasCapital ? name : name.toLowerCase()).includes(query);
  try {
    const pattern = new RegExp(query, hasCapital ? "" : "i");
    return (name) => includes(name) || pattern.test(name);
  } catch (error) {
    // Text such as `operator[` is not a valid regular expression.
    return includes;
  }
}
