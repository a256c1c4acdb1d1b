// Writes a view as a pipeline that gives the same figures.

/** @import { Profile } from "./profile.js" */
/** @import { View } from "./view.js" */

/**
 * Returns a YAML-quoted pattern that matches exactly these texts. Control characters and stray bytes are already
 * escaped in RE2's syntax.
 * @type {(texts: string[]) => string}
 */
function exactly(texts) {
  const escaped = texts.map((text) => text.replace(/\\x[0-9a-f]{2}|[\\^$.*+?()[\]{}|]/gi, (mark) => (mark.length > 1 ? mark : `\\${mark}`)));
  return quoted(escaped.length === 1 ? `^${escaped[0]}$` : `^(${escaped.join("|")})$`);
}

/**
 * Quotes a text for YAML, and escapes `${`, which would start a variable.
 * @type {(text: string) => string}
 */
const quoted = (text) => `'${text.replaceAll("'", "''").replaceAll("${", () => "$${")}'`;

/** @type {(time: number) => string} */
function exactDuration(time) {
  const power = [3, 2, 1].find((power) => time % 1000 ** power === 0) ?? 0;
  return `${time / 1000 ** power}${["ns", "us", "ms", "s"][power]}`;
}

/** @type {(view: View, profile: Profile) => string} */
export function pipelineFor(view, profile) {
  const filters = [
    ...(view.range ? [`time_range: {from: ${exactDuration(view.range[0])}, to: ${exactDuration(view.range[1])}}`] : []),
    ...(view.threads.length > 0 ? [`select: {thread: ${exactly(view.threads)}}`] : []),
    ...(/^\d+$/.test(view.tid) ? [`select: {tid: ${view.tid}}`] : []),
    ...view.labels.map(([key, value]) => `select: {label: ${quoted(key)}, value: ${exactly([value])}}`),
    ...view.focus.map((name) => `focus: ${exactly([name])}`),
    ...(view.hide.length > 0 ? [`hide: ${exactly(view.hide)}`] : []),
  ];
  const comparison = profile.compare ? `, compare: ${profile.compare}` : profile.normalizes ? ", normalize: true" : "";
  const options = `metric: ${quoted(profile.metrics[view.metric].name)}${comparison}`;
  return [
    "# stackpipe run view.yaml PROFILE",
    "# Any filters that made this page go before these.",
    "version: 1",
    "readers: [auto]",
    ...(profile.compares ? ["baseline: [auto: BASELINE] # Put the path of the earlier profile here."] : []),
    ...(filters.length > 0 ? ["filters:", ...filters.map((filter) => `  - ${filter}`)] : []),
    "writers:",
    `  - top: {${options}}`,
    `  - html: {path: view.html, ${options}}`,
    "",
  ].join("\n");
}
