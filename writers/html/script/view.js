// The user's choices. They are stored in the URL's fragment, so that a view can be reloaded and shared.

/** @import { Profile } from "./profile.js" */

/**
 * @typedef {object} View
 * @property {number} metric
 * @property {string[]} threads The selected thread names. An empty list means all.
 * @property {string} tid
 * @property {[string, string][]} labels
 * @property {[number, number] | null} range In nanoseconds. The end is exclusive.
 * @property {string[]} focus Names of functions that a sample must all have.
 * @property {string[]} hide
 * @property {string} graph "top-down", "inverted" or "time".
 * @property {number[]} zoom The entries that lead to a box. A negative step is a grey box: the children from that one on.
 * @property {number} chosen An entry, or -1.
 * @property {string} search
 * @property {string} sort A column's key, with a minus in front for the smallest first.
 *
 * @typedef {(changes: Partial<View>, how?: "push" | "replace") => void} ChangeView
 */

export const graphKinds = ["top-down", "inverted", "time"];

/**
 * Ignores values that do not fit the profile, as the fragment may have been edited.
 * @type {(fragment: string, profile: Profile) => View}
 */
export function readView(fragment, profile) {
  const given = new URLSearchParams(fragment.replace(/^#/, ""));
  const text = (/** @type {string} */ key) => given.get(key) ?? "";
  const numbers = (/** @type {string} */ key) => text(key).split("_").filter(Boolean).map(Number).filter(Number.isInteger);
  const named = profile.metrics.findIndex(({ name }) => name === text("metric"));
  const metric = named >= 0 ? named : profile.metric;
  const { hasTime } = profile.metrics[metric];
  const [from, to] = numbers("range");
  const [chosen] = numbers("function");
  return {
    metric,
    threads: given.getAll("thread"),
    tid: text("tid"),
    labels: [...given].filter(([key]) => key.startsWith("label.")).map(([key, value]) => [key.slice("label.".length), value]),
    range: hasTime && from >= 0 && to > from ? snapRange(profile, from, to) : null,
    focus: given.getAll("focus"),
    hide: given.getAll("hide"),
    graph: graphKinds.slice(0, hasTime ? 3 : 2).find((kind) => kind === text("graph")) ?? graphKinds[0],
    zoom: numbers("zoom"),
    chosen: profile.entries[chosen]?.isThread === false ? chosen : -1,
    search: text("search"),
    sort: text("sort"),
  };
}

/** @type {(view: View, profile: Profile) => string} */
export function writeView(view, profile) {
  const single = {
    metric: view.metric === profile.metric ? "" : profile.metrics[view.metric].name,
    tid: view.tid,
    range: view.range?.join("_") ?? "",
    graph: view.graph === graphKinds[0] ? "" : view.graph,
    zoom: view.zoom.join("_"),
    function: view.chosen < 0 ? "" : String(view.chosen),
    search: view.search,
    sort: view.sort,
  };
  const lists = [
    ...view.threads.map((name) => ["thread", name]),
    ...view.labels.map(([key, value]) => [`label.${key}`, value]),
    ...view.focus.map((name) => ["focus", name]),
    ...view.hide.map((name) => ["hide", name]),
  ];
  return `#${new URLSearchParams([...Object.entries(single).filter(([, value]) => value !== ""), ...lists])}`;
}

/**
 * Widens a range to whole slices, within which the page knows no times.
 * @type {(profile: Profile, from: number, to: number) => [number, number]}
 */
export function snapRange(profile, from, to) {
  const step = profile.sliceLength || 1;
  const start = Math.floor(Math.max(0, from) / step) * step;
  return [start, Math.max(start + step, Math.ceil(to / step) * step)];
}

/**
 * A key that is equal for two views that select the same samples.
 * @type {(view: View) => string}
 */
export const selectionKey = ({ metric, threads, tid, labels, range, focus, hide }) => JSON.stringify([metric, threads, tid, labels, range, focus, hide]);

/** @type {Partial<View>} */
export const noSelection = { threads: [], tid: "", labels: [], range: null, focus: [], hide: [] };

/** @type {(view: View) => boolean} */
export const selectsAll = (view) => selectionKey(view) === selectionKey({ ...view, ...noSelection });
