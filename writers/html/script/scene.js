// Decides which rectangles a view has, and how many rows of them are worth showing.

import { countOf, formatAmount, formatDuration } from "./format.js";
import { lanesIn, layOutLane, mergedLength } from "./time_order.js";

/** @import { BoxTree, Placed } from "./boxes.js" */
/** @import { Selection } from "./selection.js" */

/**
 * @typedef {object} Scene
 * @property {Placed[]} placed
 * @property {number} rows
 * @property {boolean} hasMore Whether deeper rows or more threads are left out.
 * @property {string} caption
 * @property {[number, number]} [range] In the time-order graph, the range that the width stands for.
 */

const rowsWhenExpanded = 800;

/**
 * Leaves out deep rows that only a few narrow stacks reach, as they would be mostly blank.
 * @type {(placed: Placed[], pixels: number, most: number) => number}
 */
function rowsWorthShowing(placed, pixels, most) {
  const covered = new Float64Array(most);
  for (const { row, width } of placed) covered[row] += width;
  const deepest = covered.findLastIndex((width) => width > 0);
  const lastFull = covered.findLastIndex((width) => width >= pixels * 0.04);
  return (deepest - lastFull <= 4 ? deepest : lastFull + 2) + 1;
}

/** @type {(tree: BoxTree, zoom: number[], pixels: number, isExpanded: boolean) => Scene} */
export function mergedScene(tree, zoom, pixels, isExpanded) {
  const most = isExpanded ? rowsWhenExpanded : 40;
  const all = tree.root.width > 0 ? tree.layOut(tree.find(zoom), pixels, tree.selection.profile.minWidth, most + 1) : [];
  const deepest = all.length > 0 ? all[all.length - 1].row : 0;
  const rows = Math.min(most, isExpanded ? deepest + 1 : rowsWorthShowing(all, pixels, most));
  const direction = tree.isInverted ? "Each function is above its callers." : "Callers are above what they call.";
  const colours = tree.selection.before ? " Red grew, blue shrank and grey is within noise; each stack is as wide as it was at its widest." : " Width is cost.";
  return { placed: all.filter(({ row }) => row < rows), rows, hasMore: deepest >= rows, caption: direction + colours };
}

/** @type {(selection: Selection, range: [number, number], pixels: number, isExpanded: boolean) => Scene} */
export function timeScene(selection, range, pixels, isExpanded) {
  const all = lanesIn(selection, range[0], range[1]);
  const lanes = all.slice(0, isExpanded ? 24 : 4);
  const merged = mergedLength(selection, lanes, range[1] - range[0], pixels);
  const most = Math.floor((isExpanded ? rowsWhenExpanded : 56) / Math.max(1.5, lanes.length)) - 1;
  /** @type {Scene} */
  const scene = { placed: [], rows: 1, hasMore: lanes.length < all.length, caption: "", range };
  for (const lane of lanes) {
    const { thread, tid } = lane.thread;
    const label = `${thread || "thread"}${tid === null ? "" : ` (${tid})`}: ${formatAmount(lane.value, selection.profile.metrics[selection.metric])}`;
    scene.placed.push({ entry: -1, x: 0, width: pixels, row: scene.rows++, kind: "title", label, thread: lane.thread });
    const spans = layOutLane(selection, lane, range, merged, pixels, most + 1);
    const deepest = spans.reduce((row, span) => Math.max(row, span.row), -1);
    const rows = Math.min(most, isExpanded ? deepest + 1 : rowsWorthShowing(spans, pixels / 4, most));
    for (const span of spans) if (span.row < rows) scene.placed.push({ ...span, row: span.row + scene.rows });
    scene.rows += rows;
    scene.hasMore ||= deepest >= rows;
  }
  scene.caption = [
    lanes.length < all.length ? `The ${lanes.length} busiest of ${countOf(all.length, "thread")}.` : "",
    merged > 0 ? `Equal stacks within each ${formatDuration(merged)} are drawn together; a shorter range shows more of their order.` : "Each sample is at its time.",
    selection.before ? "The baseline is not drawn." : "",
  ].join(" ");
  return scene;
}
