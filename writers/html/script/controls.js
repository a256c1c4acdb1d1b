// The controls that choose the selection, and the line that says what is selected.

import { formatAmount, formatChange, formatRange, formatShare } from "../../viewer/script/format.js";
import { titleOf } from "../../viewer/script/profile.js";
import { noSelection, partWithin } from "../../viewer/script/selection.js";
import { byId, element, inputById, refill } from "./dom.js";
import { pipelineFor } from "./pipeline.js";
import { amountInWords } from "./summary.js";
import { showThreads, threadNames } from "./thread_list.js";
import { graphKinds, selectsAll } from "./view.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { Selection } from "../../viewer/script/selection.js" */
/** @import { ChangeView, View } from "./view.js" */

/**
 * A metric's total, and the amount of each thread name and each label value in a range of it, largest first.
 * @typedef {{total: number, threads: import("./thread_list.js").ThreadNames, labels: Map<string, [string, number][]>}} Choices
 * @type {(profile: Profile, metric: number, range: [number, number] | null) => Choices}
 */
function choicesFor(profile, metric, range) {
  const { contexts, rows, runs } = profile;
  const sums = new Float64Array(contexts.length);
  rows.context.forEach((context, row) => (sums[context] += rows.values[metric][row] * (range ? partWithin(profile, row, range[0], range[1]) : 1)));
  let total = 0;
  const amounts = new Map();
  const labels = new Map();
  /** @type {(sums: Map<string, number>, key: string, amount: number) => Map<string, number>} */
  const add = (sums, key, amount) => sums.set(key, (sums.get(key) ?? 0) + amount);
  contexts.forEach((context, at) => {
    if (!context.metrics.includes(metric) || sums[at] === 0) return;
    const amount = context.isBaseline ? 0 : sums[at] / runs[0];
    total += amount;
    amounts.set(at, amount);
    for (const [key, value] of context.labels) labels.set(key, add(labels.get(key) ?? new Map(), value, amount));
  });
  /** @type {(sums: Map<string, number>) => [string, number][]} */
  const largestFirst = (sums) => [...sums].sort((a, b) => b[1] - a[1]);
  return { total, threads: threadNames(profile, amounts), labels: new Map([...labels].map(([key, values]) => [key, largestFirst(values)])) };
}

async function copyPipeline() {
  byId("pipeline").hidden = false;
  getSelection()?.selectAllChildren(byId("pipeline"));
  try {
    await navigator.clipboard.writeText(byId("pipeline").textContent ?? "");
    byId("copied").textContent = "Copied";
  } catch (error) {
    byId("copied").textContent = "The browser refused to copy. The text is selected.";
  }
}

export class Controls {
  /**
   * @param {Profile} profile
   * @param {ChangeView} change
   */
  constructor(profile, change) {
    this.profile = profile;
    this.change = change;
    /** @type {Choices[]} */
    this.choices = [];
    byId("metric").append(...profile.metrics.map(({ name }) => element("option", {}, name)));
    byId("metric-choice").hidden = profile.metrics.length < 2;
    byId("metric").onchange = () => change({ metric: /** @type {HTMLSelectElement} */ (byId("metric")).selectedIndex });
    for (const graph of graphKinds) byId(`graph-${graph}`).onclick = () => change({ graph, zoom: [] });
    byId("clear").onclick = () => change(noSelection);
    byId("copy").onclick = () => copyPipeline();
    byId("threads").ontoggle = () => change({}, "replace");
    document.addEventListener("click", ({ target }) => byId("threads").contains(/** @type {Node} */ (target)) || byId("threads").removeAttribute("open"), true);
  }

  /** @type {(view: View, selection: Selection) => void} */
  show(view, selection) {
    const { profile } = this;
    const metric = profile.metrics[view.metric];
    const choices = (this.choices[view.metric] ??= choicesFor(profile, view.metric, null));
    /** @type {HTMLSelectElement} */ (byId("metric")).selectedIndex = view.metric;
    for (const graph of graphKinds) byId(`graph-${graph}`).ariaPressed = String(graph === view.graph);
    byId("graph-time").hidden = !metric.hasTime;
    const { threads, total } = view.range && byId("threads").hasAttribute("open") ? choicesFor(profile, view.metric, view.range) : choices;
    showThreads(view, profile, threads, total, this.change);
    this.showLabels(view, choices);
    this.showChips(view);

    const [now, before] = [selection.now.total[0], selection.before?.total[0]];
    const amount = amountInWords(now, selection);
    const comparison = before === undefined || selection.isScaled ? "" : `, from ${formatAmount(before, metric)}: ${formatChange(before, now, true)}`;
    byId("total").textContent = amount + comparison + (selectsAll(view) ? "" : ` (${formatShare(now, choices.total)} of all)`);
    byId("total").title = String(now);
    byId("clear").hidden = selectsAll(view);
    const pipeline = pipelineFor(view, profile);
    if (pipeline !== byId("pipeline").textContent) [byId("pipeline").textContent, byId("copied").textContent] = [pipeline, ""];
    if (inputById("search").value !== view.search) inputById("search").value = view.search;
  }

  /** @type {(view: View, choices: Choices) => void} */
  showLabels(view, { labels, total }) {
    const lists = [...labels].map(([key, values]) => {
      const others = view.labels.filter(([own]) => own !== key);
      const list = element("select", { name: `label ${key}` }, element("option", {}, "all"));
      for (const [value, amount] of values) {
        list.append(element("option", { selected: view.labels.some((own) => own[0] === key && own[1] === value) }, `${value} (${formatShare(amount, total)})`));
      }
      list.onchange = () => this.change({ labels: list.selectedIndex === 0 ? others : [...others, [key, values[list.selectedIndex - 1][0]]] });
      return element("label", {}, `${key} `, list);
    });
    refill(byId("labels"), lists);
  }

  /** @type {(view: View) => void} */
  showChips(view) {
    /** @type {(text: string, changes: Partial<View>) => HTMLElement} */
    const chip = (text, changes) => element("button", { className: "chip", title: `Remove: ${text}`, onclick: () => this.change(changes) }, element("span", {}, text), " ×");
    const { entries, threads } = this.profile;
    /** @type {(key: "focus" | "hide") => HTMLElement[]} */
    const chips = (key) => view[key].map((entry) => chip(`${key} ${titleOf(entries[entry], entries[entry].label)}`, { [key]: view[key].filter((other) => other !== entry) }));
    refill(byId("chips"), [
      ...(view.range ? [chip(formatRange(view.range), { range: null })] : []),
      ...view.threads.map((name) => chip(`threads named ${name || "(no name)"}`, { threads: view.threads.filter((other) => other !== name) })),
      ...(view.thread >= 0 ? [chip(threads[view.thread].title, { thread: -1 })] : []),
      ...view.labels.map((label) => chip(label.join("="), { labels: view.labels.filter((other) => other !== label) })),
      ...(view.versus ? [chip(`${view.versus[0]} ${view.versus[2]} against ${view.versus[1]}`, { versus: null })] : []),
      ...chips("focus"),
      ...chips("hide"),
    ]);
  }
}
