// Computes the figures of `top` for a selection. A function, a caller-callee pair or a line counts once in a sample, so
// the preorder walk skips a node that is inside an earlier node with the same key.

import { functionAt } from "../../viewer/script/selection.js";

/** @import { Selection, Side } from "../../viewer/script/selection.js" */

/** @type {(selection: Selection, side: Side) => Totals} */
export function totalsOnSide({ profile, isHidden }, side) {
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
 * @typedef {{self: Float64Array, total: Float64Array}} Totals
 * @typedef {{now: Totals, before: Totals | null}} FunctionTotals
 * @type {(selection: Selection) => FunctionTotals}
 */
export const functionTotals = (selection) => ({
  now: totalsOnSide(selection, selection.now),
  before: selection.before && totalsOnSide(selection, selection.before),
});

/**
 * The three functions whose self cost grew most and shrank most, and the three largest that are on one side only.
 * @type {(now: Totals, before: Totals) => {heading: string, part: keyof Totals, entries: number[]}[]}
 */
export function largestChanges(now, before) {
  /** @type {(heading: string, part: keyof Totals, more: Totals, less: Totals) => {heading: string, part: keyof Totals, entries: number[]}} */
  const list = (heading, part, more, less) => {
    const gain = more[part].map((value, entry) => (part === "self" || less.total[entry] === 0 ? value - less[part][entry] : 0));
    return { heading, part, entries: [...gain.keys()].filter((entry) => gain[entry] > 0).sort((a, b) => gain[b] - gain[a]).slice(0, 3) };
  };
  return [list("Grew most", "self", now, before), list("Shrank most", "self", before, now), list("New", "total", now, before), list("Gone", "total", before, now)];
}

/** @typedef {{key: number, total: number, before: number, openUntil: number}} Part */

/**
 * Breaks a function's cost down by caller and by callee. The keys are entries.
 * @type {(selection: Selection, chosen: number) => {callers: Part[], callees: Part[]}}
 */
export function detailsOf({ profile, shown, now, before, width }, chosen) {
  const { entry, end, parent } = profile.tree;
  /** @type {Map<number, Part>[]} */
  const [callers, callees] = [new Map(), new Map()];
  /** @type {(parts: Map<number, Part>, key: number, node: number) => void} */
  const count = (parts, key, node) => {
    const part = parts.get(key) ?? { key, total: 0, before: 0, openUntil: 0 };
    parts.set(key, part);
    if (node < part.openUntil) return;
    part.total += now.total[node];
    part.before += before?.total[node] ?? 0;
    part.openUntil = end[node];
  };
  for (let node = 1; node < entry.length; node++) {
    if (width[node] === 0 || shown[node] !== node) continue;
    const caller = shown[parent[node]];
    if (entry[caller] === chosen) count(callees, entry[node], node);
    if (entry[node] === chosen && functionAt(profile, caller) === entry[caller]) count(callers, entry[caller], node);
  }
  /** @type {(parts: Map<number, Part>) => Part[]} */
  const largestFirst = (parts) => [...parts.values()].sort((a, b) => Math.max(b.total, b.before) - Math.max(a.total, a.before) || a.key - b.key);
  return { callers: largestFirst(callers), callees: largestFirst(callees) };
}

/** @typedef {{self: number, total: number, openUntil: number}} Line */

/**
 * Breaks a function's cost on one side down by the entry that has the file, and then by line.
 * @type {(selection: Selection, side: Side, chosen: number) => Map<number, Map<number, Line>>}
 */
export function linesOf({ profile, shown }, side, chosen) {
  const { entry, place, end, line } = profile.tree;
  const places = new Map();
  for (let node = 1; node < entry.length; node++) {
    if (entry[node] !== chosen || side.total[node] === 0 || shown[node] !== node) continue;
    const lines = places.get(place[node]) ?? new Map();
    const cost = lines.get(line[node]) ?? { self: 0, total: 0, openUntil: 0 };
    places.set(place[node], lines.set(line[node], cost));
    cost.self += side.self[node];
    if (node < cost.openUntil) continue;
    cost.total += side.total[node];
    cost.openUntil = end[node];
  }
  return places;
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
