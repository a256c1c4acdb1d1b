// Made-up profiles for the tests of the HTML page, and what `top` says of them.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { readProfile } from "../../writers/viewer/script/profile.js";

/** Gives whole numbers below a limit, the same ones in every run. */
export function seededRandom(seed) {
  return (limit) => (seed = (seed * 48271) % 2147483647) % limit;
}

/**
 * Three threads with labels, recursion, waits, runs of samples, empty stacks, lines, two functions called `handler`,
 * and many functions too rare to be a pixel wide.
 */
export function madeUpProfile(samples, seed = 1, rareNames = 400) {
  const below = seededRandom(seed);
  const names = ["parse", "route", "(anonymous namespace)::Hasher::operator()", "it's ${odd}", "handler", "handler"];
  const frame = () => {
    const at = below(names.length);
    return { name: names[at], file: `src/${at}.js`, start_line: 10, line: 11 + below(3) };
  };
  const metrics = [{ name: "cpu", unit: "nanoseconds", default: true }, { name: "alloc", unit: "bytes" }];
  const lines = [JSON.stringify({ stackpipe: 1, time_unit: "us", period: 100, metrics })];
  const times = [0, 7, 31];
  for (let i = 0; i < samples; i++) {
    const thread = below(3);
    const stack = below(50) === 0 ? [] : ["main", ...Array.from({ length: below(rareNames > 0 ? 5 : 2) }, frame)];
    if (rareNames > 0 && stack.length > 0 && below(5) === 0) stack.push(`rare${below(rareNames)}`);
    const [kind, length] = [below(20), 100 * (2 + below(3))];
    const form = kind === 0 ? { wait: true, period: length } : kind === 1 ? { count: length / 100 } : {};
    const weight = [kind < 2 ? 1000 * length : 1e5, 1200 * below(9)];
    const name = ["main", "pool 1", "pool 1"][thread];
    lines.push(JSON.stringify({ ts: times[thread], thread: { name, tid: 10 + thread }, labels: { route: `/r${below(3)}` }, weight, stack, ...form }));
    times[thread] += kind < 2 ? length : 100;
  }
  return lines.join("\n");
}

export const run = (args, input = "") => execFileSync(process.env.STACKPIPE, [...args, "-q"], { input, stdio: "pipe", maxBuffer: 1 << 28 }).toString();

export const topOf = (args, input) => JSON.parse(run(["top", "--format", "json", "-n", "0", ...args], input));

export const profileIn = (page) => readProfile(gunzipSync(Buffer.from(page.match(/id="data">([^<]*)/)[1], "base64")));

/** Real recordings with times, with allocations, and with functions that share a name. */
export const realRecordings = ["../../examples/ledger.perf", "../data/perf/node.perf", "../data/pprof/heap.pb.gz", "../data/other/node.cpuprofile"].map((name) =>
  fileURLToPath(new URL(name, import.meta.url)),
);

/** A pattern for a few of the functions, which RE2 and JavaScript read alike. It has a capital, so case counts. */
export function randomPattern(names, below) {
  const words = names.flatMap((name) => name.match(/[A-Za-z_]{3,6}/g) ?? []);
  return [...Array.from({ length: 1 + below(4) }, () => words[below(words.length)]), "Nothing_At_All"].join("|");
}
