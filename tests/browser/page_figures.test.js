// Holds the arithmetic of the HTML page to `top`, without a browser. Each view is turned into the pipeline that the
// page would copy, so that is tested too.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { BoxTree, zoomPathOf } from "../../writers/html/script/boxes.js";
import { detailsOf, functionTotals, largestChanges, linesOf } from "../../writers/html/script/figures.js";
import { isNoise } from "../../writers/html/script/noise.js";
import { pipelineFor } from "../../writers/html/script/pipeline.js";
import { readRange } from "../../writers/html/script/range_fields.js";
import { timeScene } from "../../writers/html/script/scene.js";
import { readView, writeView } from "../../writers/html/script/view.js";
import { breakdownOf } from "../../writers/html/script/label_figures.js";
import { formatBare, formatShare } from "../../writers/viewer/script/format.js";
import { shortened, tellingWords } from "../../writers/viewer/script/names.js";
import { findMatches, placesOf } from "../../writers/viewer/script/search.js";
import { select, snapRange, valuesOverTime } from "../../writers/viewer/script/selection.js";
import { madeUpProfile, profileIn, randomPattern, realRecordings, run, seededRandom, topOf } from "./profiles.js";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "stackpipe-figures-"));
after(() => fs.rmSync(folder, { recursive: true }));

function saved(name, text) {
  fs.writeFileSync(path.join(folder, name), text);
  return path.join(folder, name);
}

const pageOf = (...args) => profileIn(run([...args, "--to", "html"]));
const viewOf = (profile, changes = {}) => ({ ...readView("", profile), ...changes });
const rounded = (value) => Math.round(value * 1000) / 1000;

const entryOf = (profile, wanted) => profile.entries.findIndex(({ name, isThread }) => name === wanted && !isThread);

