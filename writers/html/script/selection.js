// Adds the selected samples up in the tree, as the filters time_range, select, focus and hide would leave them.

import { rowKinds } from "./profile.js";

/** @import { Profile } from "./profile.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Side The profile, or its baseline.
 * @property {Float64Array} self For each node, the value of the samples that end there. A hidden node has none.
 * @property {Float64Array} total
 *
 * @typedef {object} Selection
 * @property {Profile} profile
 * @property {number} metric
 * @property {Uint8Array} isHidden For each entry.
 * @property {Int32Array} shown For each node, itself or its nearest caller that is not hidden.
 * @property {(row: number) => boolean} hasRow Whether a row is selected, ignoring the time range.
 * @property {Side} now
 * @property {Side | null} before Scaled, if the page normalizes.
 * @property {Float64Array} width For each node: its total, or in a comparison room for both sides.
 */

/** @type {(profile: Profile, names: string[]) => Uint8Array} */
const functionsCalled = (profile, names) => Uint8Array.from(profile.entries, ({ name, isThread }) => Number(!isThread && names.includes(name)));

/**
 * For each node, whether its stack has all of the functions.
 * @type {(profile: Profile, names: string[]) => Uint8Array}
 */
function nodesUnder(profile, names) {
  const { entry, end } = profile.tree;
  const isUnder = new Uint8Array(entry.length).fill(1);
  for (const name of names) {
    const isWanted = functionsCalled(profile, [name]);
    for (let node = 0; node < entry.length; ) {
      if (isWanted[entry[node]]) node = end[node];
      else isUnder[node++] = 0;
    }
  }
  return isUnder;
}

/**
 * The fraction of a row that lies in a time range. A stretch is cut exactly at the edges, and a run of samples is cut
 * between two samples.
 * @type {(profile: Profile, row: number, from: number, to: number) => number}
 */
export function partWithin({ rows }, row, from, to) {
  const time = rows.time[row];
  const length = rows.length[row];
  if (length === 0) return time >= from && time < to ? 1 : 0;
  const step = rows.kind[row] === rowKinds.stretch ? 1 : Math.max(1, Math.floor(length / rows.values[0][row]));
  const edge = (/** @type {number} */ moment) => Math.min(length, Math.ceil(Math.max(0, moment - time) / step) * step);
  return (edge(to) - edge(from)) / length;
}

/** @type {(parent: Int32Array, self: Float64Array) => Float64Array} */
function addUp(parent, self) {
  const total = self.slice();
  for (let node = total.length - 1; node > 0; node--) total[parent[node]] += total[node];
  return total;
}

/** @type {(profile: Profile, isHidden: Uint8Array) => Int32Array} */
function nearestShown({ tree: { entry, parent } }, isHidden) {
  const shown = new Int32Array(entry.length);
  for (let node = 1; node < shown.length; node++) shown[node] = isHidden[entry[node]] ? shown[parent[node]] : node;
  return shown;
}

/**
 * Returns each node's self value in the profile, and then in the baseline if there is one. Several runs give their
 * mean.
 * @type {(profile: Profile, view: View, hasRow: (row: number) => boolean, shown: Int32Array) => Float64Array[]}
 */
function selfValues(profile, { metric, range }, hasRow, shown) {
  const { context, node, values: { [metric]: values } } = profile.rows;
  const selves = (profile.compares ? [0, 1] : [0]).map(() => new Float64Array(shown.length));
  const sideOf = Uint8Array.from(profile.contexts, ({ isBaseline }) => Number(isBaseline));
  for (let row = 0; row < values.length; row++) {
    if (hasRow(row)) selves[sideOf[context[row]]][shown[node[row]]] += values[row] * (range ? partWithin(profile, row, range[0], range[1]) : 1);
  }
  return selves.map((self, side) => (profile.runs[side] === 1 ? self : self.map((value) => value / profile.runs[side])));
}

/** @type {(profile: Profile, view: View) => Selection} */
export function select(profile, view) {
  const { rows, tree } = profile;
  const isHidden = functionsCalled(profile, view.hide);
  const shown = nearestShown(profile, isHidden);
  const hasContext = Uint8Array.from(profile.contexts, (context) => {
    const hasLabels = view.labels.every(([key, value]) => context.labels.some((own) => own[0] === key && own[1] === value));
    const hasThread = (view.threads.length === 0 || view.threads.includes(context.thread)) && (view.tid === "" || view.tid === context.tid);
    return Number(context.metrics.includes(view.metric) && hasThread && hasLabels);
  });
  const hasNode = nodesUnder(profile, view.focus);
  const hasRow = (/** @type {number} */ row) => hasContext[rows.context[row]] === 1 && hasNode[rows.node[row]] === 1;

  const [now, before = null] = selfValues(profile, view, hasRow, shown).map((self) => ({ self, total: addUp(tree.parent, self) }));
  if (before && profile.normalizes) {
    const scale = before.total[0] > 0 ? now.total[0] / before.total[0] : 0;
    for (const list of [before.self, before.total]) list.forEach((value, node) => (list[node] = value * scale));
  }
  // Each stack is as wide as it was at its widest, so that code that vanished is still there to see.
  const width = before ? addUp(tree.parent, now.self.map((value, node) => Math.max(value, before.self[node]))) : now.total;
  return { profile, metric: view.metric, isHidden, shown, hasRow, now, before, width };
}

/**
 * The running function of the samples that end at a node, or the empty entry if all frames are hidden.
 * @type {(profile: Profile, node: number) => number}
 */
export const functionAt = ({ tree, entries, emptyEntry }, node) => (node === 0 || entries[tree.entry[node]].isThread ? emptyEntry : tree.entry[node]);

/**
 * The selection's value in each of `count` equal intervals of the whole recording, ignoring the selected range.
 * @type {(selection: Selection, count: number) => Float64Array}
 */
export function valuesOverTime({ profile, metric, hasRow }, count) {
  const { rows, contexts, duration, sliceLength } = profile;
  const sums = new Float64Array(count);
  const scale = count / duration;
  for (let row = 0; row < rows.time.length; row++) {
    if (!hasRow(row) || contexts[rows.context[row]].isBaseline) continue;
    const from = rows.time[row] * scale;
    const length = Math.max(1, rows.kind[row] === rowKinds.slice ? sliceLength : rows.reach[row]) * scale;
    for (let at = Math.floor(from); at < Math.min(count, from + length); at++) {
      sums[at] += (rows.values[metric][row] * (Math.min(at + 1, from + length) - Math.max(at, from))) / length;
    }
  }
  return sums;
}
