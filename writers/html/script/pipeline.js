// Writes a view as a pipeline that gives the same figures.

/** @import { Entry, Profile, Thread } from "../../viewer/script/profile.js" */
/** @import { Range } from "../../viewer/script/selection.js" */
/** @import { View } from "./view.js" */

/**
 * Returns an RE2 pattern for a text. The page spells a control character or a stray byte as `\x1b`, which may also be
 * the text itself, so the pattern takes both.
 * @type {(text: string) => string}
 */
const escaped = (text) =>
  text.replace(/\\x([0-9a-f]{2})|[\\^$.*+?()[\]{}|]/g, (mark, code) => (code ? `(\\${mark}|${code < "80" ? mark : "\\C"})` : `\\${mark}`));

/**
 * Quotes a text for YAML, and escapes `${`, which would start a variable.
 * @type {(text: string) => string}
 */
const quoted = (text) => `'${text.replaceAll("'", "''").replaceAll("${", () => "$${")}'`;

/** @type {(...texts: string[]) => string} */
const exactly = (...texts) => quoted(texts.length === 1 ? `^${escaped(texts[0])}$` : `^(${texts.map(escaped).join("|")})$`);

/** @type {(time: number) => string} */
function exactDuration(time) {
  const power = [3, 2, 1].find((power) => time % 1000 ** power === 0) ?? 0;
  return `${time / 1000 ** power}${["ns", "us", "ms", "s"][power]}`;
}

/** @type {(range: Range, more?: string) => string} */
const timeRange = ([from, to], more = "") => `time_range: {from: ${exactDuration(from)}, to: ${exactDuration(to)}${more}}`;

/** @type {(view: View) => string[]} */
function timeFilters({ range, against }) {
  if (!range || !against) return range ? [timeRange(range)] : [];
  return [timeRange(range, ", side: profile"), against === "rest" ? timeRange(range, ", invert: true, side: baseline") : timeRange(against, ", side: baseline")];
}

/** @type {(thread: Thread) => string} */
function threadFilter({ input, pid, tid, names }) {
  const options = [input && `input: ${quoted(`(^|/)${escaped(input)}$`)}`, pid && `pid: ${pid}`, tid === null ? `thread: ${exactly(...names)}` : `tid: ${tid}`];
  return `select: {${options.filter(Boolean).join(", ")}}`;
}

/** @type {(entry: Entry) => string} */
function functionOptions({ name, file, line, hasNamesake }) {
  // A frame without a name is shown as `[unknown]`.
  const match = name === "[unknown]" ? exactly(name, "") : exactly(name);
  return hasNamesake ? `{match: ${match}, file: ${exactly(file)}, start_line: ${line}}` : match;
}

/** @type {(view: View, profile: Profile) => string} */
export function pipelineFor(view, profile) {
  const { preamble = "version: 1\n", readers = ["auto"], baseline = profile.compares ? ["auto"] : [], filters = [] } = profile.recipe ?? {};
  const comparesItself = view.against || view.versus;
  const own = [
    ...timeFilters(view),
    ...(view.versus?.slice(1) ?? []).map((value, at) => `select: {label: ${quoted(view.versus?.[0] ?? "")}, value: ${exactly(value)}, side: ${at === 0 ? "baseline" : "profile"}}`),
    ...(view.threads.length > 0 ? [`select: {thread: ${exactly(...view.threads)}}`] : []),
    ...(view.thread >= 0 ? [threadFilter(profile.threads[view.thread])] : []),
    ...view.labels.map(([key, value]) => `select: {label: ${quoted(key)}, value: ${exactly(value)}}`),
    ...view.focus.map((entry) => `focus: ${functionOptions(profile.entries[entry])}`),
    ...view.hide.map((entry) => `hide: ${functionOptions(profile.entries[entry])}`),
  ];
  const earlier = comparesItself ? readers : baseline;
  const comparison = profile.compare && !comparesItself ? `, compare: ${profile.compare}` : "";
  const scaling = comparesItself || (profile.normalizes && profile.compare !== "share") ? ", normalize: true" : "";
  const options = `metric: ${quoted(profile.metrics[view.metric].name)}${comparison}${scaling}`;
  /** @type {(key: string, entries: string[]) => string[]} */
  const section = (key, entries) => (entries.length > 0 ? [`${key}:`, ...entries.map((entry) => `  - ${entry}`)] : []);
  return [
    `# stackpipe run view.yaml PROFILE${earlier.length > 0 ? ` --baseline ${comparesItself ? "PROFILE" : "EARLIER"}` : ""}`,
    profile.recipe ? "# Paths here have lost their folders." : "# The page does not hold the readers' options and the filters that made it. Put them in first.",
    preamble.trimEnd(),
    ...section("readers", readers),
    ...section("baseline", earlier),
    ...section("filters", [...filters, ...own]),
    ...section("writers", [`top: {${options}${view.versus ? ", granularity: name" : ""}}`, `html: {path: view.html, ${options}${profile.root === "thread" ? "" : `, root: ${profile.root}`}}`]),
    "",
  ].join("\n");
}
