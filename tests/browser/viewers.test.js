// Loads our files into speedscope, the engine of Chrome DevTools and the Firefox Profiler's client, and compares what they show.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inRepository, openPage, output } from "./support.js";

const readJson = (file) => JSON.parse(fs.readFileSync(file));

/** A thread's spans in the order of their starts, from events that open and close them. */
function spansFrom(events) {
  const [spans, open] = [[], []];
  for (const { opens, name, at } of events) {
    if (opens) spans.push((open[open.length] = { name, start: at, depth: open.length }));
    else open.pop().end = at;
  }
  return spans;
}

function exactThreads(input) {
  const threads = new Map();
  for (const event of readJson(output(".json", ["convert", "--to", "chrome={events: begin-end}"], input)).traceEvents) {
    if (event.ph === "M") continue;
    if (!threads.has(event.tid)) threads.set(event.tid, []);
    threads.get(event.tid).push({ opens: event.ph === "B", name: event.name, at: event.ts });
  }
  return [...threads.values()].map(spansFrom);
}

/** speedscope saves what it has made of a file as events. */
async function inSpeedscope(file) {
  const page = await openPage(inRepository("tests/browser/node_modules/speedscope/dist/release/index.html"));
  await page.locator("input[type=file]").setInputFiles(file);
  await page.getByText("Export").waitFor();
  const download = page.waitForEvent("download");
  await page.keyboard.press("Control+s");
  const { profiles, shared } = readJson(await (await download).path());
  await page.close();
  return profiles.map(({ events }) => spansFrom(events.map(({ type, frame, at }) => ({ opens: type === "O", name: shared.frames[frame].name, at }))));
}

async function inDevTools(file) {
  // The first brings what the engine expects of a browser.
  await import("@paulirish/trace_engine/analyze-trace.mjs");
  const { TraceModel } = await import("@paulirish/trace_engine/models/trace/trace.js");
  const model = TraceModel.Model.createWithAllHandlers();
  await model.parse(readJson(file).traceEvents);
  const flatten = ({ entry, children }, depth) => [{ name: entry.name, start: entry.ts, end: entry.ts + entry.dur, depth }, ...children.flatMap((child) => flatten(child, depth + 1))];
  const threads = [...model.parsedTrace().data.Renderer.processes.values()].flatMap((process) => [...process.threads.values()]);
  return threads.map(({ tree }) => [...tree.roots].flatMap((root) => flatten(root, 0)));
}

/** Returns the functions of all threads, with their weights. */
async function inFirefoxProfiler(file) {
  const client = inRepository("tests/browser/node_modules/@firefox-devtools/profiler-cli/dist/profiler-cli.js");
  const env = { ...process.env, PROFILER_CLI_SESSION_DIR: path.join(path.dirname(file), "sessions"), PROFILER_CLI_NO_SYMBOLICATE: "1" };
  const run = (...args) => spawnSync(process.execPath, [client, ...args, "--session", path.basename(file)], { env, encoding: "utf8", maxBuffer: Infinity });
  const loading = run("load", file);
  try {
    // The client waits only half a second for its daemon, which then starts all the same.
    let list;
    for (let tries = 0; (list = run("thread", "list", "--limit", "0", "--json")).status !== 0; tries++) {
      assert.ok(tries < 20, loading.stderr + list.stderr);
      await sleep(500);
    }
    const functionsOf = ({ threadHandle }) => JSON.parse(run("thread", "functions", "--thread", threadHandle, "--include-idle", "--limit", "0", "--json").stdout).functions;
    return JSON.parse(list.stdout).threads.flatMap(functionsOf);
  } finally {
    run("stop");
  }
}

