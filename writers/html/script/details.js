// The panel about the chosen function: its callers, its callees and its lines.

import { byId, element, refill } from "./dom.js";
import { detailsOf } from "./figures.js";
import { countOf, formatAmount, formatBare, formatChange, formatShare } from "./format.js";
import { placeOf } from "./profile.js";
import { functionButton } from "./table.js";

/** @import { FunctionTotals, Part } from "./figures.js" */
/** @import { Selection } from "./selection.js" */
/** @import { ChangeView, View } from "./view.js" */

/** @type {(parts: Part[], whole: number, selection: Selection, change: ChangeView) => HTMLElement[]} */
function neighbourRows(parts, whole, { profile, metric, now, before }, change) {
  const most = 200;
  const rows = parts.slice(0, most).map((part) => {
    const name = element("td", { className: "name bar" }, functionButton(profile, part.key, change));
    name.style.setProperty("--share", `${(100 * part.total) / (whole || 1)}%`);
    const amount = element("td", { title: String(part.total) }, formatBare(part.total, profile.metrics[metric]));
    return element("tr", {}, name, amount, element("td", {}, before ? formatChange(part.before, part.total, true) : formatShare(part.total, now.total[0])));
  });
  const remark = parts.length === 0 ? "None" : parts.length > most ? `and ${countOf(parts.length - most, "smaller one")}` : "";
  return remark ? [...rows, element("tr", {}, element("td", { className: "name hint" }, remark))] : rows;
}

/** @type {(costs: Part[], source: [number, string][], whole: number, selection: Selection) => HTMLElement[]} */
function lineRows(costs, source, whole, { profile, metric }) {
  const [texts, byLine] = [new Map(source), new Map(costs.map((cost) => [cost.key, cost]))];
  const amount = (/** @type {number | undefined} */ value) => element("td", { title: String(value ?? 0) }, value ? formatBare(value, profile.metrics[metric]) : "");
  return [...new Set([...texts.keys(), ...byLine.keys()])].sort((a, b) => a - b).map((line) => {
    const text = element("td", { className: "source bar" }, texts.get(line) ?? "");
    text.style.setProperty("--share", `${(100 * (byLine.get(line)?.total ?? 0)) / (whole || 1)}%`);
    return element("tr", {}, element("td", { className: "hint" }, line === 0 ? "?" : String(line)), amount(byLine.get(line)?.self), amount(byLine.get(line)?.total), text);
  });
}

/** @type {(view: View, selection: Selection, totals: FunctionTotals, change: ChangeView) => void} */
export function showDetails(view, selection, { now, before }, change) {
  const { profile } = selection;
  const { chosen } = view;
  byId("details").hidden = chosen < 0;
  if (chosen < 0) return;
  const entry = profile.entries[chosen];
  const metric = profile.metrics[view.metric];
  byId("chosen-name").textContent = entry.name;
  byId("chosen-place").textContent = placeOf(entry);
  byId("chosen-figures").textContent = /** @type {const} */ (["self", "total"])
    .map((part) => {
      const amount = formatAmount(now[part][chosen], metric);
      return before ? `${part} from ${formatAmount(before[part][chosen], metric)} to ${amount}` : `${part} ${amount} (${formatShare(now[part][chosen], selection.now.total[0])})`;
    })
    .join(", ");
  // A stack without frames has no name for a filter to match.
  byId("focus").hidden = byId("hide").hidden = chosen === profile.emptyEntry;
  byId("focus").onclick = () => change({ focus: [...new Set([...view.focus, entry.name])] });
  byId("hide").onclick = () => change({ hide: [...view.hide, entry.name], chosen: -1, zoom: view.zoom.filter((step) => step !== chosen) });
  byId("close").onclick = () => change({ chosen: -1 });

  const { callers, callees, lines } = detailsOf(selection, chosen);
  refill(byId("callers"), neighbourRows(callers, now.total[chosen], selection, change));
  refill(byId("callees"), neighbourRows(callees, now.total[chosen], selection, change));
  byId("by-line").hidden = !lines.some(({ key }) => key !== 0);
  byId("only-first-line").hidden = lines.some(({ key }) => key !== entry.line);
  refill(byId("lines"), lineRows(lines, entry.source, now.total[chosen], selection));
}
