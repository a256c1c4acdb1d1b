// Finds functions by name, and adds up their cost.

/** @import { Profile } from "./profile.js" */
/** @import { Selection } from "./selection.js" */

/**
 * A query that is a whole name matches only that name. Any other matches as a substring or as a regular expression,
 * ignoring case unless it has a capital letter.
 * @type {(profile: Profile, query: string) => Uint8Array}
 */
export function matchingEntries({ entries }, query) {
  const hasCapital = query !== query.toLowerCase();
  /** @type {RegExp | null} */
  let pattern = null;
  try {
    pattern = new RegExp(query, hasCapital ? "" : "i");
  } catch (error) {
    // Text such as `operator[` is not a valid regular expression.
  }
  const isName = entries.some(({ name, isThread }) => name === query && !isThread);
  /** @type {(name: string) => boolean} */
  const matches = (name) => (isName ? name === query : (hasCapital ? name : name.toLowerCase()).includes(query) || Boolean(pattern?.test(name)));
  return Uint8Array.from(entries, ({ name, isThread }) => Number(!isThread && matches(name)));
}

/**
 * @typedef {object} Matches
 * @property {Uint8Array} isMatch For each entry.
 * @property {number[]} nodes The nodes that match and have no matching caller, in preorder.
 * @property {number} now The value of the samples that have a match.
 * @property {number} before
 */

/** @type {(selection: Selection, query: string) => Matches} */
export function findMatches({ profile, isHidden, now, before, width }, query) {
  const { entry, end } = profile.tree;
  /** @type {Matches} */
  const found = { isMatch: matchingEntries(profile, query), nodes: [], now: 0, before: 0 };
  for (let node = 1; node < entry.length; ) {
    const isMatch = found.isMatch[entry[node]] && !isHidden[entry[node]] && width[node] > 0;
    if (isMatch) {
      found.nodes.push(node);
      found.now += now.total[node];
      found.before += before?.total[node] ?? 0;
    }
    node = isMatch || width[node] === 0 ? end[node] : node + 1;
  }
  return found;
}

/**
 * Whether any of the matches lies in a node's subtree.
 * @type {(matches: Matches, profile: Profile, node: number) => boolean}
 */
export function holdsMatch({ nodes }, { tree }, node) {
  let [low, high] = [0, nodes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (nodes[middle] < node) low = middle + 1;
    else high = middle;
  }
  return nodes[low] < tree.end[node];
}
