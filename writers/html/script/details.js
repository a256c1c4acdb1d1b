// The panel about the chosen function: its callers, its callees and its lines.

import { countOf, formatAmount, formatBare, formatChange, formatShare } from "../../viewer/script/format.js";
import { placeOf } from "../../viewer/script/profile.js";
import { byId, element, refill } from "./dom.js";
import { detailsOf, linesOf } from "./figures.js";
import { functionButton } from "./table.js";

/** @import { Selection, Side } from "../../viewer/script/selection.js" */
/** @import { FunctionTotals, Line, Part } from "./figures.js" */
/** @import { ChangeView, View } from "./view.js" */

/** @type {(value: number, selection: Selection) => HTMLElement} */
const amountCell = (value, { profile, metric }) => element("td", { title: String(value) }, formatBare(value, profile.metrics[metric]));

/** @type {(cell: HTMLElement, part: number, whole: number) => HTMLElement} */
function withBar(cell, part, whole) {
  cell.classList.add("bar");
  cell.style.setProperty("--share", `${(100 * part) / (whole || 1)}%`);
  return cell;
}

/** @type {(parts: Part[], whole: number, selection: Selection, change: ChangeView) => HTMLElement[]} */
function neighbourRows(parts, whole, selection, change) {
  const most = 200;
  const rows = parts.slice(0, most).map(({ key, total, before }) => {
    const name = withBar(element("td", { className: "name" }, functionButton(selection.profile, key, change)), Math.max(total, before), whole);
    if (!selection.before) return element("tr", {}, name, amountCell(total, selection), element("td", {}, formatShare(total, selection.now.total[0])));
    return element("tr", {}, name, amountCell(before, selection), amountCell(total, selection), element("td", {}, formatChange(before, total, true)));
  });
  const headings = selection.before && rows.length > 0 ? [element("tr", {}, ...["", "before", "after", "by"].map((text) => element("th", {}, text)))] : [];
  const remark = parts.length === 0 ? "None" : parts.length > most ? `and ${countOf(parts.length - most, "smaller one")}` : "";
  return [...headings, ...rows, ...(remark ? [element("tr", {}, element("td", { className: "name hint" }, remark))] : [])];
}

/**
 * The lines of one file. The row of the function's hottest line gets a class.
 * @type {(costs: Map<number, Line>, source: [number, string][], whole: number, hottest: Line, selection: Selection) => HTMLElement[]}
 */
function lineRows(costs, source, whole, hottest, selection) {
  const texts = new Map(source);
  return [...new Set([...texts.keys(), ...costs.keys()])].sort((a, b) => a - b).map((line) => {
    const cost = costs.get(line);
    const amounts = [cost?.self, cost?.total].map((value) => (value ? amountCell(value, selection) : element("td")));
    const text = withBar(element("td", { className: "source" }, texts.get(line) ?? ""), cost?.total ?? 0, whole);
    return element("tr", { className: cost === hottest ? "hottest" : "" }, element("td", { className: "hint" }, line === 0 ? "?" : String(line)), ...amounts, text);
  });
}

/**
 * Fills one list of lines, and returns the entries that it has lines of.
 * @type {(id: string, selection: Selection, side: Side | null, chosen: number, whole: number) => number[]}
 */
function showLines(id, selection, side, chosen, whole) {
  const { entries, goesByName } = selection.profile;
  const places = side ? [...linesOf(selection, side, chosen)] : [];
  const lines = places.flatMap(([place, costs]) => [...costs].map(([line, cost]) => ({ line, cost, isFirst: line === entries[place].line })));
  const section = /** @type {HTMLElement} */ (byId(id).closest("section"));
  section.hidden = lines.every(({ line }) => line === 0);
  if (!section.hidden) {
    const { cost: hottest } = lines.reduce((best, other) => (other.cost.total > best.cost.total ? other : best));
    // The source text is that of the profile, and in another version the lines may have moved.
    const hasSource = side === selection.now || !goesByName;
    refill(byId(id), places.flatMap(([place, costs]) => [
      ...(places.length > 1 ? [element("tr", {}, element("td", { className: "name hint", colSpan: 4 }, placeOf(entries[place])))] : []),
      ...lineRows(costs, hasSource ? entries[place].source : [], whole, hottest, selection),
    ]));
    const [list, row] = [".list", ".hottest"].map((selector) => /** @type {HTMLElement} */ (section.querySelector(selector)));
    list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
  }
  if (side === selection.now) byId("only-first-line").hidden = !lines.every(({ isFirst }) => isFirst);
  return places.map(([place]) => place);
}

/** @type {(view: View, selection: Selection, totals: FunctionTotals, change: ChangeView) => void} */
export function showDetails(view, selection, { now, before }, change) {
  const { profile } = selection;
  const { chosen } = view;
  byId("details").hidden = chosen < 0;
  if (chosen < 0) return;
  const metric = profile.metrics[view.metric];
  byId("chosen-name").textContent = profile.entries[chosen].name;
  byId("chosen-figures").textContent = /** @type {const} */ (["self", "total"])
    .map((part) => {
      const amount = formatAmount(now[part][chosen], metric);
      return before ? `${part} from ${formatAmount(before[part][chosen], metric)} to ${amount}` : `${part} ${amount} (${formatShare(now[part][chosen], selection.now.total[0])})`;
    })
    .join(", ");
  // A stack without frames has no name for a filter to match.
  byId("focus").hidden = byId("hide").hidden = chosen === profile.emptyEntry;
  byId("focus").onclick = () => change({ focus: [...new Set([...view.focus, chosen])] });
  byId("hide").onclick = () => change({ hide: [...view.hide, chosen], chosen: -1, zoom: view.zoom.filter((step) => step !== chosen) });
  byId("close").onclick = () => change({ chosen: -1 });

  const { callers, callees } = detailsOf(selection, chosen);
  const whole = Math.max(now.total[chosen], before?.total[chosen] ?? 0);
  refill(byId("callers"), neighbourRows(callers, whole, selection, change));
  refill(byId("callees"), neighbourRows(callees, whole, selection, change));
  const [place = chosen] = [...showLines("lines", selection, selection.now, chosen, whole), ...showLines("lines-before", selection, selection.before, chosen, whole)];
  byId("chosen-place").textContent = placeOf(profile.entries[place]);
}
