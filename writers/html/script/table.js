// The table of functions.

import { countOf, formatBare, formatChange, formatDifference, formatShare } from "../../viewer/script/format.js";
import { titleOf } from "../../viewer/script/profile.js";
import { byId, element, refill } from "./dom.js";
import { selectsAll } from "./view.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { Matches } from "../../viewer/script/search.js" */
/** @import { Selection } from "../../viewer/script/selection.js" */
/** @import { FunctionTotals } from "./figures.js" */
/** @import { ChangeView, View } from "./view.js" */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {(entry: number) => string} text
 * @property {(entry: number) => number} [value] The sort key.
 * @property {boolean} [isMinor] A phone leaves the column out.
 */

/** @type {(selection: Selection, totals: FunctionTotals) => Column[]} */
function amountColumns(selection, { now, before }) {
  const metric = selection.profile.metrics[selection.metric];
  /** @type {(heading: string, values: Float64Array, isMinor: boolean) => Column} */
  const amounts = (heading, values, isMinor) => ({ heading, text: (entry) => formatBare(values[entry], metric), value: (entry) => values[entry], isMinor });
  return /** @type {const} */ (["self", "total"]).flatMap((part) => {
    if (!before) return [amounts(part, now[part], false), { heading: `${part} %`, text: (entry) => formatShare(now[part][entry], selection.now.total[0]), isMinor: true }];
    const change = (/** @type {number} */ entry) => now[part][entry] - before[part][entry];
    return [
      amounts(`${part} before`, before[part], false),
      amounts(`${part} after`, now[part], false),
      { heading: `${part} change`, text: (entry) => formatDifference(change(entry), metric), value: change },
      { heading: "by", text: (entry) => formatChange(before[part][entry], now[part][entry], before.total[entry] > 0 && now.total[entry] > 0) },
    ];
  });
}

/**
 * A button with a function's name. Clicking it chooses the function.
 * @type {(profile: Profile, entry: number, change: ChangeView, name?: string) => HTMLElement}
 */
export const functionButton = (profile, entry, change, name = profile.entries[entry].label) =>
  element("button", { className: "function", name: `function ${entry}`, title: titleOf(profile.entries[entry]), onclick: () => change({ chosen: entry }) }, titleOf(profile.entries[entry], name));

export class FunctionTable {
  /**
   * @param {Profile} profile
   * @param {ChangeView} change
   */
  constructor(profile, change) {
    this.profile = profile;
    this.change = change;
    this.limit = 20;
    
    byId("more").onclick = () => {
      this.limit *= 5;
      change({}, "replace");
    };
  }

  /** @type {(view: View, selection: Selection, totals: FunctionTotals, matches: Matches | null) => void} */
  show(view, selection, totals, matches) {
    const { profile } = this;
    const columns = amountColumns(selection, totals);
    byId("functions").classList.toggle("comparison", totals.before !== null);
    if (selectsAll(view) && view.metric === profile.metric) {
      profile.moreHeadings.forEach((heading, at) => columns.push({ heading, text: (entry) => profile.entries[entry].more[at] ?? "", isMinor: !totals.before }));
    }
    const isRising = view.sort.startsWith("-");
    const sortable = columns.filter(({ value }) => value);
    const [bySelf, byTotal] = totals.before ? [sortable[2], sortable[5]] : sortable;
    const asked = sortable.find(({ heading }) => heading === view.sort.slice(Number(isRising)));
    const sorted = asked ?? bySelf;
    // Like `top`, a comparison starts with the largest changes in either direction.
    const isBySize = !asked && totals.before !== null;
    const [first, second] = [sorted, byTotal].map(({ value = Number }) => Float64Array.from(profile.entries, (_, entry) => (isBySize ? Math.abs(value(entry)) : value(entry))));
    const entries = [...profile.entries.keys()]
      .filter((entry) => totals.now.total[entry] + (totals.before?.total[entry] ?? 0) > 0 && (!matches || matches.isMatch[entry]))
      .sort((a, b) => (isRising ? -1 : 1) * (first[b] - first[a] || second[b] - second[a] || a - b));

    const headings = columns.map((column) => {
      const sort = (column === sorted && !isRising && !isBySize ? "-" : "") + column.heading;
      const label = column.value ? element("button", { name: column.heading, onclick: () => this.change({ sort }, "replace") }, column.heading) : column.heading;
      return element("th", { className: column.isMinor ? "minor" : "", ariaSort: column !== sorted ? null : isBySize ? "other" : isRising ? "ascending" : "descending" }, label);
    });
    byId("functions").style.setProperty("--columns", String(columns.length));
    refill(byId("headings"), [element("th", { className: "name" }, "function"), ...headings]);
    refill(byId("rows"), entries.slice(0, this.limit).map((entry) => this.rowFor(entry, columns, entry === view.chosen)));
    byId("function-count").textContent = `${entries.length > this.limit ? `${this.limit} of ` : ""}${countOf(entries.length, matches ? "matching function" : "function")}`;
    byId("more").hidden = entries.length <= this.limit;
  }

  /** @type {(entry: number, columns: Column[], isChosen: boolean) => HTMLElement} */
  rowFor(entry, columns, isChosen) {
    const cells = columns.map(({ text, value, isMinor }) => element("td", { className: isMinor ? "minor" : "", title: value ? String(value(entry)) : "" }, text(entry)));
    const name = element("td", { className: "name" }, functionButton(this.profile, entry, this.change));
    return element("tr", { className: isChosen ? "chosen" : "", onclick: () => this.change({ chosen: entry }) }, name, ...cells);
  }
}
