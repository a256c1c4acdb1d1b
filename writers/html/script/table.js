// The table of functions.

import { byId, element, refill } from "./dom.js";
import { countOf, formatBare, formatChange, formatDifference, formatShare, withoutTemplateArguments } from "./format.js";
import { titleOf } from "./profile.js";
import { selectsAll } from "./view.js";

/** @import { FunctionTotals } from "./figures.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Matches } from "./search.js" */
/** @import { Selection } from "./selection.js" */
/** @import { ChangeView, View } from "./view.js" */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {(entry: number) => string} text
 * @property {(entry: number) => number} [value] The sort key.
 * @property {boolean} [isMinor] A narrow screen leaves the column out.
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
      amounts(`${part} before`, before[part], true),
      amounts(`${part} after`, now[part], true),
      { heading: `${part} change`, text: (entry) => formatDifference(change(entry), metric), value: (entry) => Math.abs(change(entry)) },
      { heading: "by", text: (entry) => formatChange(before[part][entry], now[part][entry], before.total[entry] > 0 && now.total[entry] > 0), isMinor: true },
    ];
  });
}

/**
 * A button with a function's name. Clicking it chooses the function.
 * @type {(profile: Profile, entry: number, change: ChangeView) => HTMLElement}
 */
export const functionButton = (profile, entry, change) =>
  element("button", { className: "function", name: `function ${entry}`, title: titleOf(profile.entries[entry]), onclick: () => change({ chosen: entry }) }, withoutTemplateArguments(titleOf(profile.entries[entry])));

export class FunctionTable {
  /**
   * @param {Profile} profile
   * @param {ChangeView} change
   */
  constructor(profile, change) {
    this.profile = profile;
    this.change = change;
    this.limit = 20;
    byId("functions").classList.toggle("comparison", profile.compares);
    byId("more").onclick = () => {
      this.limit *= 5;
      change({}, "replace");
    };
  }

  /** @type {(view: View, selection: Selection, totals: FunctionTotals, matches: Matches | null) => void} */
  show(view, selection, totals, matches) {
    const { profile } = this;
    const columns = amountColumns(selection, totals);
    if (selectsAll(view) && view.metric === profile.metric && view.chosen < 0) {
      profile.moreHeadings.forEach((heading, at) => columns.push({ heading, text: (entry) => profile.entries[entry].more[at] ?? "", isMinor: true }));
    }
    const isRising = view.sort.startsWith("-");
    const sortable = columns.filter(({ value }) => value);
    const [bySelf, byTotal] = totals.before ? [sortable[2], sortable[5]] : sortable;
    const sorted = sortable.find(({ heading }) => heading === view.sort.slice(Number(isRising))) ?? bySelf;
    const [first, second] = [sorted, byTotal].map(({ value }) => Float64Array.from(profile.entries, (_, entry) => value?.(entry) ?? 0));
    const entries = [...profile.entries.keys()]
      .filter((entry) => totals.now.total[entry] + (totals.before?.total[entry] ?? 0) > 0 && (!matches || matches.isMatch[entry]))
      .sort((a, b) => (isRising ? -1 : 1) * (first[b] - first[a] || second[b] - second[a] || a - b));

    const headings = columns.map((column) => {
      const sort = (column === sorted && !isRising ? "-" : "") + column.heading;
      const label = column.value ? element("button", { name: column.heading, onclick: () => this.change({ sort }, "replace") }, column.heading) : column.heading;
      return element("th", { className: column.isMinor ? "minor" : "", ariaSort: column !== sorted ? null : isRising ? "ascending" : "descending" }, label);
    });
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
