// Handles the pointer and the keyboard on the graph's canvas.

import { formatAmount, formatChange, formatRange, formatShare } from "../../viewer/script/format.js";
import { neighbour } from "../../viewer/script/navigation.js";
import { titleOf } from "../../viewer/script/profile.js";
import { snapRange } from "../../viewer/script/selection.js";
import { BoxTree, zoomPathOf } from "./boxes.js";
import { byId } from "./dom.js";
import { isWithinNoise } from "./noise.js";
import { nameOf, paint, rowHeight } from "./painting.js";
import { mergedScene, timeScene } from "./scene.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { Matches } from "../../viewer/script/search.js" */
/** @import { Selection } from "../../viewer/script/selection.js" */
/** @import { Placed } from "./boxes.js" */
/** @import { Scene } from "./scene.js" */
/** @import { ChangeView, View } from "./view.js" */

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
    /** @type {Placed | undefined} The frame that was zoomed into. It is marked while the mouse is on no other. */
    this.zoomed = undefined;

    const under = (/** @type {MouseEvent} */ { offsetX, offsetY }) =>
      this.scene.placed.find(({ x, width, row }) => row === Math.floor(offsetY / rowHeight) && offsetX >= x && offsetX < x + width);
    this.canvas.onmousemove = (event) => this.point(under(event) ?? this.zoomed);
    this.canvas.onmouseleave = () => this.point(this.zoomed);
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
    this.zoomed = view.graph !== "time" && view.zoom.length > 0 ? this.firstFrame() : undefined;
    this.point(this.zoomed);
  }

  firstFrame() {
    return this.scene.placed.find(({ kind }) => kind !== "caller");
  }

  /** @type {(placed: Placed) => string} */
  figuresOf({ box, span }) {
    if (!this.selection) return "";
    const metric = this.profile.metrics[this.selection.metric];
    if (!box) return span ? `${formatAmount(span.value, metric)}, ${formatRange(span.range)}` : "";
    if (!this.selection.before) return `${formatAmount(box.now, metric)}, ${formatShare(box.now, this.selection.now.total[0])}`;
    const isNoise = box.entry >= 0 && !this.profile.entries[box.entry].isThread && isWithinNoise(box, this.selection);
    return `from ${formatAmount(box.before, metric)} to ${formatAmount(box.now, metric)}, ${formatChange(box.before, box.now, true)}${isNoise ? ", within noise" : ""}`;
  }

  /** @type {(placed: Placed | undefined) => void} */
  point(placed) {
    this.current = placed;
    const entry = this.profile.entries[placed?.entry ?? -1];
    byId("pointed-name").textContent = entry ? titleOf(entry, entry.label) : placed ? nameOf(placed, this.profile) : "";
    byId("pointed-figures").textContent = placed ? this.figuresOf(placed) : "";
    const { style } = byId("cursor");
    style.display = placed ? "block" : "none";
    if (placed) Object.assign(style, { left: `${placed.x}px`, top: `${placed.row * rowHeight}px`, width: `${placed.width}px`, height: `${rowHeight - 1}px` });
  }

  /** @type {(placed: Placed | undefined) => void} */
  enter(placed) {
    if (!placed) return;
    const { entry, box, span, thread = -1 } = placed;
    const chosen = entry >= 0 && !this.profile.entries[entry].isThread ? { chosen: entry } : {};
    if (box) return this.change({ ...chosen, zoom: zoomPathOf(box) });
    // Ids differ from one recording to the next, so a comparison goes by name.
    if (!span) this.change(this.profile.compares ? { threads: this.profile.threads[thread].names } : { threads: [], thread });
    else this.change({ ...chosen, range: snapRange(this.profile, span.range[0], span.range[1]) });
    const own = this.scene.placed.filter((other) => other.thread === thread);
    this.zoomed = own.find((other) => other.entry === entry && other.span?.depth === span?.depth) ?? own[0];
    this.point(this.zoomed);
    this.reveal();
  }

  /** Scrolls the frame that is pointed at into view. */
  reveal() {
    byId("cursor").scrollIntoView({ block: "nearest" });
  }

  /** @type {(event: KeyboardEvent) => void} */
  press(event) {
    if (event.altKey || (event.key !== "Enter" && !event.key.startsWith("Arrow"))) return;
    event.preventDefault();
    if (event.key === "Enter") return this.enter(this.current);
    const from = this.current;
    const next = from && neighbour(this.scene.placed, from, event.key);
    // Below a short stack, the next thread's heading does not touch it.
    const heading = from && event.key === "ArrowDown" ? this.scene.placed.find(({ kind, row }) => kind === "title" && row > from.row) : undefined;
    this.point(next ?? heading ?? from ?? this.firstFrame());
    this.reveal();
  }
}
