// Lays each thread's samples out along time. A bar never covers time that is not its own, beyond the stated resolution.
// flamegraph/lanes.cpp follows the same rules for the picture that needs no script.

import { formatAmount, roundStep } from "./format.js";
import { lengthBefore, partWithin, spreadRow } from "./selection.js";

/** @import { Range, Selection } from "./selection.js" */

/**
 * @typedef {object} Shape
 * @property {number} openLanes How many threads have their frames drawn.
 * @property {number} mostLanes How many threads get a heading.
 * @property {number} mostRows The rows that the open threads share.
 * @property {number} cellPixels The least width of an interval, where samples are too many to draw.
 *
 * @typedef {object} Span A call path in a stretch of time.
 * @property {number} entry -1 for callees that are not drawn one by one.
 * @property {number} depth
 * @property {Range} range
 * @property {number} value Exactly what the path has in that range.
 *
 * @typedef {object} Lane
 * @property {number} thread
 * @property {number} value
 * @property {number[]} rows
 * @property {string} label
 * @property {Map<number, number>} activity The value in each interval of the length `step`, relative to the highest of any lane.
 * @property {Span[]} spans
 *
 * @typedef {object} TimeOrder
 * @property {Lane[]} lanes The busiest first.
 * @property {number} threads How many threads have a value in the range.
 * @property {boolean} isCut Some stacks are deeper than `mostRows` allows.
 * @property {number} step
 * @property {boolean} isExact Each sample is drawn at its own time. Otherwise the resolution is `step`.
 */

const labelPixels = 40;

/** @type {(selection: Selection, range: Range) => Lane[]} */
function lanesIn({ profile, metric, hasRow }, [from, to]) {
  const { rows, contexts, threads } = profile;
  /** @type {Lane[]} */
  const lanes = threads.map((_, thread) => ({ thread, value: 0, rows: [], label: "", activity: new Map(), spans: [] }));
  for (let row = 0; row < rows.time.length && rows.time[row] < to; row++) {
    const value = rows.values[metric][row] * partWithin(profile, row, from, to);
    if (value === 0 || !hasRow(row)) continue;
    const lane = lanes[contexts[rows.context[row]].track];
    lane.rows.push(row);
    lane.value += value;
  }
  return lanes.filter(({ value }) => value > 0).sort((a, b) => b.value - a.value);
}

/**
 * Returns a function that gives the outermost entries of a node's stack, at most `most` of them.
 * @type {(selection: Selection, most: number) => (node: number) => number[]}
 */
function pathFinder({ profile: { tree, entries, emptyEntry }, shown }, most) {
  const [depths, deepest] = [new Int32Array(shown.length), new Int32Array(shown.length)];
  for (let node = 1; node < shown.length; node++) {
    const caller = tree.parent[node];
    const counts = shown[node] === node && !entries[tree.entry[node]].isThread && depths[caller] < most;
    depths[node] = depths[caller] + Number(counts);
    deepest[node] = counts ? node : deepest[caller];
  }
  return (node) => {
    const path = new Array(depths[node]);
    for (let at = deepest[node]; at !== 0; at = deepest[tree.parent[at]]) path[depths[at] - 1] = tree.entry[at];
    return path.length > 0 ? path : [emptyEntry];
  };
}

/**
 * Returns a span for each depth of one interval: the calls that have more than half of its value.
 * @type {(stacks: {path: number[], value: number}[], range: Range, mostRows: number) => Span[]}
 */
function columnOf(stacks, range, mostRows) {
  const whole = stacks.reduce((sum, { value }) => sum + value, 0);
  /** @type {Span[]} */
  const column = [];
  for (let depth = 0, inCaller = whole; ; depth++) {
    const sums = new Map();
    for (const { path, value } of stacks) if (depth < path.length) sums.set(path[depth], (sums.get(path[depth]) ?? 0) + value);
    const [entry, value] = [...sums].find(([, sum]) => 2 * sum > whole && depth + 1 < mostRows) ?? [-1, [...sums.values()].reduce((a, b) => a + b, 0)];
    if (entry >= 0 || 2 * value > inCaller) column.push({ entry, depth, range: [...range], value });
    if (entry < 0) return column;
    stacks = stacks.filter(({ path }) => path[depth] === entry);
    inCaller = value;
  }
}

/**
 * Returns the stretches of time that a lane is drawn in, each with the value of its nodes.
 * @type {(selection: Selection, lane: Lane, range: Range, resolution: number) => [Range, Map<number, number>][]}
 */
