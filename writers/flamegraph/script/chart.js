// Makes a flame chart interactive: it is drawn again from its samples for each stretch of time.

import { countOf, formatAmount, formatBare, formatDuration, formatMoment, formatRange, formatShare } from "../../viewer/script/format.js";
import { titleOf, unpackProfile } from "../../viewer/script/profile.js";
import { findMatches, matchedPixels } from "../../viewer/script/search.js";
import { noSelection, select, snapRange } from "../../viewer/script/selection.js";
import { ticksIn, timeOrder } from "../../viewer/script/time_order.js";
import { add, byId, Frame } from "./frame.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { Choice, Range } from "../../viewer/script/selection.js" */
/** @import { Lane, Shape, TimeOrder } from "../../viewer/script/time_order.js" */

/**
 * @typedef {Profile & {shape: Shape, legend: string, hasEstimatedStacks: boolean}} ChartProfile
 * @typedef {import("./frame.js").Box & {thread: number, entry: number, depth: number, range?: Range}} Box
 */

class Chart {
  /** @param {ChartProfile} profile */
  constructor(profile) {
    this.profile = profile;
    this.metric = profile.metrics[profile.metric];
    this.frame = new Frame();
    /** @type {Choice} */
    this.choice = { ...noSelection, metric: profile.metric };
    this.selection = select(profile, this.choice);
    /** @type {Box[]} */
    this.boxes = [];
    /** @type {Lane[]} */
    this.lanes = [];
    this.rows = 0;
    this.frame.start(this);
    this.listenForDrags();
  }

  /** @returns {Range} */
  get range() {
    return this.choice.range ?? [0, this.profile.duration];
  }

  /** @type {(time: number) => number} */
  xOf(time) {
    return ((time - this.range[0]) / (this.range[1] - this.range[0])) * this.frame.span;
  }

  /**
   * Samples that have only an order are placed by their values.
   * @type {(position: number) => string}
   */
  amountAt(position) {
    return formatBare(position / this.profile.lengthOfOne, this.metric);
  }

  visible() {
    return this.boxes;
  }

  /** @type {(changes: Partial<Choice>) => void} */
  change(changes) {
    this.choice = { ...this.choice, ...changes };
    this.selection = select(this.profile, this.choice);
    this.draw();
  }

  reset() {
    this.change(noSelection);
  }

  /**
   * A bar zooms to its time. A heading shows its thread alone, or all threads again.
   * @type {(box: import("./frame.js").Box) => void}
   */
  enter(box) {
    const { thread, entry, depth, range } = /** @type {Box} */ (box);
    this.change(range ? { range: snapRange(this.profile, range[0], range[1]) } : { thread: this.choice.thread === thread ? -1 : thread });
    const own = this.boxes.filter((other) => other.thread === thread);
    const same = own.find((other) => other.entry === entry && other.depth === depth) ?? own[0];
    if (same) this.frame.choose(same);
  }

  draw() {
    const { frame, profile } = this;
    const order = timeOrder(this.selection, this.range, frame.span, profile.shape);
    frame.area.replaceChildren();
    this.boxes = [];
    this.drawAxis();
    this.lanes = order.lanes;
    this.rows = order.lanes.reduce((row, lane) => this.drawLane(lane, row, order.step), 1);
    frame.caption = this.captionFor(order);
    frame.reset.disabled = !this.choice.range && this.choice.thread < 0;
    this.search(frame.search.value);
  }

  /** @type {(order: TimeOrder) => string} */
  captionFor({ lanes, threads, step, isExact }) {
    const { profile, metric } = this;
    const name = profile.metric > 0 && metric.name !== metric.unit ? ` of ${metric.name}` : "";
    return [
      profile.hasEstimatedStacks && "Stacks are estimates",
      `${formatAmount(this.selection.now.total[0], metric)}${name} in ${countOf(threads, "thread")}${threads > lanes.length ? `, of which the busiest ${lanes.length} are listed` : ""}`,
      profile.lengthOfOne && "in order, without times",
      !isExact && `each ${profile.lengthOfOne ? formatAmount(step / profile.lengthOfOne, metric) : formatDuration(step)} shows the calls that have most of it`,
      profile.legend,
      `click or drag to zoom${threads > 1 ? ", or click a heading for one thread" : ""}`,
    ].filter(Boolean).join(" · ");
  }

  drawAxis() {
    const { margin, top, area, span } = this.frame;
    const axis = add(area, "g", { class: "axis" });
    const { step, times } = ticksIn(this.range, span);
    for (const time of times) {
      add(axis, "path", { d: `M${margin + this.xOf(time)} ${top}v14` });
      const label = time === 0 ? "0" : this.profile.lengthOfOne ? this.amountAt(time) : formatMoment(time, step);
      if (this.xOf(time) + label.length * this.frame.characterWidth < span) add(axis, "text", { x: margin + this.xOf(time) + 4, y: top + 11 }).textContent = label;
    }
  }

