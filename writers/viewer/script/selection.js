// Adds the selected samples up in the tree, as the filters time_range, select, focus and hide would leave them.

import { rowKinds } from "./profile.js";

/** @import { Context, Profile } from "./profile.js" */

/**
 * @typedef {[number, number]} Range In nanoseconds. The end is exclusive.
 *
 * @typedef {object} Choice Which samples are selected.
 * @property {number} metric
 * @property {string[]} threads The selected thread names. An empty list means all.
 * @property {number} thread The index of the one selected thread, or -1.
 * @property {[string, string][]} labels
 * @property {Range | null} range
 * @property {Range | "rest" | null} against The time that `range` is compared with.
 * @property {[string, string, string] | null} versus A label's key, its value for the baseline, and its value for the profile.
 * @property {number[]} focus The entries that a sample must all have.
 * @property {number[]} hide
 *
 * @typedef {object} Side The profile, or what it is compared with.
 * @property {Float64Array} self For each node, the value of the samples that end there. A hidden node has none.
 * @property {Float64Array} total
 *
 * @typedef {object} Selection
 * @property {Profile} profile
 * @property {number} metric
 * @property {Uint8Array} isHidden For each entry.
 * @property {Int32Array} shown For each node, itself or its nearest caller that is not hidden.
 * @property {() => Int32Array} paths For each node, the first node that has the same functions, on whatever lines.
 * @property {(row: number) => boolean} hasRow Whether a row is selected for `now`, ignoring the time range.
 * @property {Side} now
 * @property {Side | null} before
 * @property {(valueOf: (row: number) => number) => [Side, Side | null]} sidesOf Adds up another figure of the selected rows, without scaling.
 * @property {(visit: (row: number, amount: number) => void) => void} forEachRow Visits the rows that add to `now`.
 * @property {boolean} isScaled Whether `before` is scaled to the total of `now`.
 * @property {Float64Array} width For each node: its total, or in a comparison room for both sides.
 */

/** @type {Omit<Choice, "metric">} */
export const noSelection = { threads: [], thread: -1, labels: [], range: null, against: null, versus: null, focus: [], hide: [] };

/**
 * For each node, whether its stack has all of the functions.
 * @type {(profile: Profile, functions: number[]) => Uint8Array}
 */
function nodesUnder({ tree: { entry, end } }, functions) {
  const isUnder = new Uint8Array(entry.length).fill(1);
  for (const wanted of functions) {
    for (let node = 0; node < entry.length; ) {
      if (entry[node] === wanted) node = end[node];
      else isUnder[node++] = 0;
    }
  }
  return isUnder;
}

/**
 * How much of a row's length lies before a moment. A stretch is cut exactly there, and a run of samples between two samples.
 * @type {(profile: Profile, row: number, moment: number) => number}
 */
export function lengthBefore({ rows }, row, moment) {
  const length = rows.length[row];
  const step = rows.kind[row] === rowKinds.stretch ? 1 : Math.max(1, Math.floor(length / rows.values[0][row]));
  return Math.min(length, Math.ceil(Math.max(0, moment - rows.time[row]) / step) * step);
}

/**
 * The fraction of a row that lies in a time range.
 * @type {(profile: Profile, row: number, from: number, to: number) => number}
 */
export function partWithin(profile, row, from, to) {
  const { time, length } = profile.rows;
  if (length[row] === 0) return time[row] >= from && time[row] < to ? 1 : 0;
  return (lengthBefore(profile, row, to) - lengthBefore(profile, row, from)) / length[row];
}

/**
 * Widens a range to whole slices, within which the profile knows no times.
 * @type {(profile: Profile, from: number, to: number) => Range}
 */
export function snapRange(profile, from, to) {
  const step = profile.sliceLength || 1;
  const start = Math.floor(Math.max(0, from) / step) * step;
  return [start, Math.max(start + step, Math.ceil(to / step) * step)];
}

/** @type {(parent: Int32Array, self: Float64Array) => Float64Array} */
function addUp(parent, self) {
  const total = self.slice();
  for (let node = total.length - 1; node > 0; node--) total[parent[node]] += total[node];
  return total;
}