/** `scale` is the weight that one unit of our metric has in the profiler. */
function assertSameTotals(shown, input, scale) {
  const { functions } = readJson(output(".json", ["top", "--format", "json", "-n", "0"], input));
  const sum = (rows, name, key) => rows.reduce((total, row) => total + (row.name === name ? row[key] : 0), 0);
  const names = new Set(functions.map(({ name }) => name));
  assert.ok(names.size > 0);
  for (const name of names) {
    const assertNear = (theirs, ours) => assert.ok(Math.abs(sum(shown, name, theirs) - scale * sum(functions, name, ours)) < 1e-3, `${name} has another ${ours}`);
    assertNear("selfSamples", "self");
    // The profiler keeps a name in two modules apart, and so counts a stack with both twice.
    if (new Set(shown.filter((row) => row.name === name).map((row) => row.functionIndex)).size === 1) assertNear("totalSamples", "total");
  }
}

/** Viewers order threads and shift time as they please. A reserved name may have a suffix. */
function assertSameSpans(shown, exact, slack) {
  const isSame = (got, wanted) =>
    got.length === wanted.length &&
    wanted.every((span, i) => {
      const isAt = (edge) => Math.abs(got[i][edge] - got[0].start - (span[edge] - wanted[0].start)) <= slack;
      return [span.name, `${span.name}()`].includes(got[i].name) && got[i].depth === span.depth && isAt("start") && isAt("end");
    });
  assert.ok(exact.flat().length > 0);
  assert.equal(shown.flat().length, exact.flat().length);
  exact.forEach((thread, index) => assert.ok(shown.some((other) => isSame(other, thread)), `thread ${index} is not shown as it is`));
}

function randomStacks(names) {
  let seed = 7;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const stacks = [[], [], []];
  const lines = ['{"stackpipe": 1, "time_unit": "us", "period": 100}'];
  for (let sample = 0; sample < 900; sample++) {
    const stack = stacks[sample % 3];
    if (below(3) === 0) stack.length = below(stack.length + 1);
    for (let calls = below(3); calls > 0; calls--) stack.push(names[below(names.length)]);
    if (below(20) > 0) lines.push(JSON.stringify({ ts: 1e6 + sample * 33.337, thread: 10 + (sample % 3), stack }));
  }
  return lines.join("\n");
}

const inputs = {
  "a C++ recording": fs.readFileSync(inRepository("examples/ledger.perf")),
  "a Node recording": fs.readFileSync(inRepository("tests/data/perf/node.perf")),
  "a V8 profile": fs.readFileSync(inRepository("tests/data/other/node.cpuprofile")),
  "random recursion": randomStacks(["a", "b", "c"]),
  "Chrome's own event names": randomStacks(["Paint", "Profile", "CpuProfile", "FunctionCall", "TimerFire", "ParseHTML"]),
};

for (const [title, input] of Object.entries(inputs)) {
  test(`${title} is shown right`, async () => {
    const exact = exactThreads(input);
    const trace = output(".json", ["convert"], input);
    assertSameSpans(await inDevTools(trace), exact, 2);
    assertSameSpans(await inSpeedscope(trace), exact, 2);
    // Only this format has a frame for the time of an empty stack.
    const own = await inSpeedscope(output(".speedscope.json", ["convert"], input));
    assertSameSpans(own.map((spans) => spans.filter(({ name }) => name !== "[empty]")), exact, 0.001);
  });
}

test("speedscope shows a sampled profile with its weights", async () => {
  const spans = [{ name: "main", start: 0, end: 5, depth: 0 }, { name: "a", start: 0, end: 2, depth: 1 }];
  assertSameSpans(await inSpeedscope(output(".speedscope.json", ["convert"], "main;a 2\nmain 3\n")), [spans], 0);
});

for (const [title, input, scale] of [
  ["samples in threads", inputs["random recursion"], 1],
  ["inlined frames", fs.readFileSync(inRepository("tests/data/perf/dwarf-inline.perf")), 1e-6],
  ["nanoseconds without times", fs.readFileSync(inRepository("tests/data/pprof/cpu.pb.gz")), 1e-6],
  ["bytes", fs.readFileSync(inRepository("tests/data/browser/node.heapprofile")), 1],
]) {
  test(`the Firefox Profiler has our totals for ${title}`, async () => {
    assertSameTotals(await inFirefoxProfiler(output(".firefox.json", ["convert"], input)), input, scale);
  });
}
