// Finds functions by name, and adds up their cost.

import { matcherFor } from "./matching.js";

/** @import { Profile } from "./profile.js" */
/** @import { Selection } from "./selection.js" */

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
  const matches = matcherFor(query, (text) => profile.entries.some(({ name, isThread }) => name === text && !isThread));
  /** @type {Matches} */
  const found = { isMatch: Uint8Array.from(profile.entries, ({ name, isThread }) => Number(!isThread && matches(name))), nodes: [], now: 0, before: 0 };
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
 * Returns a node for each call path at which a match is called, the widest first. The lines of the calls do not count.
 * @type {(selection: Selection, matches: Matches) => number[]}
 */
export function placesOf({ paths, width }, { nodes }) {
  const [path, widths] = [paths(), new Map()];
  for (const node of nodes) widths.set(path[node], (widths.get(path[node]) ?? 0) + width[node]);
  return [...widths].sort((a, b) => b[1] - a[1]).map(([node]) => node);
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

/**
 * Where some rows have a match, as runs of pixels from the start of a range: each run's left edge and its width.
 * @type {(matches: Matches, profile: Profile, rows: number[], range: [number, number], pixels: number) => [number, number][]}
 */
export function matchedPixels({ nodes }, { tree, rows: { node, time, reach, length }, sliceLength }, rows, [from, to], pixels) {
  const isMatch = new Uint8Array(tree.end.length);
  for (const first of nodes) isMatch.fill(1, first, tree.end[first]);
  const xOf = (/** @type {number} */ at) => Math.min(pixels, Math.max(0, ((at - from) / (to - from)) * pixels));
  /** @type {[number, number][]} */
  const runs = [];
  for (const row of rows.filter((own) => isMatch[node[own]])) {
    const left = Math.floor(xOf(time[row]));
    const right = Math.max(left + 1, xOf(time[row] + Math.max(reach[row], length[row], sliceLength)));
    const last = runs.at(-1);
    if (last && left <= last[0] + last[1]) last[1] = Math.max(last[1], right - last[0]);
    else runs.push([left, right - left]);
  }
  return runs;
}
