// Decides which rectangles a view has, and how many rows of them are worth showing.

import { countOf, formatDuration } from "../../viewer/script/format.js";
import { timeOrder } from "../../viewer/script/time_order.js";

/** @import { Selection } from "../../viewer/script/selection.js" */
/** @import { BoxTree, Placed } from "./boxes.js" */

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
  const colours = tree.selection.before ? " Red grew, blue shrank and grey is unchanged or within noise; each stack is as wide as the larger of its two values." : " Width is cost.";
  return { placed: all.filter(({ row }) => row < rows), rows, hasMore: deepest >= rows, caption: direction + colours };
}

/** @type {(selection: Selection, range: [number, number], pixels: number, isExpanded: boolean) => Scene} */
export function timeScene(selection, range, pixels, isExpanded) {
  const shape = isExpanded ? { openLanes: 12, mostLanes: 200, mostRows: rowsWhenExpanded - 200 } : { openLanes: 4, mostLanes: 12, mostRows: 100 };
  const { lanes, threads, isCut, step, isExact } = timeOrder(selection, range, pixels, { ...shape, cellPixels: Math.max(8, selection.profile.minWidth) });
  const xOf = (/** @type {number} */ time) => Math.min(1, Math.max(0, (time - range[0]) / (range[1] - range[0]))) * pixels;
  /** @type {Scene} */
  const scene = { placed: [], rows: 1, hasMore: threads > shape.openLanes || isCut, caption: "", range };
  for (const { thread, label, activity, spans, rows } of lanes) {
    /** @type {[number, number, number][]} */
    const bars = [...activity].map(([at, share]) => [xOf(at * step), xOf((at + 1) * step) - xOf(at * step), share]);
    scene.placed.push({ entry: -1, x: 0, width: pixels, row: scene.rows++, kind: "title", label, thread, activity: bars, rows });
    const top = scene.rows;
    for (const span of spans) {
      const [x, end] = span.range.map(xOf);
      scene.placed.push({ entry: span.entry, x, width: Math.max(1, end - x), row: top + span.depth, kind: span.entry < 0 ? "grey" : "frame", span, thread });
      scene.rows = Math.max(scene.rows, top + span.depth + 1);
    }
  }
  scene.caption = [
    threads > shape.openLanes ? `The ${lanes.length < threads ? `${lanes.length} busiest of ` : ""}${countOf(threads, "thread")}; click a heading for one alone.` : "",
    isExact ? "Each sample is at its time." : `The resolution is ${formatDuration(step)}: each such interval shows the calls that have most of its samples.`,
    "Grey stands for calls that a zoom shows.",
    selection.before ? "What it is compared with is not drawn." : "",
  ].join(" ");
  return scene;
}