  /**
   * Returns the row below the lane.
   * @type {(lane: Lane, top: number, step: number) => number}
   */
  drawLane({ thread, label, activity, spans }, top, step) {
    const { frame, profile } = this;
    const heading = this.addBox({ name: label, shortName: label, figures: "", x: 0, width: frame.span, row: top, thread, entry: -1, depth: -1 }, { class: "lane" });
    const bottom = frame.top + (top + 1) * frame.rowHeight - 1;
    const edge = (/** @type {number} */ at) => (frame.margin + Math.min(frame.span, Math.max(0, this.xOf(at * step)))).toFixed(1);
    const bars = [...activity].map(([at, share]) => `M${edge(at)} ${bottom}v-${Math.max(1, share * (frame.rowHeight - 1)).toFixed(1)}H${edge(at + 1)}V${bottom}z`);
    heading.children[1].after(add(heading, "path", { d: bars.join("") }));
    for (const { entry, depth, range, value } of spans) {
      const own = profile.entries[entry];
      const where = profile.lengthOfOne ? `from ${this.amountAt(range[0])} to ${this.amountAt(range[1])}` : formatRange(range);
      const name = own ? titleOf(own) : "(more calls)";
      const x = this.xOf(range[0]);
      const box = { name, shortName: own?.shortName ?? name, figures: `${formatAmount(value, this.metric)}, ${where}`, x, width: Math.max(0.5, this.xOf(range[1]) - x), row: top + 1 + depth };
      this.addBox({ ...box, thread, entry, depth, range }, own ? { fill: own.colour } : { class: "narrow" });
    }
    return spans.reduce((row, { depth }) => Math.max(row, top + 2 + depth), top + 1);
  }

  /** @type {(box: Omit<Box, "group">, attributes: Record<string, string>) => Element} */
  addBox(box, attributes) {
    const { frame } = this;
    const group = add(frame.area, "g", attributes);
    add(group, "title").textContent = `${box.name}\n${box.figures}`;
    add(group, "rect", { y: frame.top + box.row * frame.rowHeight, height: frame.rowHeight - 1 });
    frame.place(this.boxes[this.boxes.push({ ...box, group }) - 1]);
    return group;
  }

  /** @type {(query: string) => void} */
  search(query) {
    const matches = query.trim() === "" ? null : findMatches(this.selection, query);
    for (const { group, entry } of this.boxes) group.classList.toggle("match", matches?.isMatch[entry] === 1);
    const { area, margin, top, rowHeight, span } = this.frame;
    area.querySelector("#marks")?.remove();
    const marks = this.boxes.filter(({ depth }) => depth < 0).flatMap(({ row }, lane) =>
      (matches ? matchedPixels(matches, this.profile, this.lanes[lane].rows, this.range, span) : []).map(([left, width]) => `M${margin + left} ${top + (row + 1) * rowHeight - 5}h${width}v4h${-width}z`));
    if (marks.length > 0) add(area, "path", { id: "marks", d: marks.join("") });
    const found = matches?.nodes.length ? `Matched ${formatShare(matches.now, this.selection.now.total[0])}, ${formatAmount(matches.now, this.metric)}` : "No match";
    this.frame.matched.textContent = matches ? found : "";
    this.frame.fit(this.rows);
  }

  listenForDrags() {
    const { area, svg, margin } = this.frame;
    const leastPixels = 5;
    const band = add(svg, "rect", { id: "band", height: "100%", width: 0 });
    const xIn = (/** @type {Event} */ event) => Math.min(this.frame.span, Math.max(0, /** @type {MouseEvent} */ (event).clientX - svg.getBoundingClientRect().left - margin));
    let start = NaN;
    area.addEventListener("pointerdown", (event) => (start = xIn(event)));
    addEventListener("pointermove", (event) => {
      if (!(Math.abs(xIn(event) - start) >= leastPixels)) return;
      band.setAttribute("x", String(margin + Math.min(start, xIn(event))));
      band.setAttribute("width", String(Math.abs(xIn(event) - start)));
    });
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, (event) => {
        const [from, to] = [start, xIn(event)].sort((a, b) => a - b).map((x) => this.range[0] + (x / this.frame.span) * (this.range[1] - this.range[0]));
        const isDrag = type === "pointerup" && Math.abs(xIn(event) - start) >= leastPixels;
        band.setAttribute("width", "0");
        start = NaN;
        // The box under the pointer is replaced, so the click that ends the drag finds none.
        if (isDrag) this.change({ range: snapRange(this.profile, from, to) });
      });
    }
  }
}

unpackProfile(byId("data").textContent ?? "").then((profile) => new Chart(/** @type {ChartProfile} */ (profile)));
