// Computes the figures of `top` for a selection. A function, a caller-callee pair or a line counts once in a sample, so
// the preorder walk skips a node that is inside an earlier node with the same key.

import { functionAt } from "./selection.js";

/** @import { Selection, Side } from "./selection.js" */

/** @type {(selection: Selection, side: Side) => Side} */
function totalsOnSide({ profile, isHidden }, side) {
  const { entry, end } = profile.tree;
  const [self, total] = [0, 1].map(() => new Float64Array(profile.entries.length));
  const openUntil = new Int32Array(self.length);
  const isFunction = Uint8Array.from(profile.entries, ({ isThread }, at) => Number(!isThread && !isHidden[at]));
  for (let node = 0; node < entry.length; node++) {
    const own = entry[node];
    if (side.total[node] === 0) {
      node = end[node] - 1;
    } else if (node === 0 || !isFunction[own]) {
      self[profile.emptyEntry] += side.self[node];
      total[profile.emptyEntry] += side.self[node];
    } else {
      self[own] += side.self[node];
      if (node < openUntil[own]) continue;
      total[own] += side.total[node];
      openUntil[own] = end[node];
    }
  }
  return { self, total };
}

/**
 * Like a selection's sides, but indexed by entry and not by node.
 * @typedef {{now: Side, before: Side | null}} FunctionTotals
 * @type {(selection: Selection) => FunctionTotals}
 */
export const functionTotals = (selection) => ({
  now: totalsOnSide(selection, selection.now),
  before: selection.before && totalsOnSide(selection, selection.before),
});

/** @typedef {{key: number, self: number, total: number, before: number, openUntil: number}} Part */

/**
 * Breaks a function's cost down by caller, callee and line. The keys are entries for the first two, and line numbers
 * for the last.
 * @type {(selection: Selection, chosen: number) => {callers: Part[], callees: Part[], lines: Part[]}}
 */
export function detailsOf(selection, chosen) {
  const { profile, shown, now, before, width } = selection;
  const { entry, end, parent, line } = profile.tree;
  /** @type {Map<number, Part>[]} */
  const [callers, callees, lines] = [new Map(), new Map(), new Map()];
  /** @type {(parts: Map<number, Part>, key: number, node: number) => void} */
  const count = (parts, key, node) => {
    const part = parts.get(key) ?? { key, self: 0, total: 0, before: 0, openUntil: 0 };
    parts.set(key, part);
    part.self += now.self[node];
    if (node < part.openUntil) return;
    part.total += now.total[node];
    part.before += before?.total[node] ?? 0;
    part.openUntil = end[node];
  };
  for (let node = 1; node < entry.length; node++) {
    if (width[node] === 0 || shown[node] !== node) continue;
    const caller = shown[parent[node]];
    if (entry[caller] === chosen) count(callees, entry[node], node);
    if (entry[node] !== chosen) continue;
    count(lines, line[node], node);
    if (functionAt(profile, caller) === entry[caller]) count(callers, entry[caller], node);
  }
  /** @type {(parts: Map<number, Part>) => Part[]} */
  const largestFirst = (parts) => [...parts.values()].sort((a, b) => b.total - a.total || b.before - a.before || a.key - b.key);
  return { callers: largestFirst(callers), callees: largestFirst(callees), lines: [...lines.values()].sort((a, b) => a.key - b.key) };
}

/**
 * The entries that lead to a node, without the hidden ones.
 * @type {(selection: Selection, node: number) => number[]}
 */
export function pathTo({ profile, shown }, node) {
  const path = [];
  for (let at = shown[node]; at !== 0; at = shown[profile.tree.parent[at]]) path.push(profile.tree.entry[at]);
  return path.reverse();
}
