// Tells whether a box's change exceeds the noise, from the bands that noise_bands.cpp works out for each function.

/** @import { Box } from "./boxes.js" */
/** @import { Selection } from "./selection.js" */

/**
 * The lowest and highest ratio of after to before that count as noise, the weight of a sample, and the function's
 * amount on both sides together.
 * @typedef {[number, number, number, number]} NoiseBand
 */

/**
 * A box is a part of its function's total, or in an inverted graph of the running function's self cost. It has that
 * function's noise, plus sampling noise that grows as the part gets smaller.
 * @type {(box: Box, selection: Selection) => boolean}
 */
export function isWithinNoise(box, { profile, metric }) {
  const isInverted = box.leaves.length > 0;
  let owner = box;
  while (isInverted && owner.parent && owner.parent.entry >= 0) owner = owner.parent;
  const band = profile.noise[metric][owner.entry]?.[isInverted ? 1 : 0];
  if (!band) return true;
  const [low, high, sampleWeight, whole] = band;
  const { now, before } = box;
  const variance = sampleWeight * (now / profile.runs[0] + before / profile.runs[1]) * Math.max(0, 1 - (now + before) / whole);
  // The margin is 3.5 standard deviations, because a graph has thousands of boxes.
  const margin = 3.5 * Math.sqrt(variance);
  return high >= 1e300 || (now - margin <= before * high && now + margin >= before * low);
}
