// The part of the page in which time ranges are chosen: by dragging on a picture of the recording, or by typing.

import { formatAmount, formatRange } from "../../viewer/script/format.js";
import { snapRange, valuesOverTime } from "../../viewer/script/selection.js";
import { byId, inputById, startDrawing, themeColour } from "./dom.js";
import { RangeFields } from "./range_fields.js";
import { heatMap, strip } from "./time_pictures.js";
import { readView, selectionKey } from "./view.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { Range, Selection } from "../../viewer/script/selection.js" */
/** @import { ChangeView, View } from "./view.js" */

/** A pointer that moves less than this has clicked, which selects nothing. */
const leastDragPixels = 4;

/**
 * A range of the same length just before, or else all that follows, as a first guess at what to compare with.
 * @type {(range: Range, profile: Profile) => Range}
 */
const neighbourOf = ([from, to], profile) => (from > 0 ? snapRange(profile, 2 * from - to, from) : snapRange(profile, to, Math.min(2 * to, profile.duration)));

export class Overview {
  /**
   * @param {Profile} profile
   * @param {ChangeView} change
   */
  constructor(profile, change) {
    this.profile = profile;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("overview"));
    this.view = readView("", profile);
    this.picture = strip(profile, 1);
    /** @type {Float64Array} */
    this.values = new Float64Array(0);
    /** The step and selection that the cached values were computed for. */
    this.valuesKey = "";
    this.fields = new RangeFields(profile, ["from", "to"], (range) => change({ range }));
    this.secondFields = new RangeFields(profile, ["second-from", "second-to"], (against) => change({ against }));
    byId("time-strip").onclick = () => change({ showsHeat: false });
    byId("time-heat").onclick = () => change({ showsHeat: true });
    byId("against").onchange = () => {
      const { value } = inputById("against");
      inputById("drags-second").checked = true;
      change({ against: value === "rest" ? value : value === "range" && this.view.range ? neighbourOf(this.view.range, profile) : null });
    };
    this.listenForDrags(change);
  }

  /** @type {(change: ChangeView) => void} */
  listenForDrags(change) {
    const { canvas } = this;
    /** @type {{x: number, y: number} | null} */
    let start = null;
    /** @type {(first: number, last: number) => Range} */
    const rangeOf = (first, last) => [first * this.picture.step, Math.min((last + 1) * this.picture.step, this.profile.duration)];
    /** @type {(event: PointerEvent) => Partial<View> | null} */
    const dragged = ({ offsetX, offsetY }) => {
      if (!start || Math.hypot(offsetX - start.x, this.view.showsHeat ? offsetY - start.y : 0) < leastDragPixels) return null;
      const [first, last] = [this.picture.indexAt(start.x, start.y), this.picture.indexAt(offsetX, offsetY)].sort((a, b) => a - b);
      return { [Array.isArray(this.view.against) && inputById("drags-second").checked ? "against" : "range"]: rangeOf(first, last) };
    };
    canvas.onpointerdown = (event) => {
      start = { x: event.offsetX, y: event.offsetY };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const at = this.picture.indexAt(event.offsetX, event.offsetY);
      byId("time-hint").textContent = `${formatAmount(this.values[at], this.profile.metrics[this.view.metric])} ${formatRange(rangeOf(at, at))}`;
      if (start) this.draw({ ...this.view, ...dragged(event) });
    };
    canvas.onpointerup = (event) => {
      const changes = dragged(event);
      start = null;
      if (changes) change(changes);
    };
    canvas.onpointercancel = canvas.onpointerleave = () => {
      start = null;
      this.draw(this.view);
      byId("time-hint").textContent = this.hint();
    };
  }

  hint() {
    return `${this.picture.hint}${this.profile.entries.some(({ name }) => name === "(idle)") ? " Idle time is left out." : ""} Drag to select.`;
  }

  /** @type {(view: View, selection: Selection) => void} */
  show(view, selection) {
    this.view = view;
    byId("time").hidden = !this.profile.metrics[view.metric].hasTime;
    if (byId("time").hidden) return;
    this.picture = (view.showsHeat ? heatMap : strip)(this.profile, this.canvas.clientWidth);
    const key = this.picture.step + selectionKey({ ...view, range: null, against: null });
    if (key !== this.valuesKey) [this.values, this.valuesKey] = [valuesOverTime(selection, this.picture.step), key];
    this.draw(view);
    this.canvas.classList.toggle("heat", view.showsHeat);
    byId("time-strip").ariaPressed = String(!view.showsHeat);
    byId("time-heat").ariaPressed = String(view.showsHeat);
    byId("time-hint").textContent = this.hint();
    const second = Array.isArray(view.against) ? view.against : null;
    this.fields.show(view.range);
    this.secondFields.show(second);
    byId("against-choice").hidden = !view.range || this.profile.compares || view.versus !== null;
    inputById("against").value = second ? "range" : String(view.against ?? "");
    byId("second-range").hidden = byId("drags-first").hidden = !second;
  }

  /** @type {(view: View) => void} */
  draw({ range, against }) {
    const { step, height, draw } = this.picture;
    const [inside, compared, outside] = ["bar", "compared", "unselected"].map(themeColour);
    /** @type {(range: Range, at: number) => boolean} */
    const has = ([from, to], at) => (at + 1) * step > from && at * step < to;
    draw(startDrawing(this.canvas, height), this.values, (at) => (!range || has(range, at) ? inside : against === "rest" || (against && has(against, at)) ? compared : outside));
  }
}