/** @type {(profile: Profile, shown: Int32Array) => Int32Array} */
function numberPaths({ tree: { entry, parent }, entries }, shown) {
  const paths = new Int32Array(entry.length);
  const firsts = new Map();
  for (let node = 1; node < entry.length; node++) {
    const key = paths[parent[node]] * entries.length + entry[node];
    paths[node] = shown[node] !== node ? paths[parent[node]] : (firsts.get(key) ?? (firsts.set(key, node), node));
  }
  return paths;
}

/** @typedef {Pick<Selection, "isHidden" | "shown" | "paths">} Hiding */
/** @type {WeakMap<Profile["tree"], [string, Hiding]>} */
const lastHidings = new WeakMap();

/** @type {(profile: Profile, hide: number[]) => Hiding} */
function hiding(profile, hide) {
  const last = lastHidings.get(profile.tree);
  if (last?.[0] === String(hide)) return last[1];
  const { entry, parent } = profile.tree;
  const isHidden = Uint8Array.from(profile.entries, (_, at) => Number(hide.includes(at)));
  const shown = new Int32Array(entry.length);
  for (let node = 1; node < shown.length; node++) shown[node] = isHidden[entry[node]] ? shown[parent[node]] : node;
  /** @type {Int32Array | undefined} */
  let paths;
  const made = { isHidden, shown, paths: () => (paths ??= numberPaths(profile, shown)) };
  lastHidings.set(profile.tree, [String(hide), made]);
  return made;
}

/** @type {(profile: Profile, choice: Choice, context: Context) => boolean} */
function hasContext(profile, { metric, threads, thread, labels }, context) {
  // The filter `select` also takes a name as a flame graph shows it, with underscores.
  const isAmong = (/** @type {string[]} */ names) => names.includes(context.thread) || names.includes(context.thread.replaceAll(" ", "_"));
  const { input = context.input, pid = null, tid = null, names = [context.thread] } = profile.threads[thread] ?? {};
  const isThread = input === context.input && (pid === null || pid === context.pid) && (tid === null ? isAmong(names) : tid === context.tid);
  const hasLabels = labels.every(([key, value]) => context.labels.some((own) => own[0] === key && own[1] === value));
  return context.metrics.includes(metric) && (threads.length === 0 || isAmong(threads)) && isThread && hasLabels;
}

/**
 * Adds up a figure of each row. Several runs give their mean.
 * @type {(profile: Profile, shown: Int32Array, runs: number, valueOf: (row: number) => number) => Side}
 */
function sideOf({ rows, tree }, shown, runs, valueOf) {
  const sums = new Float64Array(shown.length);
  for (let row = 0; row < rows.node.length; row++) sums[shown[rows.node[row]]] += valueOf(row);
  const self = runs === 1 ? sums : sums.map((value) => value / runs);
  return { self, total: addUp(tree.parent, self) };
}

/**
 * Each stack is as wide as the larger of its two values, so that code that vanished is still there to see. A stack may be on other
 * lines on each side, so its width is shared out among its nodes.
 * @type {(now: Float64Array, before: Float64Array, paths: Int32Array) => Float64Array}
 */
function selfWidths(now, before, paths) {
  const [sumNow, sumBefore] = [new Float64Array(now.length), new Float64Array(now.length)];
  for (let node = 0; node < now.length; node++) {
    sumNow[paths[node]] += now[node];
    sumBefore[paths[node]] += before[node];
  }
  return now.map((value, node) => {
    const [a, b] = [sumNow[paths[node]], sumBefore[paths[node]]];
    return a + b && ((value + before[node]) / (a + b)) * Math.max(a, b);
  });
}

