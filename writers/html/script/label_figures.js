// Computes the figures of `top --by` for a selection.

import { firstsOfNames } from "../../viewer/script/profile.js";
import { functionAt, select } from "../../viewer/script/selection.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { Choice } from "../../viewer/script/selection.js" */

/**
 * The same order as `is_naturally_before` in grouping.cpp: runs of digits go by their value.
 * @type {(a: string, b: string) => number}
 */
export function naturalOrder(a, b) {
  const [first, second] = [a, b].map((text) => text.replace(/0*(\d+)/g, (_, digits) => `0${String.fromCharCode(digits.length)}${digits}`));
  return first < second ? -1 : first > second ? 1 : a < b ? -1 : Number(a > b);
}

/**
 * The keys of the labels that have several values.
 * @type {(profile: Profile) => string[]}
 */
export function labelKeys({ contexts }) {
  const values = new Map();
  for (const [key, value] of contexts.flatMap(({ labels }) => labels)) values.set(key, (values.get(key) ?? new Set()).add(value));
  return [...values].filter(([, own]) => own.size > 1).map(([key]) => key).sort();
}

/**
 * Each function's self or total cost for each value of a label. Functions go by name. The selection's own choice of a value is ignored.
 * @typedef {{values: string[], wholes: number[], rows: Map<number, Float64Array>}} Breakdown
 * @type {(profile: Profile, choice: Choice, key: string, part: "self" | "total") => Breakdown}
 */
export function breakdownOf(profile, choice, key, part) {
  const { contexts, rows, tree, entries } = profile;
  const absent = `[no ${key}]`;
  const valueOf = contexts.map(({ labels }) => labels.filter(([own]) => own === key).map(([, value]) => value).join(",") || absent);
  const values = [...new Set(valueOf)].sort((a, b) => Number(a === absent) - Number(b === absent) || naturalOrder(a, b));
  const columnOf = valueOf.map((value) => values.indexOf(value));
  const { shown, forEachRow } = select(profile, { ...choice, against: null, versus: null, labels: choice.labels.filter(([own]) => own !== key) });
  const firsts = firstsOfNames(entries);
  /** @type {Breakdown} */
  const found = { values, wholes: values.map(() => 0), rows: new Map() };
  const lastRow = new Int32Array(entries.length).fill(-1);
  forEachRow((row, amount) => {
    const column = columnOf[rows.context[row]];
    found.wholes[column] += amount;
    let node = shown[rows.node[row]];
    do {
      const entry = firsts[functionAt(profile, node)];
      const cells = found.rows.get(entry) ?? new Float64Array(values.length);
      found.rows.set(entry, cells);
      if (lastRow[entry] !== row) cells[column] += amount;
      lastRow[entry] = row;
      node = shown[tree.parent[node]];
    } while (part === "total" && node !== 0 && !entries[tree.entry[node]].isThread);
  });
  return found;
}
