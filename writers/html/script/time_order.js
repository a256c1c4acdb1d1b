// Lays each thread's samples out along time. Where they are too narrow to read, the equal stacks of a short stretch
// are drawn together.

import { roundStep } from "./format.js";
import { rowKinds } from "./profile.js";
import { partWithin } from "./selection.js";

/** @import { Placed } from "./boxes.js" */
/** @import { Context } from "./profile.js" */
/** @import { Selection } from "./selection.js" */

/**
 * @typedef {{node: number, from: number, to: number, duration: number}} Piece
 * @typedef {{thread: Context, rows: number[], busy: number, value: number}} Lane
 */

/**
 * The threads that have samples in the range, the busiest first.
 * @type {(selection: Selection, from: number, to: number) => Lane[]}
 */
export function lanesIn({ profile, metric, hasRow }, from, to) {
  const { rows, contexts, sliceLength } = profile;
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  const laneOf = contexts.map((thread) => {
    const key = JSON.stringify([thread.isBaseline, thread.input, thread.pid, thread.tid, thread.thread]);
    if (!lanes.has(key)) lanes.set(key, { thread, rows: [], busy: 0, value: 0 });
    return /** @type {Lane} */ (lanes.get(key));
  });
  for (let row = 0; row < rows.time.length && rows.time[row] < to; row++) {
    const isSlice = rows.kind[row] === rowKinds.slice;
    const end = rows.time[row] + (isSlice ? sliceLength : Math.max(1, rows.reach[row]));
    if (end <= from || !hasRow(row)) continue;
    const lane = laneOf[rows.context[row]];
    lane.rows.push(row);
    lane.value += rows.values[metric][row] * partWithin(profile, row, from, to);
    lane.busy += isSlice ? rows.reach[row] : Math.min(end, to) - Math.max(rows.time[row], from);
  }
  return [...lanes.values()].filter((lane) => lane.rows.length > 0 && !lane.thread.isBaseline).sort((a, b) => b.busy - a.busy);
}

/**
 * The length of the intervals in which equal stacks are merged, or 0 if each sample has room.
 * @type {(selection: Selection, lanes: Lane[], span: number, pixels: number) => number}
 */
export function mergedLength({ profile }, lanes, span, pixels) {
  const count = lanes.reduce((sum, lane) => sum + lane.rows.length, 0);
  const usualLength = lanes.reduce((sum, lane) => sum + lane.busy, 0) / count;
  if (!profile.sliceLength && (count < pixels / 6 || (usualLength / span) * pixels >= 6)) return 0;
  const slice = profile.sliceLength || 1;
  return slice * roundStep((span * Math.min(1, 260 / pixels)) / slice);
}

/** @type {(selection: Selection, lane: Lane, from: number, to: number, merged: number) => Piece[]} */
function piecesOf({ profile, shown }, lane, from, to, merged) {
  const { rows } = profile;
  /** @type {Piece[]} */
  const pieces = [];
    /** @type {Map<number, {first: number, durations: Map<number, number>}>} */
  const stretches = new Map();
  /** @type {(stretch: number, start: number, node: number, duration: number) => void} */
  const add = (stretch, start, node, duration) => {
    const own = stretches.get(stretch) ?? { first: Math.max(start, stretch * merged), durations: new Map() };
    own.durations.set(node, (own.durations.get(node) ?? 0) + duration);
    stretches.set(stretch, own);
  };
  for (const row of lane.rows) {
    const node = shown[rows.node[row]];
    const [start, end] = [Math.max(from, rows.time[row]), Math.min(to, rows.time[row] + rows.reach[row])];
    if (merged === 0) pieces.push({ node, from: start, to: end, duration: end - start });
    else if (rows.kind[row] === rowKinds.slice) add(Math.floor(start / merged), start, node, rows.reach[row]);
    else for (let at = Math.floor(start / merged); at * merged < end; at++) add(at, start, node, Math.min(end, (at + 1) * merged) - Math.max(start, at * merged));
  }
  for (const [stretch, { first, durations }] of [...stretches].sort((a, b) => a[0] - b[0])) {
    const [start, end] = [Math.max(from, stretch * merged), Math.min(to, (stretch + 1) * merged)];
    const busy = [...durations.values()].reduce((sum, duration) => sum + duration, 0);
    const scale = Math.min(1, (end - start) / busy);
    // A thread that starts late in a stretch must not seem to pause at its end.
    let time = Math.max(start, Math.min(first, end - busy));
    // In preorder, the stacks of one caller are neighbours.
    for (const node of Int32Array.from(durations.keys()).sort()) {
      const duration = durations.get(node) ?? 0;
      pieces.push({ node, from: time, to: (time += duration * scale), duration });
    }
  }
  return pieces;
}

/**
 * Lays out one lane's spans. Their rows start at 0.
 * @type {(selection: Selection, lane: Lane, range: [number, number], merged: number, pixels: number, mostRows: number) => Placed[]}
 */
export function layOutLane(selection, lane, [from, to], merged, pixels, mostRows) {
  const { profile, shown } = selection;
  const { entry, parent } = profile.tree;
  const scale = pixels / (to - from);
  /** @type {Placed[]} */
  const placed = [];
  /** @type {{entry: number, from: number, duration: number}[]} */
  const open = [];
  let time = from;
  let elapsed = 0;
  const closeTo = (/** @type {number} */ depth) => {
    for (; open.length > depth; open.pop()) {
      const span = open[open.length - 1];
      const width = (time - span.from) * scale;
      if (width < profile.minWidth) continue;
      placed.push({ entry: span.entry, x: (span.from - from) * scale, width, row: open.length - 1, kind: "frame", range: [span.from, time], duration: elapsed - span.duration });
    }
  };
  /** @type {number[]} */
  const path = [];
  for (const piece of piecesOf(selection, lane, from, to, merged)) {
    path.length = 0;
    for (let node = piece.node; node !== 0 && !profile.entries[entry[node]].isThread; node = shown[parent[node]]) path.push(entry[node]);
    const depth = Math.min(path.reverse().length, mostRows);
    let shared = 0;
    if (piece.from - time < 0.5) while (shared < Math.min(depth, open.length) && open[shared].entry === path[shared]) shared++;
    closeTo(shared);
    while (open.length < depth) open.push({ entry: path[open.length], from: piece.from, duration: elapsed });
    time = piece.to;
    elapsed += piece.duration;
  }
  closeTo(0);
  return placed;
}