/** @type {(profile: Profile, choice: Choice) => Selection} */
export function select(profile, choice) {
  const { rows, tree, contexts, runs } = profile;
  const { metric, range, against, versus } = choice;
  const { isHidden, shown, paths } = hiding(profile, choice.hide);
  const isChosen = Uint8Array.from(contexts, (context) => Number(hasContext(profile, choice, context)));
  const hasNode = nodesUnder(profile, choice.focus);
  // A hidden function's cost goes to its caller, but its count of calls does not.
  if (profile.metrics[metric].countsCalls) shown.forEach((own, node) => (hasNode[node] &= Number(own === node)));
  const hasRow = (/** @type {number} */ row) => isChosen[rows.context[row]] === 1 && hasNode[rows.node[row]] === 1;

  /** @type {(row: number, range: Range | null) => number} */
  const within = (row, range) => {
    const part = range ? partWithin(profile, row, range[0], range[1]) : 1;
    // A wait that a range cuts still counts as one sample.
    return metric === 0 && rows.kind[row] === rowKinds.stretch && !profile.lengthOfOne ? Math.ceil(part) : part;
  };
  const sideOfContext = contexts.map(({ isBaseline, labels }) => {
    if (!versus) return [!isBaseline, isBaseline || against !== null];
    return [versus[2], versus[1]].map((wanted) => labels.some(([key, value]) => key === versus[0] && value === wanted));
  });
  /** @type {Selection["sidesOf"]} */
  const sidesOf = (valueOf) => {
    /** @type {(side: number, partOf: (row: number) => number) => Side} */
    const side = (side, partOf) => sideOf(profile, shown, runs[side], (row) => (hasRow(row) && sideOfContext[rows.context[row]][side] ? valueOf(row) * partOf(row) : 0));
    const partBefore = (/** @type {number} */ row) => (against === "rest" ? 1 - within(row, range) : within(row, against ?? range));
    return [side(0, (row) => within(row, range)), profile.compares || against || versus ? side(1, partBefore) : null];
  };
  const [now, before] = sidesOf((row) => rows.values[metric][row]);
  const isScaled = profile.compares ? profile.normalizes : before !== null;
  if (before && isScaled) {
    const scale = before.total[0] > 0 ? now.total[0] / before.total[0] : 0;
    for (const list of [before.self, before.total]) list.forEach((value, node) => (list[node] = value * scale));
  }
  const isDrawn = (/** @type {number} */ row) => hasRow(row) && sideOfContext[rows.context[row]][0];
  /** @type {Selection["forEachRow"]} */
  const forEachRow = (visit) => rows.values[metric].forEach((value, row) => value > 0 && isDrawn(row) && within(row, range) > 0 && visit(row, value * within(row, range)));
  const width = before ? addUp(tree.parent, selfWidths(now.self, before.self, paths())) : now.total;
  return { profile, metric, isHidden, shown, paths, hasRow: isDrawn, now, before, sidesOf, forEachRow, isScaled, width };
}

/**
 * The running function of the samples that end at a node, or the empty entry if all frames are hidden.
 * @type {(profile: Profile, node: number) => number}
 */
export const functionAt = ({ tree, entries, emptyEntry }, node) => (node === 0 || entries[tree.entry[node]].isThread ? emptyEntry : tree.entry[node]);

/**
 * Calls `visit` with each interval of the length `step` in which a row has a value, within a range. Intervals count from time 0.
 * @type {(selection: Selection, row: number, step: number, range: Range, visit: (interval: number, value: number) => void) => void}
 */
export function spreadRow({ profile, metric }, row, step, [from, to], visit) {
  const { time, length, values } = profile.rows;
  const end = Math.min(to, time[row] + Math.max(1, length[row]));
  for (let at = Math.floor(Math.max(from, time[row]) / step); at * step < end; at++) {
    const value = values[metric][row] * partWithin(profile, row, Math.max(from, at * step), Math.min(to, (at + 1) * step));
    if (value > 0) visit(at, value);
  }
}

/**
 * The selection's value in each interval of the length `step`, over the whole recording. Idle time is left out, as it would fill every interval.
 * @type {(selection: Selection, step: number) => Float64Array}
 */
export function valuesOverTime(selection, step) {
  const { rows, duration, entries, tree } = selection.profile;
  const isIdle = entries.map(({ name }) => name === "(idle)");
  const sums = new Float64Array(Math.ceil(duration / step));
  /** @type {Range} */
  const all = [0, duration];
  const add = (/** @type {number} */ at, /** @type {number} */ value) => (sums[at] += value);
  for (let row = 0; row < rows.time.length; row++) {
    if (selection.hasRow(row) && !isIdle[tree.entry[rows.node[row]]]) spreadRow(selection, row, step, all, add);
  }
  return sums;
}
