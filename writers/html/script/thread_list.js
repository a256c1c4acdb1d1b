// The list in which threads are chosen: all those of some names, or a single one.

import { countOf, formatShare } from "../../viewer/script/format.js";
import { byId, element, refill } from "./dom.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { ChangeView, View } from "./view.js" */

/**
 * The amount of each thread name, and of each thread while it had that name, largest first.
 * @typedef {{name: string, amount: number, threads: [number, number][]}[]} ThreadNames
 * @type {(profile: Profile, amounts: Map<number, number>) => ThreadNames}
 */
export function threadNames({ contexts, compares }, amounts) {
  /** @type {Map<string, Map<number, number>>} */
  const names = new Map();
  for (const [at, amount] of amounts) {
    const { thread, track } = contexts[at];
    const own = names.get(thread) ?? new Map();
    names.set(thread, own.set(track, (own.get(track) ?? 0) + amount));
  }
  return [...names]
    .map(([name, own]) => {
      // Ids differ from one recording to the next, so a comparison goes by name.
      const threads = compares ? [] : [...own].sort((a, b) => b[1] - a[1]);
      return { name, amount: [...own.values()].reduce((a, b) => a + b), threads };
    })
    .sort((a, b) => b.amount - a.amount);
}

/** @type {(view: View, profile: Profile, names: ThreadNames, total: number, change: ChangeView) => void} */
export function showThreads(view, profile, names, total, change) {
  const most = 300;
  const count = new Set(names.flatMap(({ threads }) => threads.map(([thread]) => thread))).size;
  byId("threads").hidden = names.length < 2 && count < 2 && !byId("threads").hasAttribute("open");
  byId("thread-count").textContent = count > 0 ? countOf(count, "thread") : "Threads";
  if (!byId("threads").hasAttribute("open")) return;
  /** @type {(text: string, amount: number, box: Partial<HTMLInputElement>) => HTMLElement} */
  const row = (text, amount, box) =>
    element("label", { className: box.type, title: text }, element("input", box), element("span", {}, text), element("small", {}, formatShare(amount, total)));
  const rows = names.slice(0, most).flatMap(({ name, amount, threads }) => {
    const checked = view.threads.includes(name);
    const onchange = () => change({ thread: -1, threads: checked ? view.threads.filter((other) => other !== name) : [...view.threads, name] });
    const singles = threads.slice(0, most).map(([thread, own]) =>
      row(profile.threads[thread].title, own, { type: "radio", name: `thread ${thread} ${name}`, checked: view.thread === thread, onchange: () => change({ threads: [], thread }) }),
    );
    if (threads.length > most) singles.push(element("small", {}, `The ${most} busiest of ${countOf(threads.length, "thread")}`));
    return [row(name || "(no name)", amount, { type: "checkbox", name: `name ${name}`, checked, onchange }), ...(threads.length > 1 ? singles : [])];
  });
  refill(byId("thread-list"), names.length > most ? [...rows, element("small", {}, `The ${most} busiest of ${names.length} names`)] : rows);
}
