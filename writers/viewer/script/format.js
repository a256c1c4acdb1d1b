// Formats amounts as the terminal output does.

/** @import { Metric } from "./profile.js" */

/** @type {[number, string][]} */
const timeUnits = [[1, "ns"], [1e3, "µs"], [1e6, "ms"], [1e9, "s"], [6e10, "min"], [3.6e12, "h"]];
/** @type {[number, string][]} */
const sizeUnits = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"].map((symbol, power) => [1024 ** power, symbol]);

/**
 * `toFixed`, but a number that lies exactly between two results gets the even one, as it does in C++.
 * @type {(number: number, places: number) => string}
 */
function fixed(number, places) {
  const isTie = Math.abs(number * 2 ** (places + 1)) % 2 === 1;
  const towardZero = Math.trunc(number * 10 ** places);
  return (isTie && towardZero % 2 === 0 ? towardZero / 10 ** places : number).toFixed(places);
}

/** @type {(number: number, digits: number) => number} */
function significant(number, digits) {
  const places = digits - 1 - Math.floor(Math.log10(Math.abs(number) || 1));
  return Number(fixed(number, Math.min(100, Math.max(0, places))));
}

/** @type {(amount: number, units: [number, string][]) => string} */
function inLargestUnit(amount, units) {
  const [size, symbol] = units.findLast(([size]) => amount >= size) ?? units[0];
  const scaled = amount / size;
  return `${significant(scaled, scaled < 100 ? 3 : scaled < 9999 ? 4 : 12)} ${symbol}`;
}

/** @type {(nanoseconds: number) => string} */
export const formatDuration = (nanoseconds) => inLargestUnit(nanoseconds, timeUnits);

/** @type {(number: number) => string} */
export const formatNumber = (number) => number.toLocaleString("en-US", { maximumFractionDigits: 2 });

/** @type {(count: number, noun: string) => string} */
export const countOf = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;

/**
 * Formats an amount. A plain count gets no unit.
 * @type {(amount: number, metric: Metric) => string}
 */
export function formatBare(amount, metric) {
  if (metric.nanoseconds > 0) return formatDuration(amount * metric.nanoseconds);
  return metric.bytes > 0 ? inLargestUnit(amount * metric.bytes, sizeUnits) : formatNumber(amount);
}

/** @type {(amount: number, metric: Metric) => string} */
export function formatAmount(amount, metric) {
  if (metric.nanoseconds > 0 || metric.bytes > 0) return formatBare(amount, metric);
  const isOne = amount === 1 && ["samples", "records", "counts"].includes(metric.unit);
  return `${formatNumber(amount)} ${isOne ? metric.unit.slice(0, -1) : metric.unit}`;
}

/** @type {(part: number, whole: number) => string} */
export function formatShare(part, whole) {
  const share = whole > 0 ? part / whole : 0;
  if (share <= 0 || share >= 1) return share <= 0 ? "0%" : "100%";
  if (share < 0.00995) return share < 0.00001 ? "<0.001%" : `${significant(100 * share, 2).toPrecision(2)}%`;
  return share >= 0.9995 ? ">99.9%" : `${fixed(100 * share, 1)}%`;
}

/**
 * Says "new" or "gone" only if the function is entirely absent from the other side.
 * @type {(before: number, after: number, isOnBothSides?: boolean) => string}
 */
export function formatChange(before, after, isOnBothSides = false) {
  if (before === after) return "same";
  if (before === 0) return isOnBothSides ? "from 0" : "new";
  if (after === 0 && !isOnBothSides) return "gone";
  return `${after > before ? "+" : ""}${fixed((100 * (after - before)) / before, 1)}%`;
}

/** @type {(difference: number, metric: Metric) => string} */
export const formatDifference = (difference, metric) => (difference > 0 ? "+" : difference < 0 ? "-" : "") + formatBare(Math.abs(difference), metric);

/**
 * Formats a time with enough digits to tell it from another that is `step` away.
 * @type {(time: number, step: number) => string}
 */
export function formatMoment(time, step) {
  const [size, symbol] = timeUnits.slice(0, 4).findLast(([size]) => Math.max(time, step) >= size) ?? timeUnits[0];
  const places = Math.min(9, Math.max(0, Math.ceil(-Math.log10(step / size))));
  return `${Number((time / size).toFixed(places))} ${symbol}`;
}

/**
 * "from 1.2 s to 1.25 s", with enough digits to tell the ends apart.
 * @type {(range: [number, number]) => string}
 */
export const formatRange = ([from, to]) => `from ${formatMoment(from, (to - from) / 100)} to ${formatMoment(to, (to - from) / 100)}`;

/**
 * The largest of 1, 2, 5, 10 and so on that is at most `limit`, or 1.
 * @type {(limit: number) => number}
 */
export function roundStep(limit) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, limit)));
  return power * (limit >= 5 * power ? 5 : limit >= 2 * power ? 2 : 1);
}