/** What another writer gives in place of the two in the view's pipeline. */
function through(view, profile, input, writer) {
  const pipeline = pipelineFor(view, profile).replace(/writers:\n {2}- top: \{(.*?)\}.*/s, (_, options) => `writers:\n  - ${writer.replace("{", `{${options}, `)}\n`);
  return run(["run", saved("view.yaml", pipeline), ...[input].flat(), ...(view.against || view.versus ? ["--baseline", input] : [])]);
}

function assertSameAsTop(view, profile, input) {
  const top = JSON.parse(through(view, profile, input, "top: {format: json, limit: 0}"));
  const selection = select(profile, view);
  const { now, before } = functionTotals(selection);
  const key = (name, file = "", line = 0) => (profile.goesByName ? name : `${name} ${file}:${line}`);
  const figures = (at) => [now.self[at], now.total[at], before?.self[at] ?? 0, before?.total[at] ?? 0];
  const ours = new Map(profile.entries.flatMap(({ name, file, line }, at) => (figures(at).some(Boolean) ? [[key(name, file, line), figures(at)]] : [])));
  const theirs = top.functions.filter((row) => row.total > 0 || row.total_before > 0).map((row) => ({ ...row, name: row.name.replace("\x01", "\\x01") }));
  assert.deepEqual([...ours.keys()].sort(), theirs.map((row) => key(row.name, row.file, row.start_line)).sort(), JSON.stringify(view));
  for (const row of theirs) {
    const own = ours.get(key(row.name, row.file, row.start_line));
    // top rounds a scaled baseline to hundredths.
    [row.self, row.total, row.self_before ?? 0, row.total_before ?? 0].forEach((value, at) => assert.ok(Math.abs(value - own[at]) < 0.006, `${row.name} ${value} ${own} ${JSON.stringify(view)}`));
  }
  assert.equal(rounded(selection.now.total[0]), rounded(top.total));
  return top;
}

function randomView(profile, below) {
  const maybe = (value, otherwise) => (below(2) === 0 ? value : otherwise);
  const pick = (list) => list[below(list.length)];
  const { total } = functionTotals(select(profile, viewOf(profile))).now;
  const common = [...total.keys()].filter((entry) => entry !== profile.emptyEntry).sort((a, b) => total[b] - total[a]).slice(0, 12);
  const someRange = (from = below(Math.floor(profile.duration / 2))) => snapRange(profile, from, from + profile.duration / 20 + below(Math.floor(profile.duration / 2)));
  const metric = below(profile.metrics.length);
  const range = profile.metrics[metric].hasTime ? maybe(someRange(), null) : null;
  return viewOf(profile, {
    metric,
    threads: maybe([...new Set([pick(profile.contexts).thread, pick(profile.contexts).thread])], []),
    thread: below(4) === 0 && !profile.compares ? below(profile.threads.length) : -1,
    labels: maybe(pick(profile.contexts).labels.slice(0, 1), []),
    range,
    against: range && !profile.compares ? pick([null, "rest", someRange()]) : null,
    focus: maybe([pick(common)], []),
    hide: maybe([...new Set([pick(common), pick(common)])], []),
  });
}

const input = saved("profile.jsonl", madeUpProfile(6000));
const profile = pageOf("convert", input);

test("the table of any selection is top's", () => {
  const below = seededRandom(5);
  for (let round = 0; round < 60; round++) assertSameAsTop(randomView(profile, below), profile, input);
});

for (const recording of realRecordings) {
  test(`any selection and any search in ${path.basename(recording)} is top's`, () => {
    const below = seededRandom(8);
    const real = pageOf("convert", recording);
    for (let round = 0; round < 15; round++) {
      const view = randomView(real, below);
      assertSameAsTop(view, real, recording);
      const pattern = randomPattern(real.entries.map(({ name }) => name), below);
      const top = JSON.parse(through({ ...view, against: null }, real, recording, `top: {format: json, filters: [focus: '${pattern}']}`));
      assert.equal(rounded(findMatches(select(real, view), pattern).now), rounded(top.total), pattern);
    }
  });
}

test("the copied pipeline has the reader's options and the filters, and no folder or secret", () => {
  const names = String.raw`m;App\xdebug;a\x41 30` + "\nm;a\x01b 20\nm;std::f;b 7\n";
  const odd = saved("odd.folded", names);
  process.env.HIDDEN = "std::";
  const pipeline = saved("made.yaml", "readers: [folded: {frequency: 50}]\nfilters: [hide: '^${env.HIDDEN}']\nwriters: [html]\n");
  const page = profileIn(run(["run", pipeline, odd, "--allow-env", "HIDDEN"]));
  const text = pipelineFor(viewOf(page), page);
  assert.match(text, /folded: \{path: odd.folded, frequency: 50\}.*hide: \{match: '\^\$\{env.HIDDEN\}'\}/s);
  for (const focus of page.entries.keys()) {
    if (focus !== page.emptyEntry) assertSameAsTop(viewOf(page, { focus: [focus], range: [1e8, 9e8] }), page, [odd, "--allow-env", "HIDDEN"]);
  }
  assert.equal(pageOf("convert", odd, "--filter", "hide=std", "--set", "writers.0.embed_pipeline=false").recipe, null);
});

test("the table by label is top's, for any selection", () => {
  const below = seededRandom(11);
  for (let round = 0; round < 12; round++) {
    const view = { ...randomView(profile, below), against: null, labels: [] };
    const top = JSON.parse(through(view, profile, input, "top: {format: json, limit: 0, by: route}"));
    for (const part of ["self", "total"]) {
      const { values, rows } = breakdownOf(profile, view, "route", part);
      const ours = new Map([...rows].map(([entry, cells]) => [profile.entries[entry].name, cells]));
      for (const { name, by } of top.functions) {
        for (const [value, cell] of Object.entries(by)) assert.equal(rounded(ours.get(name)?.[values.indexOf(value)] ?? 0), rounded(cell[part]), `${name} ${value} ${JSON.stringify(view)}`);
      }
    }
  }
});

test("a comparison of two values of a label is top's, and goes by name", () => {
  const page = pageOf("convert", input);
  const view = readView("#versus=route&versus=/r0&versus=/r2&range=0_100000000", page);
  assert.ok(page.goesByName && view.versus);
  assertSameAsTop(view, page, input);
  assert.ok(!readView("", page).versus && !page.goesByName);
});

test("a range is beyond noise exactly where top says so", () => {
  let significant = 0;
  for (const recording of realRecordings.filter((name) => !name.includes("heap"))) {
    const page = pageOf("convert", recording);
    for (const part of [0.2, 0.4, 0.6]) {
      const view = viewOf(page, { range: snapRange(page, part * page.duration, (part + 0.3) * page.duration), against: "rest" });
      const selection = select(page, view);
      const { now, before } = functionTotals(selection);
      for (const row of assertSameAsTop(view, page, recording).functions.filter(({ self, self_before }) => self + self_before > 0)) {
        const entry = page.entries.findIndex(({ name, file, line, isThread }) => !isThread && name === row.name && file === (row.file ?? "") && line === (row.start_line ?? 0));
        assert.equal(!isNoise(selection, { now: now.self[entry], before: before.self[entry] }, entry, true), row.significant, row.name);
        significant += Number(row.significant);
      }
    }
  }
  assert.ok(significant > 0);
});

test("threads are told apart by input, id and, without an id, by name", () => {
  const record = (thread, ts) => JSON.stringify({ ts, thread, stack: ["f"] });
  const threads = [{ name: "go", tid: 5 }, { name: "compile", tid: 5 }, { name: "compile", tid: 6 }, { name: "a" }, { name: "b" }];
  const inputs = [1, 2].map((copies) => saved(`threads${copies}.jsonl`, threads.flatMap((thread, at) => [at, at + 10].slice(0, copies).map((ts) => record(thread, ts))).join("\n")));
  const page = pageOf("convert", ...inputs);
  assert.deepEqual(page.threads.slice(0, 4).map(({ title }) => title), ["a", "b", "compile, go (5)", "compile (6)"].map((title) => `threads1.jsonl: ${title}`));
  for (const thread of page.threads.keys()) assertSameAsTop(viewOf(page, { thread }), page, inputs);
});

test("hiding a function drops its count of calls, as the filter does", () => {
  const graph = saved("callgrind.out", "events: Ir\nfn=main\n1 5\ncfn=a\ncalls=2 1\n1 30\nfn=a\n1 20\ncfn=b\ncalls=7 1\n1 10\nfn=b\n1 10\ntotals: 35\n");
  const page = pageOf("convert", graph);
  const metric = page.metrics.findIndex(({ name }) => name === "calls");
  for (const name of ["a", "b"]) assertSameAsTop(viewOf(page, { metric, hide: [entryOf(page, name)] }), page, graph);
});

test("callers, callees and lines are top's", () => {
  const below = seededRandom(6);
  const chosen = profile.entries.findIndex(({ name }) => name === "parse");
  for (let round = 0; round < 8; round++) {
    const view = { ...randomView(profile, below), thread: -1, against: null, focus: [], hide: round % 2 === 0 ? [entryOf(profile, "route")] : [] };
    const rowFor = (option) => JSON.parse(through(view, profile, input, `top: {format: json, ${option}: ^parse$}`)).functions[0];
    const selection = select(profile, view);
    const details = detailsOf(selection, chosen);
    for (const side of ["callers", "callees"]) {
      const ours = details[side].map(({ key, total }) => `${profile.entries[key].name} ${profile.entries[key].file} ${rounded(total)}`);
      assert.deepEqual(ours.sort(), rowFor("peek")[side].map(({ name, file = "", total }) => `${name} ${file} ${rounded(total)}`).sort());
    }
    const ours = [...linesOf(selection, selection.now, chosen).get(chosen)].sort((a, b) => a[0] - b[0]).map(([line, cost]) => ({ line, ...cost }));
    const lines = (list) => list.map(({ line, self, total }) => [line, rounded(self), rounded(total)]);
    assert.deepEqual(lines(ours), lines(rowFor("list").lines));
  }
});

test("each box of both graphs has the value of its stacks", () => {
  const view = viewOf(profile, { hide: [0, 1].map((at) => entryOf(profile, "handler") + at), focus: [entryOf(profile, "route")] });
  const folded = through(view, profile, input, "folded: {merge: true}").trim().split("\n").map((line) => line.match(/(.*) (\d+)$/));
  for (const isInverted of [false, true]) {
    const sums = new Map();
    for (const [, stack, value] of folded) {
      const names = isInverted ? stack.split(";").reverse() : stack.split(";");
      names.forEach((_, at) => sums.set(names.slice(0, at + 1).join(";"), (sums.get(names.slice(0, at + 1).join(";")) ?? 0) + Number(value)));
    }
    const tree = new BoxTree(select(profile, view), isInverted);
    const boxes = tree.layOut(tree.root, 1000, 0, 100).slice(1).map(({ box }) => [zoomPathOf(box).map((entry) => profile.entries[entry].name).join(";"), box.now]);
    assert.deepEqual(new Map(boxes), sums);
  }
});

test("a search is exact for a function that is far too narrow to draw", () => {
  const selection = select(profile, viewOf(profile));
  for (const { name, total } of topOf([input]).functions.filter((row) => /^rare1.$|operator/.test(row.name))) {
    assert.equal(findMatches(selection, name).now, total, name);
  }
  assert.equal(findMatches(selection, "^RARE").now, 0);
  assert.equal(findMatches(selection, "^rare|xx").now, topOf([input, "--filter", "focus=^rare"]).total);
  assert.equal(findMatches(selection, " parse ").now, findMatches(selection, "parse").now);
});

test("a place is a call path, on whatever lines", () => {
  const calls = [[1, "a"], [2, "a"], [3, "a"], [1, "b"]].map(([line, name]) => JSON.stringify({ stack: [{ name, file: "x.js", line }, "f"] }));
  const page = pageOf("convert", saved("lines.jsonl", calls.join("\n")), "--from", "samples");
  const selection = select(page, viewOf(page));
  assert.deepEqual(placesOf(selection, findMatches(selection, "f")).map((node) => page.entries[page.tree.entry[page.tree.parent[node]]].name), ["a", "b"]);
});

test("a long recording gets slices of time, and keeps its totals", () => {
  const long = saved("long.jsonl", madeUpProfile(330_000, 2, 0));
  const page = run(["convert", long, "--to", "html"]);
  const sliced = profileIn(page);
  assert.match(page, /the page has its time in slices of \d+ ms/);
  assert.ok(sliced.rows.time.length < 300_000);
  assertSameAsTop(viewOf(sliced), sliced, long);
  assertSameAsTop(viewOf(sliced, { range: snapRange(sliced, 1.23456e9, 3.00001e9), labels: [["route", "/r1"]] }), sliced, long);
  const { placed, caption } = timeScene(select(sliced, viewOf(sliced)), [0, 4 * sliced.sliceLength], 1000, false);
  assert.match(caption, new RegExp(`resolution is ${sliced.sliceLength / 1e6} ms`));
  assert.ok(placed.length > 3 && placed.every(({ span }) => !span || span.range.every((time) => time % sliced.sliceLength === 0)));
});

test("a comparison has both sides of top's", () => {
  const baseline = saved("baseline.jsonl", madeUpProfile(3000, 9));
  const compared = pageOf("diff", baseline, input);
  const below = seededRandom(4);
  for (let round = 0; round < 12; round++) assertSameAsTop(randomView(compared, below), compared, [input, "--baseline", baseline]);
});

test("a comparison has the lines of each side, and a stack that moved is no wider", () => {
  const version = (name, line, others) => saved(name, [{ stack: [{ name: "f", file: "x.js", line }], count: 10 }, ...others].map((record) => JSON.stringify(record)).join("\n"));
  const page = pageOf("diff", "--from", "samples", version("v1", 5, [{ stack: ["old"], count: 3 }]), version("v2", 9, [{ stack: ["young"], count: 4 }]));
  const selection = select(page, viewOf(page));
  const linesOn = (side) => [...linesOf(selection, side, entryOf(page, "f")).values()].flatMap((lines) => [...lines.keys()]);
  assert.deepEqual([linesOn(selection.before), linesOn(selection.now), selection.width[0]], [[5], [9], 17]);
  const { now, before } = functionTotals(selection);
  assert.deepEqual(largestChanges(now, before).map(({ entries }) => entries.map((entry) => page.entries[entry].name).join()), ["young", "old", "young", "old"]);
});

test("of two ranges, only the work that differs is beyond noise", () => {
  const below = seededRandom(2);
  const stacks = Array.from({ length: 20_000 }, (_, at) => (at < 2000 && below(4) === 0 ? "m;burst 1" : `m;f${below(30)} 1`));
  const page = pageOf("convert", saved("burst.folded", stacks.join("\n")), "--from", "folded={frequency: 1000}");
  const beyondNoise = (range, against) => {
    const selection = select(page, viewOf(page, { range, against }));
    const { now, before } = functionTotals(selection);
    return page.entries.filter((_, at) => !isNoise(selection, { now: now.self[at], before: before.self[at] }, at, true)).map(({ name }) => name);
  };
  assert.ok(beyondNoise([0, 2e9], "rest").includes("burst"));
  assert.deepEqual(beyondNoise([3e9, 5e9], [6e9, 19e9]), []);
});

test("a comparison of runs has the mean run, as top has", () => {
  [1, 2, 3, 4, 5].forEach((seed) => saved(`${seed < 4 ? "old" : "new"}-run${seed}`, madeUpProfile(200 * seed, seed)));
  const diff = ["diff", path.join(folder, "old-run*"), path.join(folder, "new-run*")];
  for (const compare of ["runs", "share"]) {
    const compared = profileIn(run([...diff, "--to", `html={compare: ${compare}}`]));
    const { now, before } = functionTotals(select(compared, viewOf(compared)));
    const top = JSON.parse(run([...diff, "--to", `top={format: json, compare: ${compare}}`]));
    for (const row of top.functions) {
      const at = compared.entries.findIndex(({ name, isThread }) => name === row.name && !isThread);
      assert.ok(Math.abs(before.self[at] - row.self_before) < 0.01 && Math.abs(now.total[at] - row.total) < 0.01, row.name);
    }
    assert.equal(top.functions.length, 20);
    assert.ok(compared.moreHeadings.includes("self change, 95% sure"));
    assert.match(pipelineFor(viewOf(compared), compared), new RegExp(`compare: ${compare}`));
  }
});

test("a bar of the time order has the amount that its stretch of time has", () => {
  const below = seededRandom(7);
  for (const page of [profile, ...realRecordings.map((recording) => pageOf("convert", recording)).filter(({ metrics }) => metrics[0].hasTime)]) {
    let [range, checked] = [null, 0];
    for (let round = 0; round < 24; round++) {
      const view = viewOf(page, { metric: 1 + below(page.metrics.length - 1), range });
      const bars = timeScene(select(page, view), range ?? [0, page.duration], 200 + below(1800), false).placed.filter(({ kind }) => kind === "frame");
      const bar = bars[below(bars.length)];
      range = bar && round % 4 < 3 ? bar.span.range : null;
      if (!bar) continue;
      const isCaller = ({ thread, span }) => thread === bar.thread && span.depth <= bar.span.depth && span.range[0] <= bar.span.range[0] && span.range[1] >= bar.span.range[1];
      const path = bars.filter(isCaller).sort((a, b) => a.row - b.row).map(({ entry }) => entry);
      const tree = new BoxTree(select(page, { ...view, range: bar.span.range, thread: bar.thread }), false);
      const isThread = ({ entry }) => page.entries[entry].isThread;
      const roots = [tree.root, ...tree.childrenOf(tree.root).filter(isThread)];
      const ends = roots.map((root) => path.reduce((box, step) => box && tree.childrenOf(box).find(({ entry }) => entry === step), root));
      assert.equal(rounded(bar.span.value), rounded(ends.reduce((sum, box) => sum + (box?.now ?? 0), 0)), JSON.stringify(bar));
      checked += Number(bar.span.value > 0);
    }
    assert.ok(checked > 15);
  }
});

test("time order has each sample where there is room, and states its resolution where there is not", () => {
  const calls = pageOf("convert", saved("calls.folded", `main;a 30\nmain;b;c 10\n${"main;x 1\nmain;y 1\nmain;z 1\n".repeat(2000)}`), "--from", "folded={frequency: 100}");
  const described = (range) => {
    const { placed, caption } = timeScene(select(calls, viewOf(calls)), range, 1000, false);
    return [caption.match(/Each sample|resolution is \w+ \w+/)[0], ...placed.filter(({ span }) => span).map(({ entry, span }) => `${calls.entries[entry]?.name} ${span.range[0] / 1e6}-${span.range[1] / 1e6}`)];
  };
  assert.deepEqual(described([0, 4e8]), ["Each sample", "main 0-400", "a 0-300", "b 300-400", "c 300-400"]);
  assert.deepEqual(described([0, 2e10]), ["resolution is 200 ms", "main 0-20000", "a 0-200", "undefined 200-20000"]);
});

test("a cell of the heat map has the amount of its range", () => {
  const values = valuesOverTime(select(profile, viewOf(profile)), 2e7);
  values.forEach((value, at) => assert.equal(rounded(value), rounded(select(profile, viewOf(profile, { range: [at * 2e7, (at + 1) * 2e7] })).now.total[0])));
  assert.ok(values.length > 10);
});

test("a typed range is read, or refused with its cause", () => {
  const read = (...texts) => readRange(texts, { duration: 2e9, sliceLength: 0 });
  assert.deepEqual([read(" 0.5 ", "700 ms"), read("", "9"), read("", " ")], [[5e8, 7e8], [0, 2e9], null]);
  for (const [texts, cause] of [[["1,5", ""], /not a time/], [["-1", ""], /not a time/], [["1", "0.5"], /after the start/], [["", "0"], /after the start/], [["3", ""], /ends at 2 s/]]) {
    assert.match(read(...texts), cause);
  }
});

test("a view survives its URL, and a damaged URL gives the first view", () => {
  const view = { ...randomView(profile, seededRandom(3)), range: [1, 9], against: [20, 30], thread: 1, zoom: [3, -2], chosen: 1, search: "a&b=c #%", graph: "time", sort: "-total" };
  assert.deepEqual(readView(writeView(view, profile), profile), view);
  assert.deepEqual({ ...readView("#metric=no&range=9_2&function=1&graph=3&zoom=x", profile), missing: [] }, viewOf(profile));
});

test("a link names the same function on another report, or says that it is missing", () => {
  const [first, second] = ["a;m 1\nm;z 1\n", "b;c;m 1\nm;z 1\n"].map((text) => pageOf("convert", saved("link.folded", text)));
  const link = (...names) => writeView(viewOf(first, { zoom: names.map((name) => entryOf(first, name)), chosen: entryOf(first, names.at(-1)) }), first);
  const view = readView(link("m", "z"), second);
  assert.deepEqual([view.zoom.map((entry) => second.entries[entry].name), second.entries[view.chosen].name, view.missing], [["m", "z"], "z", []]);
  assert.deepEqual(readView(link("a"), second), viewOf(second, { missing: ["the frame to zoom to", "the function a"] }));
});

test("amounts are spelled as in the terminal", () => {
  assert.deepEqual([999, 326_700_000, 9e10].map((amount) => formatBare(amount, { nanoseconds: 1 })), ["999 ns", "326.7 ms", "1.5 min"]);
  assert.deepEqual([0, 0.5, 51, 500, 35_000, 99_999].map((part) => formatShare(part, 100_000)), ["0%", "<0.001%", "0.051%", "0.50%", "35.0%", ">99.9%"]);
});

test("long names are shortened, but not where they differ", () => {
  const tree = (key, value, method) => `cache.(*Tree[go.shape.struct { Key ${key}; Padding [8]uint8; Value ${value} }]).${method}`;
  const names = [tree("int", "int", "Put"), tree("int", "string", "Put"), tree("string", "int", "Put"), tree("int", "int", "Get"), `std::map<${"a<b>, ".repeat(12)}c>::operator[]`];
  const telling = tellingWords(names);
  assert.deepEqual(names.map((name) => shortened(name, telling.get(name))), [
    "cache.(*Tree[…int…int…]).Put", "cache.(*Tree[…int…string…]).Put", "cache.(*Tree[…string…]).Put", "cache.(*Tree[…]).Get", "std::map<…>::operator[]",
  ]);
});

test("a figure that lies between two is rounded as top rounds it", () => {
  const stacks = [["a", 850], ["b", 950], ["c", 25], ["d", 1125], ["e", 1375], ["f", 15675]];
  const input = saved("ties.folded", stacks.map(([name, count]) => `main;${name} ${count}\n`).join(""));
  const lines = run(["top", input, "--from", "folded={unit: ns}"]).split("\n");
  for (const [name, count] of stacks) {
    const cells = lines.find((line) => line.endsWith(` ${name}`)).trim().split(/ {2,}/);
    assert.deepEqual([formatBare(count, { nanoseconds: 1 }), formatShare(count, 20000)], cells.slice(0, 2));
  }
});
