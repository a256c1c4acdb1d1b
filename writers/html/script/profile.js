// Reads the data that page_data.cpp writes.

import { withoutTemplateArguments } from "./format.js";

/**
 * @typedef {{name: string, unit: string, nanoseconds: number, bytes: number, hasTime: boolean}} Metric
 *
 * @typedef {object} Entry A function, or the name of a thread.
 * @property {string} name
 * @property {string} shortName The name without its package path, outer namespaces and long template arguments.
 * @property {string} colour
 * @property {boolean} isThread
 * @property {string} file
 * @property {number} line The function's first line.
 * @property {boolean} hasNamesake
 * @property {string[]} more Its cells in the columns that hold only for the whole profile.
 * @property {[number, string][]} source
 *
 * @typedef {object} Context What the rows of one thread with one set of labels have in common.
 * @property {boolean} isBaseline
 * @property {number} input
 * @property {string} thread
 * @property {string | null} pid
 * @property {string | null} tid
 * @property {number[]} metrics The metrics that the samples count toward.
 * @property {[string, string][]} labels
 *
 * @typedef {object} Tree In preorder from the root, 0. A node's subtree is the nodes from it up to its `end`.
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Int32Array} entry
 * @property {Uint32Array} line
 *
 * @typedef {object} Rows Samples in time order, in nanoseconds.
 * @property {Float64Array} time
 * @property {Int32Array} context
 * @property {Int32Array} node
 * @property {Uint8Array} kind
 * @property {Float64Array} length 0 if a time range cannot cut the row.
 * @property {Float64Array} reach The length with which the row is drawn.
 * @property {Float64Array[]} values For each metric. The first counts samples.
 *
 * @typedef {object} Profile
 * @property {Metric[]} metrics
 * @property {number} metric The index of the metric that is shown first.
 * @property {boolean} compares
 * @property {boolean} normalizes
 * @property {"" | "sum" | "runs" | "share"} compare The option, if it was given.
 * @property {(import("./noise.js").NoiseBand[] | null)[][]} noise In a comparison: by metric and entry, for its total and self.
 * @property {[number, number]} runs The divisors of the profile's and the baseline's sums.
 * @property {number} minWidth
 * @property {number} sliceLength 0 if every sample has its own time.
 * @property {string[]} moreHeadings
 * @property {Entry[]} entries
 * @property {number} emptyEntry The entry that a stack without frames counts toward.
 * @property {Context[]} contexts
 * @property {Tree} tree
 * @property {Rows} rows
 * @property {number} duration
 */

export const rowKinds = { samples: 0, stretch: 1, slice: 2 };

/** Reads varints, which have seven bits in each byte. */
class NumberReader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  next() {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      number += (byte & 127) * scale;
      if (!(byte & 128)) return number;
    }
  }

  /** @type {<List extends Float64Array | Int32Array | Uint32Array | Uint8Array>(list: List, from?: number) => List} */
  fill(list, from = 0) {
    for (let i = from; i < list.length; i++) list[i] = this.next();
    return list;
  }

  text() {
    const size = this.next();
    return new TextDecoder().decode(this.bytes.subarray(this.at, (this.at += size)));
  }
}

/** @type {(reader: NumberReader) => Tree} */
function readTree(reader) {
  const size = reader.next() + 1;
  const [parent, end] = [new Int32Array(size), new Int32Array(size).fill(size)];
  for (let node = 1; node < size; node++) {
    let caller = node - 1;
    for (let up = reader.next(); up > 0; up--, caller = parent[caller]) end[caller] = node;
    parent[node] = caller;
  }
  return { parent, end, entry: reader.fill(new Int32Array(size).fill(-1), 1), line: reader.fill(new Uint32Array(size), 1) };
}

/** @type {(reader: NumberReader, metrics: Metric[]) => Rows} */
function readRows(reader, metrics) {
  const size = reader.next();
  const numbers = () => reader.fill(new Float64Array(size));
  const time = numbers();
  for (let i = 1; i < size; i++) time[i] += time[i - 1];
  const [context, node] = [reader.fill(new Int32Array(size)), reader.fill(new Int32Array(size))];
  const [kind, length, reach] = [reader.fill(new Uint8Array(size)), numbers(), numbers()];
  const values = metrics.map(() => {
    const amounts = numbers();
    for (let i = 0; i < size; i++) amounts[i] += reader.next() / 1e9;
    return amounts;
  });
  return { time, context, node, kind, length, reach, values };
}

/** @type {(stored: any[][]) => Entry[]} */
function readEntries(stored) {
  const counts = new Map();
  for (const [name, , colour] of stored) if (colour) counts.set(name, (counts.get(name) ?? 0) + 1);
  return stored.map(([name, qualifiers, colour, file, line, more, source]) => {
    const shortName = withoutTemplateArguments(qualifiers > 0 ? Array.from(name).slice(qualifiers).join("") : name);
    return { name, shortName, colour, isThread: !colour, file, line, hasNamesake: counts.get(name) > 1, more, source };
  });
}

/** @type {(bytes: Uint8Array) => Profile} */
export function readProfile(bytes) {
  const reader = new NumberReader(bytes);
  const tables = JSON.parse(reader.text());
  const tree = readTree(reader);
  const rows = readRows(reader, tables.metrics);
  const entries = readEntries(tables.entries);
  let emptyEntry = entries.findIndex(({ name, isThread }) => name === "[empty]" && !isThread);
  if (emptyEntry < 0) emptyEntry = entries.push(...readEntries([["[empty]", 0, "#d6d3d1", "", 0, [], []]])) - 1;
  /** @type {(stored: any[]) => Context} */
  const readContext = ([isBaseline, input, thread, pid, tid, metrics, labels]) => ({ isBaseline, input, thread, pid, tid, metrics, labels });
  let duration = 1;
  for (let i = 0; i < rows.time.length; i++) {
    duration = Math.max(duration, rows.time[i] + (rows.kind[i] === rowKinds.slice ? tables.sliceLength : Math.max(1, rows.reach[i])));
  }
  return { ...tables, entries, emptyEntry, contexts: tables.contexts.map(readContext), tree, rows, duration };
}

/** @type {(base64: string) => Promise<Profile>} */
export async function unpackProfile(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = /** @type {ReadableStream} */ (new Response(packed).body).pipeThrough(new DecompressionStream("gzip"));
  return readProfile(new Uint8Array(await new Response(stream).arrayBuffer()));
}

/**
 * `cart.js:12`, or as much of that as is known.
 * @type {(entry: Entry) => string}
 */
export const placeOf = ({ file, line }) => (line === 0 ? file : file === "" ? `line ${line}` : `${file}:${line}`);

/** @type {(entry: Entry) => string} */
export const titleOf = (entry) => (entry.hasNamesake && placeOf(entry) ? `${entry.name} (${placeOf(entry)})` : entry.name);
