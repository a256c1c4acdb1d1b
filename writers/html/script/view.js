// The user's choices. They are stored in the URL's fragment, so that a view can be reloaded and shared. The fragment names
// functions and threads and does not number them, so that a link means the same on another report.

import { matchByName, titleOf } from "../../viewer/script/profile.js";
import { noSelection, snapRange } from "../../viewer/script/selection.js";

/** @import { Entry, Profile } from "../../viewer/script/profile.js" */
/** @import { Choice, Range } from "../../viewer/script/selection.js" */

/**
 * @typedef {object} Looks
 * @property {string} graph "top-down", "inverted" or "time".
 * @property {boolean} showsHeat Whether time is shown as a heat map.
 * @property {number[]} zoom The entries that lead to a box. A negative step is a grey box: the children from that one on.
 * @property {number} chosen An entry, or -1.
 * @property {string} by The label whose values the second table shows. Empty for the first label.
 * @property {string} search
 * @property {string} sort A column's heading, with a minus in front for the smallest first.
 * @property {string[]} missing What the fragment names and the profile lacks.
 *
 * @typedef {Choice & Looks} View
 * @typedef {(changes: Partial<View>, how?: "push" | "replace") => void} ChangeView
 */

export const graphKinds = ["top-down", "inverted", "time"];

/**
 * A hash of 44 bits. A zoom has dozens of steps, whose names would make the link too long.
 * @type {(entry: Entry) => string}
 */
function hashOf(entry) {
  const title = titleOf(entry);
  let hash = Number(entry.isThread);
  for (let at = 0; at < title.length; at++) hash = (hash * 257 + title.charCodeAt(at)) % 17592186044399;
  return hash.toString(36);
}

/** @type {WeakMap<Profile["tree"], Map<string, number>>} */
const entriesByHash = new WeakMap();

/**
 * Follows the steps as far as the profile has them.
 * @type {(steps: string[], profile: Profile) => number[]}
 */
function readZoom(steps, profile) {
  if (steps.length === 0) return [];
  // In reverse, so that the first of the entries that go by one name wins.
  const entries = entriesByHash.get(profile.tree) ?? new Map(profile.entries.map((entry, at) => /** @type {const} */ ([hashOf(entry), at])).reverse());
  entriesByHash.set(profile.tree, entries);
  const zoom = steps.map((step) => (/^-[1-9]\d*$/.test(step) ? Number(step) : (entries.get(step) ?? NaN)));
  return zoom.includes(NaN) ? zoom.slice(0, zoom.findIndex(Number.isNaN)) : zoom;
}

/**
 * Leaves out what does not fit the profile, as the fragment may have been edited, or made for another report.
 * It also sets whether the profile's functions go by name, as that depends on the view.
 * @type {(fragment: string, profile: Profile) => View}
 */
export function readView(fragment, profile) {
  const given = new URLSearchParams(fragment.replace(/^#/, ""));
  const text = (/** @type {string} */ key) => given.get(key) ?? "";
  /** @type {string[]} */
  const missing = [];
  /** @type {(key: string, noun: string, indexOf: (name: string) => number) => number[]} */
  const indexes = (key, noun, indexOf) => given.getAll(key).map((name) => (indexOf(name) < 0 && missing.push(`the ${noun} ${name}`), indexOf(name))).filter((at) => at >= 0);
  const sides = given.getAll("versus");
  const hasLabel = (/** @type {string} */ value) => profile.contexts.some(({ labels }) => labels.some((own) => own[0] === sides[0] && own[1] === value));
  const versus = sides.length === 3 && !profile.compares && sides.slice(1).every(hasLabel) ? /** @type {[string, string, string]} */ (sides) : null;
  if (sides.length > 0 && !versus) missing.push(`the ${sides[0]} ${sides.slice(1).join(" or ")}`);
  matchByName(profile, profile.comparesVersions || versus !== null);
  const threads = given.getAll("thread").filter((name) => profile.contexts.some(({ thread }) => thread === name) || !missing.push(`the thread ${name}`));
  const functions = (/** @type {string} */ key) => indexes(key, "function", (title) => profile.entries.findIndex((entry) => !entry.isThread && titleOf(entry) === title));

  const [metric = profile.metric] = indexes("metric", "metric", (wanted) => profile.metrics.findIndex(({ name }) => name === wanted));
  const [thread = -1] = indexes("only", "thread", (wanted) => profile.threads.findIndex(({ title, isBaseline }) => title === wanted && !isBaseline));
  const { hasTime } = profile.metrics[metric];
  /** @type {(key: string) => Range | null} */
  const rangeIn = (key) => {
    const [from, to] = text(key).split("_").map(Number);
    return hasTime && from >= 0 && to > from && Number.isFinite(to) ? snapRange(profile, from, to) : null;
  };
  const range = rangeIn("range");
  const steps = text("zoom").split("_").filter(Boolean);
  const zoom = readZoom(steps, profile);
  if (zoom.length < steps.length) missing.push("the frame to zoom to");
  return {
    metric,
    threads,
    thread,
    labels: [...given].filter(([key]) => key.startsWith("label.")).map(([key, value]) => [key.slice("label.".length), value]),
    range,
    against: !range || profile.compares || versus ? null : text("against") === "rest" ? "rest" : rangeIn("against"),
    versus,
    by: text("by"),
    focus: functions("focus"),
    hide: functions("hide"),
    graph: graphKinds.slice(0, hasTime ? 3 : 2).find((kind) => kind === text("graph")) ?? graphKinds[0],
    showsHeat: text("time") === "heat",
    zoom,
    chosen: functions("function")[0] ?? -1,
    search: text("search"),
    sort: text("sort"),
    missing: [...new Set(missing)],
  };
}

/** @type {(view: View, profile: Profile) => string} */
export function writeView(view, profile) {
  const title = (/** @type {number} */ entry) => titleOf(profile.entries[entry]);
  const single = {
    metric: view.metric === profile.metric ? "" : profile.metrics[view.metric].name,
    only: profile.threads[view.thread]?.title ?? "",
    range: view.range?.join("_") ?? "",
    against: view.range ? [view.against ?? []].flat().join("_") : "",
    graph: view.graph === graphKinds[0] ? "" : view.graph,
    time: view.showsHeat ? "heat" : "",
    zoom: view.zoom.map((step) => (step < 0 ? step : hashOf(profile.entries[step]))).join("_"),
    function: view.chosen < 0 ? "" : title(view.chosen),
    by: view.by,
    search: view.search,
    sort: view.sort,
  };
  const lists = [
    ...view.threads.map((name) => ["thread", name]),
    ...view.labels.map(([key, value]) => [`label.${key}`, value]),
    ...(view.versus ?? []).map((part) => ["versus", part]),
    ...view.focus.map((entry) => ["focus", title(entry)]),
    ...view.hide.map((entry) => ["hide", title(entry)]),
  ];
  return `#${new URLSearchParams([...Object.entries(single).filter(([, value]) => value !== ""), ...lists])}`;
}

/**
 * A key that is equal for two views that select the same samples.
 * @type {(view: View) => string}
 */
export const selectionKey = ({ metric, threads, thread, labels, range, against, versus, focus, hide }) => JSON.stringify([metric, threads, thread, labels, range, against, versus, focus, hide]);

/** @type {(view: View) => boolean} */
export const selectsAll = (view) => selectionKey(view) === selectionKey({ ...view, ...noSelection });
