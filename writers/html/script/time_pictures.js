// The two pictures of the selection's value over the whole recording: a strip of bars, and a heat map.

import { formatDuration, formatMoment, roundStep } from "../../viewer/script/format.js";
import { ticksIn } from "../../viewer/script/time_order.js";
import { themeColour } from "./dom.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { Range } from "../../viewer/script/selection.js" */

/**
 * @typedef {object} TimePicture
 * @property {number} step The time that one bar or cell stands for.
 * @property {number} height
 * @property {string} hint
 * @property {(x: number, y: number) => number} indexAt The bar or cell at a point.
 * @property {(pen: CanvasRenderingContext2D, values: Float64Array, colourAt: (index: number) => string) => void} draw
 */

/**
 * Draws a time axis with round labels along the top of a canvas.
 * @type {(pen: CanvasRenderingContext2D, range: Range, pixels: number) => void}
 */
export function drawAxis(pen, [from, to], pixels) {
  const { step, times } = ticksIn([from, to], pixels);
  pen.fillStyle = themeColour("faint");
  for (const time of times) {
    const x = ((time - from) / (to - from)) * pixels;
    const label = time === 0 ? "0" : formatMoment(time, step);
    pen.fillRect(x, 2, 1, 13);
    if (x + 4 + pen.measureText(label).width < pixels) pen.fillText(label, x + 4, 12);
  }
}

const axisHeight = 18;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

/** @type {(values: Float64Array) => number} */
const highestOf = (values) => values.reduce((a, b) => Math.max(a, b), 0);

/** @type {(profile: Profile, pixels: number) => TimePicture} */
export function strip({ duration, sliceLength, rows }, pixels) {
  // Bars that are finer than the samples would show gaps where there was work.
  const least = Math.max((3 * duration) / pixels, Math.min(duration / 50, (4 * duration) / rows.time.length));
  const step = (sliceLength || 1) * roundStep((2 * least) / (sliceLength || 1));
  const [height, scale] = [58, (step / duration) * pixels];
  return {
    step,
    height,
    hint: `A bar is ${formatDuration(step)}.`,
    indexAt: (x) => clamp(Math.floor(x / scale), 0, Math.ceil(duration / step) - 1),
    draw(pen, values, colourAt) {
      const highest = highestOf(values);
      values.forEach((value, at) => {
        const bar = Math.max(1, ((height - axisHeight) * value) / highest || 0);
        pen.fillStyle = colourAt(at);
        pen.globalAlpha = value > 0 ? 1 : 0.3;
        pen.fillRect(Math.round(at * scale), height - bar, Math.round((at + 1) * scale) - Math.round(at * scale), bar);
      });
      pen.globalAlpha = 1;
      drawAxis(pen, [0, duration], pixels);
    },
  };
}

/**
 * Each column is a second, which runs from top to bottom, so that work that repeats forms a pattern. The columns of a
 * long recording are 10, 100 or more seconds.
 * @type {(profile: Profile, pixels: number) => TimePicture}
 */
export function heatMap({ duration, sliceLength }, pixels) {
  const [left, height] = [56, 200];
  let column = 1e9;
  while (duration / column > (pixels - left) / 2 || column < 10 * sliceLength) column *= 10;
  const step = Math.max(column / 50, sliceLength);
  const [rows, columns] = [column / step, Math.ceil(duration / column)];
  const [cellWidth, cellHeight] = [Math.min(120, (pixels - left) / columns), height / rows];
  return {
    step,
    height: axisHeight + height,
    hint: `A column is ${formatDuration(column)}, from top to bottom, and a cell ${formatDuration(step)}.`,
    indexAt: (x, y) => Math.min(Math.ceil(duration / step) - 1, Math.max(0, Math.floor((x - left) / cellWidth)) * rows + clamp(Math.floor((y - axisHeight) / cellHeight), 0, rows - 1)),
    draw(pen, values, colourAt) {
      const highest = highestOf(values);
      values.forEach((value, at) => {
        const [x, next] = [0, 1].map((edge) => Math.round(left + (Math.floor(at / rows) + edge) * cellWidth));
        pen.fillStyle = colourAt(at);
        pen.globalAlpha = value > 0 ? 0.15 + (0.85 * value) / highest : 0.04;
        pen.fillRect(x, axisHeight + (at % rows) * cellHeight, next - x - (cellWidth > 8 ? 1 : 0), cellHeight);
      });
      pen.globalAlpha = 1;
      pen.fillStyle = themeColour("faint");
      const every = roundStep(120 / cellWidth + 1);
      for (let at = 0; at < columns; at += every) pen.fillText(`${(at * column) / 1e9} s`, left + at * cellWidth, 12);
      for (let part = 0; part < 5; part++) pen.fillText(`+${(part * column) / 5e9} s`, 4, axisHeight + (part * height) / 5 + 9);
    },
  };
}
