// Shortens long function names, so that those which differ still look different.

/**
 * Removes the arguments of a long name's templates and generics, which would push the function's own name out of sight.
 * @type {(name: string) => string}
 */
export function withoutTypeArguments(name) {
  if (name.length <= 60) return name;
  let depth = 0;
  let last = "";
  const parts = name.split(/(operator[<>=\-[\]]+|->|<-|[<>[\]])/).map((part) => {
    // Outside of a type, a square bracket starts the arguments of a Go generic only right after its name.
    const opens = part === "<" || (part === "[" && (depth > 0 || /\w$/.test(last)));
    last = part;
    if (opens) return depth++ === 0 ? `${part}…` : "";
    if ((part === ">" || part === "]") && depth > 0) depth--;
    return depth === 0 ? part : "";
  });
  return depth === 0 ? parts.join("") : name;
}

/** @type {(names: string[], keyOf: (name: string) => string) => Map<string, string[]>} */
function groupBy(names, keyOf) {
  const groups = new Map();
  for (const name of names) {
    const key = keyOf(name);
    if (groups.has(key)) groups.get(key).push(name);
    else groups.set(key, [name]);
  }
  return groups;
}

/**
 * Returns for each of the distinct names the words at which it parts from the others.
 * @type {(names: string[]) => Map<string, string[]>}
 */
function differences(names) {
  const words = new Map(names.map((name) => [name, /** @type {string[]} */ ([])]));
  for (const pending = [names]; pending.length > 0; ) {
    const group = pending.pop() ?? [];
    let shared = 0;
    while (group.every((name) => name[shared] === group[0][shared])) shared++;
    const start = group[0].slice(Math.max(0, shared - 16), shared).match(/\w*$/)?.[0] ?? "";
    for (const [word, members] of groupBy(group, (name) => start + (name.slice(shared).match(/^.?\w{0,16}/su)?.[0] ?? ""))) {
      for (const name of members) words.get(name)?.push(word);
      if (members.length > 1) pending.push(members);
    }
  }
  return words;
}

/**
 * Returns the words that must stay in a name whose type arguments are removed, because another name would look the same.
 * @type {(names: string[]) => Map<string, string>}
 */
export function tellingWords(names) {
  const telling = new Map();
  for (const group of groupBy([...new Set(names.filter((name) => name.length > 60))], withoutTypeArguments).values()) {
    if (group.length < 2) continue;
    for (const [name, words] of differences(group)) telling.set(name, words.join("…"));
  }
  return telling;
}

/** @type {(name: string, telling: string | undefined) => string} */
export const shortened = (name, telling) => withoutTypeArguments(name).replace("…", () => (telling === undefined ? "…" : `…${telling}…`));

/**
 * Cuts a text to `room` characters.
 * @type {(text: string, room: number) => string}
 */
export function cutTo(text, room) {
  const characters = text.length <= room ? [] : Array.from(text);
  return characters.length <= room ? text : `${characters.slice(0, Math.max(room - 1, 0)).join("")}…`;
}
