// Tells whether a change exceeds the noise.

/** @import { Selection } from "../../viewer/script/selection.js" */
/** @import { Box } from "./boxes.js" */

// A margin of 3.5 standard deviations is wide, because a graph has thousands of boxes.
const deviations = 3.5;

/**
 * Judges a part of a function's total or self cost.
 *
 * Against a baseline, noise_bands.cpp has worked out a band for the function: the lowest and highest ratio of after to before
 * that count as noise, the weight of a sample, and the function's amount on both sides together. A part has that noise,
 * plus sampling noise that grows as the part gets smaller. Two ranges of one recording have only sampling noise.
 * @type {(selection: Selection, amounts: {now: number, before: number}, entry: number, ofSelf: boolean) => boolean}
 */
export function isNoise(selection, { now, before }, entry, ofSelf) {
  const { profile, metric } = selection;
  if (!profile.compares) {
    const [own, other] = [selection.now.sampleWeight, selection.before?.sampleWeight ?? 0];
    // If nothing changed, both sides estimate this amount.
    const pooled = (now * other + before * own) / (own + other || 1);
    const variance = (own + other) * pooled * Math.max(0, 1 - pooled / selection.now.total[0]);
    return profile.metrics[metric].isSampled && Math.abs(now - before) <= deviations * Math.sqrt(variance);
  }
  const band = profile.noise[metric][entry]?.[Number(ofSelf)];
  if (!band) return true;
  const [low, high, sampleWeight, whole] = band;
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
