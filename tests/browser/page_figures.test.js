// Holds the arithmetic of the HTML page to `top`, without a browser. Each view is turned into the pipeline that the
// page would copy, so that is tested too.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { BoxTree, zoomPathOf } from "../../writers/html/script/boxes.js";
import { detailsOf, functionTotals } from "../../writers/html/script/figures.js";
import { formatBare, formatShare, withoutTemplateArguments } from "../../writers/html/script/format.js";
import { pipelineFor } from "../../writers/html/script/pipeline.js";
import { readProfile } from "../../writers/html/script/profile.js";
import { timeScene } from "../../writers/html/script/scene.js";
import { findMatches } from "../../writers/html/script/search.js";
import { select } from "../../writers/html/script/selection.js";
import { readView, snapRange, writeView } from "../../writers/html/script/view.js";
import { madeUpProfile, run, seededRandom, topOf } from "./profiles.js";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "stackpipe-figures-"));
after(() => fs.rmSync(folder, { recursive: true }));

function saved(name, text) {
  fs.writeFileSync(path.join(folder, name), text);
  return path.join(folder, name);
}

const profileIn = (page) => readProfile(gunzipSync(Buffer.from(page.match(/id="data">([^<]*)/)[1], "base64")));
const pageOf = (...args) => profileIn(run([...args, "--to", "html"]));
const viewOf = (profile, changes = {}) => ({ ...readView("", profile), ...changes });
const rounded = (value) => Math.round(value * 1000) / 1000;

/** What another writer gives in place of the two in the view's pipeline. */
function through(view, profile, input, writer) {
  const pipeline = pipelineFor(view, profile).replace(/writers:.*/s, `writers:\n  - ${writer}\n`);
  return run(["run", saved("view.yaml", pipeline), input, "--set", `writers.0.metric=${profile.metrics[view.metric].name}`]);
}

function assertSameAsTop(view, profile, input) {
  const top = JSON.parse(through(view, profile, input, "top: {format: json, limit: 0}"));
  const selection = select(profile, view);
  const { self, total } = functionTotals(selection).now;
  const ours = profile.entries.flatMap(({ name, file }, at) => (total[at] > 0 ? [`${name} ${file} ${rounded(self[at])} ${rounded(total[at])}`] : []));
  const theirs = top.functions.filter((row) => row.total > 0).map((row) => `${row.name} ${row.file ?? ""} ${rounded(row.self)} ${rounded(row.total)}`);
  assert.deepEqual(ours.sort(), theirs.sort(), JSON.stringify(view));
  assert.equal(rounded(selection.now.total[0]), rounded(top.total));
}

function randomView(profile, below) {
  const maybe = (value, otherwise) => (below(2) === 0 ? value : otherwise);
  const name = () => profile.entries.filter((entry) => entry.file || entry.name === "main")[below(7)].name;
  const from = below(profile.duration / 2);
  return viewOf(profile, {
    metric: 1 + below(2),
    threads: maybe([["main"], ["pool 1"], ["main", "pool 1"]][below(3)], []),
    tid: below(4) === 0 ? "11" : "",
    labels: maybe([["route", `/r${below(3)}`]], []),
    range: maybe(snapRange(profile, from, from + 1e7 + below(profile.duration / 2)), null),
    focus: maybe([name()], []),
    hide: maybe([name(), "main"].slice(0, 1 + below(2)), []),
  });
}

const input = saved("profile.jsonl", madeUpProfile(6000));
const profile = pageOf("convert", input);

test("the table of any selection is top's", () => {
  const below = seededRandom(5);
  for (let round = 0; round < 40; round++) assertSameAsTop(randomView(profile, below), profile, input);
});

test("callers, callees and lines are top's", () => {
  const below = seededRandom(6);
  const chosen = profile.entries.findIndex(({ name }) => name === "parse");
  for (let round = 0; round < 8; round++) {
    const view = { ...randomView(profile, below), tid: "", hide: round % 2 === 0 ? ["route"] : [] };
    const rowFor = (option) => JSON.parse(through(view, profile, input, `top: {format: json, ${option}: ^parse$}`)).functions[0];
    const details = detailsOf(select(profile, view), chosen);
    for (const side of ["callers", "callees"]) {
      const ours = details[side].map(({ key, total }) => `${profile.entries[key].name} ${profile.entries[key].file} ${rounded(total)}`);
      assert.deepEqual(ours.sort(), rowFor("peek")[side].map(({ name, file = "", total }) => `${name} ${file} ${rounded(total)}`).sort());
    }
    const lines = (list) => list.map(({ key, line = key, self, total }) => [line, rounded(self), rounded(total)]);
    assert.deepEqual(lines(details.lines), lines(rowFor("list").lines));
  }
});

