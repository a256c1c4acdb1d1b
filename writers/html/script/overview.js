// The strip above the graph: the selection's value along the whole recording, on which a range is dragged.

import { byId, inputById, startDrawing, themeColour } from "./dom.js";
import { formatMoment, roundStep } from "./format.js";
import { valuesOverTime } from "./selection.js";
import { selectionKey, snapRange } from "./view.js";

/** @import { Profile } from "./profile.js" */
/** @import { Selection } from "./selection.js" */
/** @import { ChangeView, View } from "./view.js" */

/**
 * Draws a time axis with round labels along the top of a canvas.
 * @type {(pen: CanvasRenderingContext2D, range: [number, number], pixels: number) => void}
 */
export function drawAxis(pen, [from, to], pixels) {
  const step = roundStep(((to - from) * 200) / pixels);
  pen.fillStyle = themeColour("faint");
  for (let time = Math.ceil(from / step) * step; time < to; time += step) {
    const x = ((time - from) / (to - from)) * pixels;
    const label = time === 0 ? "0" : formatMoment(time, step);
    pen.fillRect(x, 2, 1, 13);
    if (x + 4 + pen.measureText(label).width < pixels) pen.fillText(label, x + 4, 12);
  }
}

export class Overview {
  /**
   * @param {Profile} profile
   * @param {ChangeView} change
   */
  constructor(profile, change) {
    this.profile = profile;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("overview"));
    /** @type {Float64Array} */
    this.values = new Float64Array(0);
    /** The width and selection that the cached values were computed for. */
    this.valuesKey = "";
    /** @type {[number, number] | null} */
    this.range = null;
    let start = NaN;
    const timeAt = (/** @type {PointerEvent} */ { offsetX }) => {
      const step = roundStep(profile.duration / this.canvas.clientWidth);
      return Math.round((Math.min(1, Math.max(0, offsetX / this.canvas.clientWidth)) * profile.duration) / step) * step;
    };
    const dragged = (/** @type {number} */ time) => (time === start ? null : snapRange(profile, Math.min(start, time), Math.max(start, time)));
    this.canvas.onpointerdown = (event) => {
      start = timeAt(event);
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = (event) => Number.isNaN(start) || this.draw(dragged(timeAt(event)));
    this.canvas.onpointerup = (event) => {
      if (!Number.isNaN(start)) change({ range: dragged(timeAt(event)) });
      start = NaN;
    };
    this.canvas.onpointercancel = () => {
      start = NaN;
      this.draw(this.range);
    };
    inputById("from").onchange = inputById("to").onchange = () => {
      const [from, to] = ["from", "to"].map((id) => Math.round(inputById(id).valueAsNumber * 1e9));
      change({ range: Number.isNaN(from) && Number.isNaN(to) ? null : snapRange(profile, from || 0, to || profile.duration) });
    };
  }

  /** @type {(view: View, selection: Selection) => void} */
  show(view, selection) {
    byId("time").hidden = !this.profile.metrics[view.metric].hasTime;
    if (byId("time").hidden) return;
    const count = Math.ceil(this.canvas.clientWidth / 3);
    const key = count + selectionKey({ ...view, range: null });
    if (key !== this.valuesKey) [this.values, this.valuesKey] = [valuesOverTime(selection, count), key];
    this.draw((this.range = view.range));
    // The field of an open end stays empty, so that what the user types is not mixed with filled-in digits.
    const [from, to] = view.range ?? [0, Infinity];
    inputById("from").value = from > 0 ? String(from / 1e9) : "";
    inputById("to").value = to < this.profile.duration ? String(to / 1e9) : "";
    inputById("to").placeholder = String(Number((this.profile.duration / 1e9).toPrecision(4)));
  }

  /** @type {(range: [number, number] | null) => void} */
  draw(range) {
    const [height, pixels] = [58, this.canvas.clientWidth];
    const pen = startDrawing(this.canvas, height);
    const [left, right] = (range ?? [0, this.profile.duration]).map((time) => (time / this.profile.duration) * pixels);
    pen.fillStyle = themeColour("selected");
    if (range) pen.fillRect(left, 0, Math.max(2, right - left), height);
    const most = this.values.reduce((a, b) => Math.max(a, b), 0);
    const step = pixels / this.values.length;
    const [inside, outside] = [themeColour("bar"), themeColour("line")];
    this.values.forEach((value, at) => {
      const bar = value > 0 ? Math.max(1, ((height - 18) * value) / most) : 0;
      pen.fillStyle = (at + 1) * step > left && at * step < right ? inside : outside;
      pen.fillRect(Math.round(at * step), height - bar, Math.round((at + 1) * step) - Math.round(at * step), bar);
    });
    drawAxis(pen, [0, this.profile.duration], pixels);
  }
}
