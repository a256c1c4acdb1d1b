// The sentences at the top, which follow the view, and in a comparison the functions that changed most.

import { formatAmount, formatChange, formatDifference, formatRange, formatShare } from "../../viewer/script/format.js";
import { titleOf } from "../../viewer/script/profile.js";
import { byId, element, refill } from "./dom.js";
import { largestChanges } from "./figures.js";
import { isNoise } from "./noise.js";
import { functionButton } from "./table.js";
import { selectsAll } from "./view.js";

/** @import { Selection } from "../../viewer/script/selection.js" */
/** @import { FunctionTotals } from "./figures.js" */
/** @import { ChangeView, View } from "./view.js" */

/**
 * "326.7 ms of cpu-clock".
 * @type {(amount: number, selection: Selection) => string}
 */
export function amountInWords(amount, { profile, metric }) {
  const own = profile.metrics[metric];
  return formatAmount(amount, own) + (metric > 0 && own.name !== own.unit ? ` of ${own.name}` : "");
}

/** @type {(view: View, selection: Selection, totals: FunctionTotals) => string[]} */
function sentencesFor(view, selection, { now }) {
  const { profile, before, isScaled } = selection;
  const whole = selection.now.total[0];
  const amount = amountInWords(whole, selection);
  if (view.range && view.against) {
    const other = view.against === "rest" ? "the rest" : `the time ${formatRange(view.against)}`;
    const scaling = before?.total[0] ? "“Before” is that other time, scaled to the same total." : "One of the two has no samples, so there is nothing to compare.";
    return [`${amount} ${formatRange(view.range)}, compared with ${other}.`, scaling];
  }
  if (view.versus) {
    const [key, first, second] = view.versus;
    return [`${amount} in ${key} ${second}, compared with ${key} ${first}.`, before?.total[0] ? `“Before” is ${first}, scaled to the same total.` : "One of the two has no samples, so there is nothing to compare."];
  }
  const place = selectsAll(view) ? "" : " in the selection";
  if (before && !isScaled) return [`From ${amountInWords(before.total[0], selection)} to ${amount}${place}: ${formatChange(before.total[0], whole, true)}.`];
  if (before) return [`${amount}${place}. The baseline is scaled to the same total.`];
  const hottest = now.self.reduce((best, value, entry) => (value > now.self[best] ? entry : best), 0);
  const entry = profile.entries[hottest];
  return [`${amount}${place}.`, ...(whole > 0 ? [`'${titleOf(entry, entry.label)}' takes ${formatShare(now.self[hottest], whole)} of that by itself.`] : [])];
}

/** @type {(view: View, selection: Selection, totals: FunctionTotals, change: ChangeView) => HTMLElement[]} */
function changeLists(view, selection, { now, before }, change) {
  const { profile, metric } = selection;
  if (!before) return [];
  // The noise between runs was worked out for the whole profile.
  const knowsNoise = !profile.compares || selectsAll(view);
  return largestChanges(now, before).map(({ heading, part, entries }) => {
    const rows = entries.map((entry) => {
      const amounts = { now: now[part][entry], before: before[part][entry] };
      const isWithin = knowsNoise && isNoise(selection, amounts, entry, part === "self");
      const difference = formatDifference(amounts.now - amounts.before, profile.metrics[metric]);
      const cell = element("td", { className: isWithin ? "hint" : "" }, isWithin ? `${difference} (noise)` : difference);
      return element("tr", {}, element("td", { className: "name" }, functionButton(profile, entry, change, profile.entries[entry].shortName)), cell);
    });
    const title = element("h3", {}, heading, element("small", {}, (part === "self" ? " by itself" : " with its callees") + (knowsNoise ? "" : ", noise or not")));
    return element("div", {}, title, rows.length > 0 ? element("table", {}, ...rows) : element("span", { className: "hint" }, "None"));
  });
}

/** @type {(view: View, selection: Selection, totals: FunctionTotals, change: ChangeView) => void} */
export function showSummary(view, selection, totals, change) {
  // The sentences that came with the page say more, but hold only for the whole profile.
  const isFirstView = selectsAll(view) && view.metric === selection.profile.metric;
  byId("summary").classList.toggle("replaced", !isFirstView);
  refill(byId("headline"), isFirstView ? [] : sentencesFor(view, selection, totals).map((text) => element("li", {}, text)));
  byId("missing").hidden = view.missing.length === 0;
  byId("missing").textContent = view.missing.length > 0 ? `This report lacks what the link names, and so shows another view: ${view.missing.join("; ")}.` : "";
  refill(byId("changes"), changeLists(view, selection, totals, change));
}