function cellsOf(selection, lane, [from, to], resolution) {
  const { profile, metric } = selection;
  const { time, length, reach, node, values } = profile.rows;
  if (resolution === 0) {
    return lane.rows.map((row) => {
      const start = time[row] + lengthBefore(profile, row, from);
      const end = length[row] > 0 && time[row] + length[row] > to ? to : Math.min(to, Math.max(start + 1, time[row] + reach[row]));
      return [[start, end], new Map([[node[row], values[metric][row] * partWithin(profile, row, from, to)]])];
    });
  }
  /** @type {Map<number, Map<number, number>>} */
  const cells = new Map();
  for (const row of lane.rows) {
    spreadRow(selection, row, resolution, [from, to], (at, value) => {
      const cell = cells.get(at) ?? new Map();
      cells.set(at, cell.set(node[row], (cell.get(node[row]) ?? 0) + value));
    });
  }
  return [...cells].sort((a, b) => a[0] - b[0]).map(([at, cell]) => [[Math.max(from, at * resolution), Math.min(to, (at + 1) * resolution)], cell]);
}

/**
 * Joins the columns of neighbouring cells where they have the same calls.
 * @type {(columns: Span[][]) => Span[]}
 */
function joined(columns) {
  /** @type {Span[]} */
  const spans = [];
  /** @type {Span[]} */
  const open = [];
  for (const column of columns) {
    let depth = 0;
    for (; depth < Math.min(open.length, column.length); depth++) {
      const [span, next] = [open[depth], column[depth]];
      if (span.range[1] < next.range[0] || span.entry !== next.entry) break;
      span.range[1] = Math.max(span.range[1], next.range[1]);
      span.value += next.value;
    }
    for (open.length = depth; depth < column.length; depth++) spans.push((open[depth] = column[depth]));
  }
  return spans;
}

/** @type {(selection: Selection, range: Range, pixels: number, shape: Shape) => TimeOrder} */
export function timeOrder(selection, range, pixels, { openLanes, mostLanes, mostRows, cellPixels }) {
  const { profile, metric } = selection;
  const all = lanesIn(selection, range);
  const lanes = all.slice(0, mostLanes);
  const slice = profile.sliceLength || 1;
  const step = slice * roundStep((2.5 * cellPixels * (range[1] - range[0])) / pixels / slice);
  const isExact = !profile.sliceLength && lanes.slice(0, openLanes).every(({ rows }) => rows.length <= pixels / 2);
  const rowsOfLane = Math.floor(mostRows / Math.max(1, Math.min(openLanes, lanes.length)));
  const pathTo = pathFinder(selection, rowsOfLane);
  const leastToLabel = (labelPixels * (range[1] - range[0])) / pixels;
  let isCut = false;
  let highest = 0;
  lanes.forEach((lane, rank) => {
    lane.label = `${profile.threads[lane.thread].title}: ${formatAmount(lane.value, profile.metrics[metric])}`;
    const add = (/** @type {number} */ at, /** @type {number} */ value) => lane.activity.set(at, (lane.activity.get(at) ?? 0) + value);
    for (const row of lane.rows) spreadRow(selection, row, step, range, add);
    highest = Math.max(highest, ...lane.activity.values());
    if (rank >= openLanes) return;
    const cells = cellsOf(selection, lane, range, isExact ? 0 : step).map(([own, cell]) => ({ own, stacks: [...cell].map(([node, value]) => ({ path: pathTo(node), value })) }));
    const spansIn = (/** @type {number} */ rows) => joined(cells.map(({ own, stacks }) => columnOf(stacks, own, rows)));
    // Rows in which no bar has room for a name would be mostly blank, so a grey bar stands for them until a zoom.
    const labelled = spansIn(rowsOfLane).reduce((rows, span) => (span.range[1] - span.range[0] >= leastToLabel ? Math.max(rows, span.depth + 1) : rows), 0);
    lane.spans = spansIn(Math.min(rowsOfLane, labelled + 3));
    isCut ||= labelled === rowsOfLane;
  });
  for (const { activity } of lanes) activity.forEach((value, at) => activity.set(at, value / highest));
  return { lanes, threads: all.length, isCut, step, isExact };
}

/**
 * Round times for an axis, about 100 to 250 pixels apart.
 * @type {(range: Range, pixels: number) => {step: number, times: number[]}}
 */
export function ticksIn([from, to], pixels) {
  const step = roundStep(((to - from) * 250) / pixels);
  const first = Math.ceil(from / step);
  return { step, times: Array.from({ length: Math.ceil(to / step) - first }, (_, at) => (first + at) * step) };
}