test("each box of both graphs has the value of its stacks", () => {
  const view = viewOf(profile, { hide: ["handler"], focus: ["route"] });
  const folded = through(view, profile, input, "folded").trim().split("\n").map((line) => line.match(/(.*) (\d+)$/));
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
});

test("a long recording gets slices of time, and keeps its totals", () => {
  const long = saved("long.jsonl", madeUpProfile(330_000, 2, 0));
  const page = run(["convert", long, "--to", "html"]);
  const sliced = profileIn(page);
  assert.match(page, /the page has its time in slices of \d+ ms/);
  assert.ok(sliced.rows.time.length < 300_000);
  assertSameAsTop(viewOf(sliced), sliced, long);
  assertSameAsTop(viewOf(sliced, { range: snapRange(sliced, 1.23456e9, 3.00001e9), labels: [["route", "/r1"]] }), sliced, long);
});

test("a comparison has both sides of top's", () => {
  const baseline = saved("baseline.jsonl", madeUpProfile(3000, 9));
  const compared = pageOf("diff", baseline, input);
  const { now, before } = functionTotals(select(compared, viewOf(compared, { threads: ["main"] })));
  const top = JSON.parse(run(["diff", baseline, input, "--filter", "select=^main$", "--to", "top={format: json, limit: 0}"]));
  for (const row of top.functions) {
    const at = compared.entries.findIndex(({ name, isThread }) => name === row.name && !isThread);
    assert.deepEqual([before.self[at], before.total[at], now.self[at], now.total[at]], [row.self_before, row.total_before, row.self, row.total]);
  }
  assert.ok(top.functions.length > 100);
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

test("time order has each span where there is room, and labelled boxes where there is not", () => {
  const calls = pageOf("convert", saved("calls.folded", `main;a 30\nmain;b;c 10\n${"main;x 1\nmain;y 1\n".repeat(2000)}`), "--from", "folded={frequency: 100}");
  const spansIn = (range) => timeScene(select(calls, viewOf(calls)), range, 1000, false).placed.filter((span) => span.range);
  const described = spansIn([0, 4e8]).map(({ entry, range }) => `${calls.entries[entry].name} ${range[0] / 1e6}-${range[1] / 1e6}`);
  assert.deepEqual(described.sort(), ["a 0-300", "b 300-400", "c 300-400", "main 0-400"]);
  const merged = spansIn([0, calls.duration]).filter(({ entry }) => calls.entries[entry].name === "x");
  assert.ok(merged.length < 10);
  assert.equal(merged.reduce((sum, span) => sum + span.duration, 0), 2000 * 1e7);
});

test("a thread that starts late is drawn from its start, under its total", () => {
  const samples = Array.from({ length: 2000 }, (_, at) => `app 2 ${(1.25 + at / 1000).toFixed(3)}: 1000000 cpu-clock:\n\t1 f${at % 2} (/app)\n\t2 main (/app)\n\n`);
  const late = pageOf("convert", saved("late.perf", `app 1 1.000: 1000000 cpu-clock:\n\t2 main (/app)\n\n${samples.join("")}`));
  const [heading, ...others] = timeScene(select(late, viewOf(late)), [0, late.duration], 1000, false).placed;
  assert.equal(heading.label, "app (2): 2 s");
  const { range } = others.find(({ entry }) => late.entries[entry]?.name === "main");
  assert.deepEqual(range.map((time) => Math.round(time / 1e7)), [25, 225]);
});

test("a view survives its URL, and a damaged URL gives the first view", () => {
  const view = { ...randomView(profile, seededRandom(3)), focus: ["a&b=c #%"], zoom: [3, -2], chosen: 1, search: "x y", graph: "time", sort: "-total" };
  assert.deepEqual(readView(writeView(view, profile), profile), view);
  assert.deepEqual(readView("#metric=no&range=9_2&function=1e9&graph=3&zoom=x", profile), viewOf(profile));
});

test("amounts and names are spelled as in the terminal", () => {
  assert.deepEqual([999, 326_700_000, 9e10].map((amount) => formatBare(amount, { nanoseconds: 1 })), ["999 ns", "326.7 ms", "1.5 min"]);
  assert.deepEqual([0, 1, 3500, 9999].map((part) => formatShare(part, 10_000)), ["0%", "<0.1%", "35.0%", ">99.9%"]);
  assert.equal(withoutTemplateArguments(`std::map<${"a<b>, ".repeat(12)}c>::operator<<`), "std::map<…>::operator<<");
});
