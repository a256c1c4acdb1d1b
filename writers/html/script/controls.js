// The controls that choose the selection, and the line that says what is selected.

import { byId, element, inputById, refill } from "./dom.js";
import { formatAmount, formatChange, formatDuration, formatMoment, formatShare } from "./format.js";
import { pipelineFor } from "./pipeline.js";
import { graphKinds, noSelection, selectsAll } from "./view.js";

/** @import { Profile } from "./profile.js" */
/** @import { Selection } from "./selection.js" */
/** @import { ChangeView, View } from "./view.js" */

/**
 * A metric's total, and the amount of each thread name and each label value in it, largest first.
 * @typedef {{total: number, threads: [string, number][], labels: Map<string, [string, number][]>}} Choices
 * @type {(profile: Profile, metric: number) => Choices}
 */
function choicesFor({ contexts, rows, runs }, metric) {
  const sums = new Float64Array(contexts.length);
  rows.context.forEach((context, row) => (sums[context] += rows.values[metric][row]));
  let total = 0;
  const threads = new Map();
  const labels = new Map();
  /** @type {(sums: Map<string, number>, key: string, amount: number) => Map<string, number>} */
  const add = (sums, key, amount) => sums.set(key, (sums.get(key) ?? 0) + amount);
  contexts.forEach((context, at) => {
    if (!context.metrics.includes(metric) || sums[at] === 0) return;
    const amount = context.isBaseline ? 0 : sums[at] / runs[0];
    total += amount;
    add(threads, context.thread, amount);
    for (const [key, value] of context.labels) labels.set(key, add(labels.get(key) ?? new Map(), value, amount));
  });
  /** @type {(sums: Map<string, number>) => [string, number][]} */
  const largestFirst = (sums) => [...sums].sort((a, b) => b[1] - a[1]);
  return { total, threads: largestFirst(threads), labels: new Map([...labels].map(([key, values]) => [key, largestFirst(values)])) };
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
    byId("copy").onclick = () => {
      byId("pipeline").hidden = false;
      getSelection()?.selectAllChildren(byId("pipeline"));
      // If the browser denies access to the clipboard, the text is still visible and selected.
      navigator.clipboard?.writeText(byId("pipeline").textContent ?? "").catch(() => {});
    };
    document.addEventListener("click", ({ target }) => byId("threads").contains(/** @type {Node} */ (target)) || byId("threads").removeAttribute("open"), true);
  }

  /** @type {(view: View, selection: Selection) => void} */
  show(view, selection) {
    const { profile } = this;
    const metric = profile.metrics[view.metric];
    const choices = (this.choices[view.metric] ??= choicesFor(profile, view.metric));
    /** @type {HTMLSelectElement} */ (byId("metric")).selectedIndex = view.metric;
    for (const graph of graphKinds) byId(`graph-${graph}`).ariaPressed = String(graph === view.graph);
    byId("graph-time").hidden = !metric.hasTime;
    this.showThreads(view, choices);
    this.showLabels(view, choices);
    this.showChips(view);

    const [now, before] = [selection.now.total[0], selection.before?.total[0]];
    const amount = formatAmount(now, metric) + (view.metric > 0 && metric.name !== metric.unit ? ` of ${metric.name}` : "");
    const comparison = before === undefined || profile.normalizes ? "" : `, from ${formatAmount(before, metric)}: ${formatChange(before, now, true)}`;
    byId("total").textContent = amount + comparison + (selectsAll(view) ? "" : ` (${formatShare(now, choices.total)} of all)`);
    byId("total").title = String(now);
    byId("clear").hidden = selectsAll(view);
    byId("pipeline").textContent = pipelineFor(view, profile);
    if (inputById("search").value !== view.search) inputById("search").value = view.search;
  }

  /** @type {(view: View, choices: Choices) => void} */
  showThreads(view, { threads, total }) {
    const most = 300;
    byId("threads").hidden = threads.length < 2;
    const boxes = threads.slice(0, most).map(([name, amount]) => {
      const checked = view.threads.includes(name);
      const onchange = () => this.change({ threads: checked ? view.threads.filter((other) => other !== name) : [...view.threads, name] });
      const box = element("input", { type: "checkbox", name: `thread ${name}`, checked, onchange });
      return element("label", {}, box, element("span", {}, name || "(no name)"), element("small", {}, formatShare(amount, total)));
    });
    refill(byId("thread-list"), threads.length > most ? [...boxes, element("small", {}, `The ${most} busiest of ${threads.length} names`)] : boxes);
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
    /** @type {(key: "threads" | "focus" | "hide", word: string) => HTMLElement[]} */
    const chips = (key, word) => view[key].map((name) => chip(`${word} ${name}`, { [key]: view[key].filter((other) => other !== name) }));
    const [from, to] = view.range ?? [0, 0];
    refill(byId("chips"), [
      ...(view.range ? [chip(`${formatDuration(to - from)} from ${formatMoment(from, (to - from) / 100)}`, { range: null })] : []),
      ...chips("threads", "thread"),
      ...(view.tid ? [chip(`tid ${view.tid}`, { tid: "" })] : []),
      ...view.labels.map((label) => chip(label.join("="), { labels: view.labels.filter((other) => other !== label) })),
      ...chips("focus", "focus"),
      ...chips("hide", "hide"),
    ]);
  }
}
