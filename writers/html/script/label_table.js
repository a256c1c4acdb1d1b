// The table of functions by the values of a label, and the choice of two values to compare.

import { countOf, formatBare, formatShare } from "../../viewer/script/format.js";
import { byId, element, inputById, refill } from "./dom.js";
import { breakdownOf, labelKeys } from "./label_figures.js";
import { selectionKey } from "./view.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { Matches } from "../../viewer/script/search.js" */
/** @import { Breakdown } from "./label_figures.js" */
/** @import { ChangeView, View } from "./view.js" */

const mostRows = 20;

/**
 * Bars from zero, one for each value.
 * @type {(figures: number[], titles: string[]) => HTMLElement}
 */
function barChart(figures, titles) {
  const highest = Math.max(...figures) || 1;
  const bars = figures.map((figure, at) => {
    const bar = element("i", { title: titles[at] });
    bar.style.setProperty("--share", `${(100 * figure) / highest}%`);
    return bar;
  });
  return element("span", { className: "bars" }, ...bars);
}

export class LabelTable {
  /**
   * @param {Profile} profile
   * @param {ChangeView} change
   */
  constructor(profile, change) {
    this.profile = profile;
    this.keys = profile.compares ? [] : labelKeys(profile);
    /** @type {Breakdown} */
    this.breakdown = { values: [], wholes: [], rows: new Map() };
    /** The settings that the breakdown was made for. */
    this.breakdownKey = "";
    this.change = change;
    byId("by-key").append(...this.keys.map((value) => element("option", { value }, value)));
    byId("by-key").onchange = () => change({ by: inputById("by-key").value });
    for (const id of ["by-part", "by-figure", "by-order"]) byId(id).onchange = () => change({}, "replace");
    byId("versus").onclick = () => {
      change({ against: null, versus: [inputById("by-key").value, inputById("versus-before").value, inputById("versus-after").value] });
      scrollTo(0, 0);
    };
  }

  /** @type {(view: View, matches: Matches | null) => void} */
  show(view, matches) {
    byId("by-label").hidden = this.keys.length === 0;
    if (this.keys.length === 0) return;
    const key = (inputById("by-key").value = this.keys.find((own) => own === view.by) ?? this.keys[0]);
    const part = inputById("by-part").value === "total" ? "total" : "self";
    const breakdownKey = JSON.stringify([key, part, selectionKey(view)]);
    if (breakdownKey !== this.breakdownKey) {
      [this.breakdown, this.breakdownKey] = [breakdownOf(this.profile, view, key, part), breakdownKey];
      const values = this.breakdown.values.filter((value) => value !== `[no ${key}]`);
      const chosen = view.versus?.[0] === key ? view.versus.slice(1) : values.slice(-2);
      ["versus-before", "versus-after"].forEach((id, at) => refill(byId(id), values.map((value) => element("option", { value, selected: value === chosen[at] }, value))));
    }
    this.showRows(view, matches);
  }

  /** @type {(view: View, matches: Matches | null) => void} */
  showRows(view, matches) {
    const { values, wholes, rows } = this.breakdown;
    const { entries, metrics } = this.profile;
    const columns = [...values.keys()].filter((at) => wholes[at] > 0);
    const showsShares = inputById("by-figure").value === "share";
    /** @type {(amount: number, at: number) => string} */
    const spell = (amount, at) => (showsShares ? formatShare(amount, wholes[at]) : formatBare(amount, metrics[view.metric]));
    const ranked = [...rows].filter(([entry]) => !matches || matches.isMatch[entry]).map(([entry, cells]) => {
      const figures = columns.map((at) => cells[at] / (showsShares ? wholes[at] : 1));
      const rank = inputById("by-order").value === "spread" ? Math.max(...figures) - Math.min(...figures) : cells.reduce((a, b) => a + b);
      return { entry, cells, figures, rank };
    });
    ranked.sort((a, b) => b.rank - a.rank || a.entry - b.entry);
    refill(byId("by-headings"), [element("th", { className: "name" }, "function"), element("th"), ...columns.map((at) => element("th", {}, values[at]))]);
    const whole = columns.map((at) => element("td", {}, formatBare(wholes[at], metrics[view.metric])));
    refill(byId("by-rows"), [
      element("tr", { className: "hint" }, element("td", { className: "name" }, "everything"), element("td"), ...whole),
      ...ranked.slice(0, mostRows).map(({ entry, cells, figures }) => {
        const onclick = () => this.change({ chosen: entry });
        const name = element("td", { className: "name" }, element("button", { className: "function", title: entries[entry].name, onclick }, entries[entry].label));
        const chart = barChart(figures, columns.map((at) => `${values[at]}: ${spell(cells[at], at)}`));
        return element("tr", {}, name, element("td", {}, chart), ...columns.map((at) => element("td", { title: String(cells[at]) }, spell(cells[at], at))));
      }),
    ]);
    byId("by-count").textContent = `${ranked.length > mostRows ? `${mostRows} of ` : ""}${countOf(ranked.length, "function")}, ${countOf(columns.length, "value")}`;
  }
}
