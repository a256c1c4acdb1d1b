// Reads the data that packing.cpp writes.

import { shortened, tellingWords } from "./names.js";

/**
 * @typedef {{name: string, unit: string, nanoseconds: number, bytes: number, hasTime: boolean, isSampled: boolean, countsCalls: boolean}} Metric
 *
 * @typedef {object} Entry A function, or the name of a thread.
 * @property {string} name
 * @property {string} label The name without long type arguments.
 * @property {string} shortName The label without its package path and outer namespaces.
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
 * @property {string} input Empty if there is only one.
 * @property {number} track The index of its thread.
 * @property {string} thread
 * @property {string | null} pid
 * @property {string | null} tid
 * @property {number[]} metrics The metrics that the samples count toward.
 * @property {[string, string][]} labels
 *
 * @typedef {object} Thread
 * @property {boolean} isBaseline
 * @property {string} input
 * @property {string | null} pid
 * @property {string | null} tid
 * @property {string[]} names A thread can change its name.
 * @property {string} title
 *
 * @typedef {object} Tree In preorder from the root, 0. A node's subtree is the nodes from it up to its `end`.
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Int32Array} entry
 * @property {Int32Array} place The entry that has the node's file. It differs from `entry` only if functions go by name.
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
 * @property {boolean} goesByName Functions of one name count as one, as files and lines move between versions.
 * @property {boolean} normalizes
 * @property {"" | "sum" | "runs" | "share"} compare The option, if it was given.
 * @property {boolean} comparesVersions The baseline is another recording.
 * @property {string} root The option.
 * @property {{preamble: string, readers: string[], baseline: string[], filters: string[]} | null} recipe
 * @property {number} lengthOfOne If the samples have only an order, the length that a value of 1 is given. Otherwise 0.
 * @property {(number[][] | null)[][]} noise In a comparison: by metric and entry, for its total and self.
 * @property {[number, number]} runs The divisors of the profile's and the baseline's sums.
 * @property {number} minWidth
 * @property {number} sliceLength 0 if every sample has its own time.
 * @property {string[]} moreHeadings
 * @property {Entry[]} entries
 * @property {number} emptyEntry The entry that a stack without frames counts toward.
 * @property {Context[]} contexts
 * @property {Thread[]} threads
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
  const entry = reader.fill(new Int32Array(size).fill(-1), 1);
  return { parent, end, entry, place: entry, line: reader.fill(new Uint32Array(size), 1) };
}

/** @type {(reader: NumberReader) => Rows} */
function readRows(reader) {
  const [metrics, size] = [reader.next(), reader.next()];
  const numbers = () => reader.fill(new Float64Array(size));
  const time = numbers();
  for (let i = 1; i < size; i++) time[i] += time[i - 1];
  const [context, node] = [reader.fill(new Int32Array(size)), reader.fill(new Int32Array(size))];
  const [kind, length, reach] = [reader.fill(new Uint8Array(size)), numbers(), numbers()];
  const values = Array.from({ length: metrics }, () => {
    const amounts = numbers();
    for (let i = 0; i < size; i++) amounts[i] += reader.next() / 1e9;
    return amounts;
  });
  return { time, context, node, kind, length, reach, values };
}

/** @type {(stored: any[][]) => Entry[]} */
function readEntries(stored) {
  const telling = tellingWords([...new Set(stored.filter(([, , colour]) => colour).map(([name]) => name))]);
  return stored.map(([name, qualifiers, colour, file, line, [more, source] = [[], []]]) => {
    const label = shortened(name, telling.get(name));
    const qualifier = qualifiers > 0 ? Array.from(name).slice(0, qualifiers).join("") : "";
    const shortName = label.startsWith(qualifier) ? label.slice(qualifier.length) : shortened(name.slice(qualifier.length), telling.get(name));
    return { name, label, shortName, colour, isThread: !colour, file, line, hasNamesake: false, more, source };
  });
}

/**
 * For each entry, the first entry of its name. Entries are sorted by name.
 * @type {(entries: Entry[]) => Int32Array}
 */
export function firstsOfNames(entries) {
  const firsts = new Int32Array(entries.length);
  entries.forEach(({ name, isThread }, at) => (firsts[at] = entries[at - 1]?.name === name && entries[at - 1].isThread === isThread ? firsts[at - 1] : at));
  return firsts;
}

/**
 * Makes functions of one name count as one, or apart again. Comparisons of versions go by name, as files and lines move.
 * @type {(profile: Profile, goesByName: boolean) => Profile}
 */
export function matchByName(profile, goesByName) {
  if (profile.goesByName === goesByName) return profile;
  const { entries, tree } = profile;
  const firsts = firstsOfNames(entries);
  entries.forEach((entry, at) => (entry.hasNamesake = !goesByName && !entry.isThread && (firsts[at] !== at || firsts[at + 1] === at)));
  return Object.assign(profile, { goesByName, tree: { ...tree, entry: goesByName ? tree.place.map((own) => firsts[own] ?? own) : tree.place } });
}

/** @type {(thread: Thread) => string} */
function threadTitle({ input, pid, tid, names }) {
  const id = tid === null ? pid && `pid ${pid}` : pid === null || pid === tid ? tid : `${pid}/${tid}`;
  return `${input && `${input}: `}${names.filter(Boolean).join(", ") || "thread"}${id === null ? "" : ` (${id})`}`;
}

/** @type {(stored: any[][]) => {contexts: Context[], threads: Thread[]}} */
function readContexts(stored) {
  /** @type {Thread[]} */
  const threads = [];
  let lastKey = "";
  const contexts = stored.map(([isBaseline, input, thread, pid, tid, metrics, labels]) => {
    // The contexts of one thread are neighbours. Without a tid, the name tells threads apart.
    const key = JSON.stringify([isBaseline, input, pid, tid ?? [thread]]);
    if (key !== lastKey) threads.push({ isBaseline, input, pid, tid, names: [], title: "" });
    lastKey = key;
    const { names } = threads[threads.length - 1];
    if (!names.includes(thread)) names.push(thread);
    return { isBaseline, input, track: threads.length - 1, thread, pid, tid, metrics, labels };
  });
  return { contexts, threads: threads.map((thread) => ({ ...thread, title: threadTitle(thread) })) };
}

/** @type {(bytes: Uint8Array) => Profile} */
export function readProfile(bytes) {
  const reader = new NumberReader(bytes);
  const tree = readTree(reader);
  const rows = readRows(reader);
  const tables = { runs: [1, 1], lengthOfOne: 0, ...JSON.parse(reader.text()) };
  const entries = readEntries(tables.entries);
  let emptyEntry = entries.findIndex(({ name, isThread }) => name === "[empty]" && !isThread);
  if (emptyEntry < 0) emptyEntry = entries.push(...readEntries([["[empty]", 0, "#d6d3d1", "", 0]])) - 1;
  let duration = 1;
  for (let i = 0; i < rows.time.length; i++) {
    duration = Math.max(duration, rows.time[i] + (rows.kind[i] === rowKinds.slice ? tables.sliceLength : Math.max(1, rows.reach[i], rows.length[i])));
  }
  const comparesVersions = Boolean(tables.goesByName);
  return matchByName({ ...tables, ...readContexts(tables.contexts), entries, emptyEntry, tree, rows, duration, comparesVersions, goesByName: undefined }, comparesVersions);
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

/**
 * A function's name, or the given form of it, with its place if another function has that name too.
 * @type {(entry: Entry, name?: string) => string}
 */
export const titleOf = (entry, name = entry.name) => (entry.hasNamesake && placeOf(entry) ? `${name} (${placeOf(entry)})` : name);
