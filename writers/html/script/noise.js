// Tells whether a change exceeds the noise.

import { totalsOnSide } from "./figures.js";

/** @import { Selection } from "../../viewer/script/selection.js" */
/** @import { Box } from "./boxes.js" */
/** @import { Totals } from "./figures.js" */
/** @typedef {{now: number, before: number}} Amounts */

/**
 * For each side: the unscaled values, the samples, and the squares of the samples' weights, by function and in all.
 * @type {WeakMap<Selection, {byFunction: Totals, whole: number}[][]>}
 */
const samplings = new WeakMap();

/** @type {(selection: Selection) => {byFunction: Totals, whole: number}[][]} */
function samplingOf(selection) {
  const [counts, values] = [0, selection.metric].map((metric) => selection.profile.rows.values[metric]);
  /** @type {((row: number) => number)[]} */
  const figures = [(row) => values[row], (row) => counts[row], (row) => counts[row] && values[row] ** 2 / counts[row]];
  const known = samplings.get(selection) ?? figures.map((figure) => selection.sidesOf(figure).flatMap((side) => (side ? [{ byFunction: totalsOnSide(selection, side), whole: side.total[0] }] : [])));
  samplings.set(selection, known);
  return known;
}

/**
 * The chance that a standard normal variable exceeds `score`, by Laplace's continued fraction. It is exact enough above 2.
 * @type {(score: number) => number}
 */
function upperTail(score) {
  let fraction = score;
  for (let term = 40; term > 0; term--) fraction = score + term / fraction;
  return Math.exp(-(score ** 2) / 2) / Math.sqrt(2 * Math.PI) / fraction;
}

/**
 * Two parts of one profile have only sampling noise. This is the test of `Noise::band_of` under `normalize`.
 * @type {(selection: Selection, amounts: Amounts, entry: number, part: keyof Totals) => boolean}
 */
function isSamplingNoise(selection, { now, before }, entry, part) {
  if (!selection.profile.metrics[selection.metric].isSampled) return Math.abs(now - before) <= 1e-9 * before;
  const [values, counts, squares] = samplingOf(selection);
  const own = [now, (before * values[1].whole) / values[0].whole];
  const variance = own.reduce((sum, value, side) => {
    const [total, count, square] = [values, counts, squares].map((figure) => figure[side].byFunction[part][entry]);
    const fraction = value / total;
    return value > 0 && count > 0 ? sum + ((1 - (fraction * count) / counts[side].whole) * Math.max(square / total ** 2, 1 / count)) / fraction : sum;
  }, 0);
  const score = (now > 0 && before > 0 ? Math.abs(Math.log(now / before)) : 1) / Math.sqrt(variance);
  const risk = (0.05 / 4) * Math.max(1e-9, (own[0] + own[1]) / (values[0].whole + values[1].whole));
  return Math.abs(now - before) <= 1e-9 * before || !(score > 2 && upperTail(Math.min(score, 30)) < risk);
}

/**
 * Judges a part of a function's total or self cost.
 *
 * Against a baseline, noise_bands.cpp has worked out a band for the function: the lowest and highest ratio of after to before
 * that count as noise, the weight of a sample, and the function's amount on both sides together. A part has that noise,
 * plus sampling noise that grows as the part gets smaller.
 * @type {(selection: Selection, amounts: Amounts, entry: number, ofSelf: boolean) => boolean}
 */
export function isNoise(selection, { now, before }, entry, ofSelf) {
  const { profile, metric } = selection;
  if (!profile.compares) return isSamplingNoise(selection, { now, before }, entry, ofSelf ? "self" : "total");
  const band = profile.noise[metric][entry]?.[Number(ofSelf)];
  if (!band) return true;
  const [low, high, sampleWeight, whole] = band;
  // The margin is wide, because a graph has thousands of boxes.
  const deviations = 3.5;
  const margin = deviations * Math.sqrt(sampleWeight * (now / profile.runs[0] + before / profile.runs[1]) * Math.max(0, 1 - (now + before) / whole));
  return high >= 1e300 || (now - margin <= before * high && now + margin >= before * low);
}

/**
 * A box is a part of its function's total, or in an inverted graph of the running function's self cost.
 * @type {(box: Box, selection: Selection) => boolean}
 */
export function isWithinNoise(box, selection) {
  const isInverted = box.leaves.length > 0;
  let owner = box;
  while (isInverted && owner.parent && owner.parent.entry >= 0) owner = owner.parent;
  return isNoise(selection, box, owner.entry, isInverted);
}
