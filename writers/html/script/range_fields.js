// The two fields in which a time range is typed.

import { formatMoment } from "../../viewer/script/format.js";
import { snapRange } from "../../viewer/script/selection.js";
import { byId, inputById } from "./dom.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { Range } from "../../viewer/script/selection.js" */

/** @type {Record<string, number>} */
const units = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, "": 1e9, min: 6e10 };

/**
 * Returns the range, null for two empty texts, or a sentence that says what is wrong.
 * @type {(texts: string[], profile: Profile) => Range | null | string}
 */
export function readRange(texts, profile) {
  const [from, to] = texts.map((text) => {
    const [, number, unit] = text.trim().toLowerCase().match(/^((?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)\s*([a-zµ]*)$/) ?? [];
    return text.trim() === "" ? null : Math.round(Number(number) * units[unit]);
  });
  const wrong = [from, to].findIndex((time) => time !== null && !Number.isFinite(time));
  if (wrong >= 0) return `“${texts[wrong].trim()}” is not a time. Give seconds since the start, such as 1.5, or add a unit, as in 200 ms.`;
  if (from !== null && from >= profile.duration) return `The recording ends at ${formatMoment(profile.duration, profile.duration / 1e4)}.`;
  if (to !== null && to <= (from ?? 0)) return "The end must be after the start.";
  return from === null && to === null ? null : snapRange(profile, from ?? 0, Math.min(to ?? Infinity, profile.duration));
}

export class RangeFields {
  /**
   * @param {Profile} profile
   * @param {string[]} ids
   * @param {(range: Range | null) => void} choose
   */
  constructor(profile, ids, choose) {
    this.profile = profile;
    this.fields = ids.map(inputById);
    /** The range that the fields were last filled with. */
    this.shown = "";
    this.fields[1].placeholder = String(Number((profile.duration / 1e9).toPrecision(4)));
    for (const field of this.fields) {
      field.onchange = () => {
        const range = readRange(this.fields.map(({ value }) => value), profile);
        this.complain(typeof range === "string" ? `${range} The selection has not changed.` : "");
        if (typeof range !== "string") choose(range);
      };
    }
  }

  /** @type {(message: string) => void} */
  complain(message) {
    byId("range-error").textContent = message;
    for (const field of this.fields) field.setAttribute("aria-invalid", String(message !== ""));
  }

  /** @type {(range: Range | null) => void} */
  show(range) {
    // Text that is being corrected must stay.
    if (String(range) === this.shown) return;
    this.shown = String(range);
    this.complain("");
    // The field of an open end stays empty, so that what the user types is not mixed with filled-in digits.
    const [from, to] = range ?? [0, Infinity];
    this.fields[0].value = from > 0 ? String(from / 1e9) : "";
    this.fields[1].value = to < this.profile.duration ? String(to / 1e9) : "";
  }
}
