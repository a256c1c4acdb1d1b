// Handles the pointer and the keyboard on the graph's canvas.

import { BoxTree, zoomPathOf } from "./boxes.js";
import { byId } from "./dom.js";
import { formatAmount, formatChange, formatDuration, formatMoment, formatShare } from "./format.js";
import { isWithinNoise } from "./noise.js";
import { nameOf, paint, rowHeight } from "./painting.js";
import { titleOf } from "./profile.js";
import { mergedScene, timeScene } from "./scene.js";
import { snapRange } from "./view.js";

/** @import { Placed } from "./boxes.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Matches } from "./search.js" */
/** @import { Selection } from "./selection.js" */
/** @import { ChangeView, View } from "./view.js" */

/**
 * Returns the box that an arrow key moves to: the next in the row, or the widest adjacent box above or below.
 * @type {(scene: Scene, from: Placed, key: string) => Placed | undefined}
 */
function neighbour(scene, from, key) {
  const row = from.row + (key === "ArrowUp" ? -1 : key === "ArrowDown" ? 1 : 0);
  const inRow = scene.placed.filter((other) => other.row === row).sort((a, b) => a.x - b.x);
  if (row === from.row) return inRow[inRow.indexOf(from) + (key === "ArrowLeft" ? -1 : 1)];
  const touching = inRow.filter(({ x, width }) => x < from.x + from.width - 1e-6 && x + width > from.x + 1e-6);
  return touching.sort((a, b) => b.width - a.width)[0] ?? inRow.find(({ kind }) => kind === "title");
}

export class Graph {
  /**
   * @param {Profile} profile
   * @param {ChangeView} change
   */
  constructor(profile, change) {
    this.profile = profile;
    this.change = change;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
    this.isExpanded = false;
    /** @type {Scene} */
    this.scene = { placed: [], rows: 0, hasMore: false, caption: "" };
    /** The settings that the cached scene was built for. */
    this.sceneKey = "";
    /** @type {Selection | undefined} */
    this.selection = undefined;
    /** @type {BoxTree | undefined} */
    this.tree = undefined;
    /** @type {Placed | undefined} */
    this.current = undefined;

    const under = (/** @type {MouseEvent} */ { offsetX, offsetY }) =>
      this.scene.placed.find(({ x, width, row }) => row === Math.floor(offsetY / rowHeight) && offsetX >= x && offsetX < x + width);
    this.canvas.onmousemove = (event) => this.point(under(event));
    this.canvas.onmouseleave = () => this.point(undefined);
    this.canvas.onclick = (event) => this.enter(under(event));
    this.canvas.onkeydown = (event) => this.press(event);
    byId("expand").onclick = () => {
      this.isExpanded = !this.isExpanded;
      change({}, "replace");
    };
  }

  /** @type {(view: View, selection: Selection, matches: Matches | null) => void} */
  show(view, selection, matches) {
    const pixels = this.canvas.clientWidth;
    const key = JSON.stringify([view.graph, view.zoom, pixels, this.isExpanded]);
    if (key !== this.sceneKey || selection !== this.selection) {
      const isInverted = view.graph === "inverted";
      if (this.tree?.selection !== selection || this.tree.isInverted !== isInverted) this.tree = new BoxTree(selection, isInverted);
      this.scene =
        view.graph === "time"
          ? timeScene(selection, view.range ?? [0, this.profile.duration], pixels, this.isExpanded)
          : mergedScene(this.tree, view.zoom, pixels, this.isExpanded);
      [this.sceneKey, this.selection] = [key, selection];
    }
    paint(this.canvas, this.scene, selection, matches, view.chosen);
    byId("caption").textContent = this.scene.placed.length > 0 ? this.scene.caption : "The selection has no samples.";
    byId("expand").hidden = !this.scene.hasMore && !this.isExpanded;
    byId("expand").textContent = this.isExpanded ? "Show fewer rows" : "Show more rows";
    this.point(view.graph !== "time" && view.zoom.length > 0 ? this.firstFrame() : undefined);
  }

  firstFrame() {
    return this.scene.placed.find(({ kind }) => kind !== "caller");
  }

  /** @type {(placed: Placed) => string} */
  figuresOf({ box, range, duration }) {
    if (range) return `${formatDuration(duration ?? 0)}, from ${formatMoment(range[0], Math.max(1, range[1] - range[0]) / 10)}`;
    if (!box || !this.selection) return "";
    const metric = this.profile.metrics[this.selection.metric];
    if (!this.selection.before) return `${formatAmount(box.now, metric)}, ${formatShare(box.now, this.selection.now.total[0])}`;
    const isNoise = box.entry >= 0 && !this.profile.entries[box.entry].isThread && isWithinNoise(box, this.selection);
    return `from ${formatAmount(box.before, metric)} to ${formatAmount(box.now, metric)}, ${formatChange(box.before, box.now, true)}${isNoise ? ", within noise" : ""}`;
  }

  /** @type {(placed: Placed | undefined) => void} */
  point(placed) {
    this.current = placed;
    byId("pointed-name").textContent = !placed ? "" : placed.entry >= 0 ? titleOf(this.profile.entries[placed.entry]) : nameOf(placed, this.profile);
    byId("pointed-figures").textContent = placed ? this.figuresOf(placed) : "";
    const { style } = byId("cursor");
    style.display = placed ? "block" : "none";
    if (placed) Object.assign(style, { left: `${placed.x}px`, top: `${placed.row * rowHeight}px`, width: `${placed.width}px`, height: `${rowHeight - 1}px` });
  }

  /** @type {(placed: Placed | undefined) => void} */
  enter(placed) {
    if (!placed) return;
    const { entry, box, range, thread } = placed;
    const chosen = entry >= 0 && !this.profile.entries[entry].isThread ? { chosen: entry } : {};
    if (box) this.change({ ...chosen, zoom: zoomPathOf(box) });
    if (range) this.change({ ...chosen, range: snapRange(this.profile, range[0], range[1]) });
    if (thread) this.change(thread.tid === null ? { threads: [thread.thread] } : { tid: thread.tid });
  }

  /** @type {(event: KeyboardEvent) => void} */
  press(event) {
    if (event.altKey || (event.key !== "Enter" && !event.key.startsWith("Arrow"))) return;
    event.preventDefault();
    if (event.key === "Enter") return this.enter(this.current);
    this.point(this.current ? (neighbour(this.scene, this.current, event.key) ?? this.current) : this.firstFrame());
    byId("cursor").scrollIntoView({ block: "nearest" });
  }
}
