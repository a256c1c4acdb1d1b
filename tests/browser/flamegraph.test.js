// Drives the flame graph in a headless browser, as a user would.
import assert from "node:assert/strict";
import { test } from "node:test";
import { formatShare } from "../../writers/viewer/script/format.js";
import { madeUpProfile, randomPattern, realRecordings, seededRandom, topOf } from "./profiles.js";
import { openPage, output } from "./support.js";
import fs from "node:fs";
import { chromiumOnly, isFirefox } from "./browsers.js";

const stacks = "main;parse;lex 30\nmain;work;hash 20\nmain;work;work;hash 40\nmain 10\n";

async function openFile(file, options = {}) {
  const page = await openPage(file, { viewport: { width: 1020, height: 400 }, ...options });
  if (options.javaScriptEnabled !== false) await page.waitForSelector(".live");
  return page;
}

const open = (input, options = "", pageOptions = {}) => openFile(output(".svg", ["convert", "--to", `flamegraph={${options}}`], input), pageOptions);
const search = async (page, query) => (await page.fill("#search", query), page.textContent("#matched"));

const box = (page, name) => page.locator("#boxes g").filter({ has: page.locator("title", { hasText: new RegExp(`^${name}\n`) }) }).first();
const rect = (page, name) => box(page, name).locator("rect");
const widthOf = async (page, name) => Math.round(Number(await rect(page, name).getAttribute("width")) + 1);

for (const layout of ["flame", "icicle", "chart"]) {
  test(`${layout}: a click zooms, and the button and Escape reset`, async () => {
    const page = await open(stacks, `layout: ${layout}`);
    assert.equal(await widthOf(page, "work"), 600);
    await rect(page, "work").click();
    assert.equal(await widthOf(page, "work"), 1000);
    assert.equal(await widthOf(page, "hash"), 333);
    assert.equal(await widthOf(page, "main"), 1000);
    assert.equal(await rect(page, "parse").isVisible(), false);
    await page.click("#reset");
    assert.equal(await widthOf(page, "work"), 600);
    assert.equal(await rect(page, "parse").isVisible(), true);
    await rect(page, "lex").click();
    await page.keyboard.press("Escape");
    assert.equal(await widthOf(page, "lex"), 300);
  });
}

const barsIn = (svg) => [...svg.matchAll(/<title>(.*)\n([^,<]*).*?<rect x="([\d.]+)" y="(\d+)" width="([\d.]+)"/g)].map(([, name, amount, x, y, width]) => ({ name, amount, x, y, width }));

test("a chart's script draws what the file had without it", async () => {
  for (const [input, text] of [[realRecordings[0], ""], [realRecordings[1], ""], ["-", madeUpProfile(9000)], ["-", "m;a 1\nm;a 2\nm;b;c 1\n".repeat(400)]]) {
    const file = output(".svg", ["convert", input, "--to", "flamegraph={layout: chart, width: 1000}"], text);
    const page = await openFile(file);
    const drawn = await page.locator("#boxes g:has(title)").evaluateAll((groups) => groups.map(({ children: [title, rect] }) => [title.textContent, ...["x", "y", "width"].map((key) => Number(rect.getAttribute(key)))]));
    const stored = barsIn(fs.readFileSync(file, "utf8").replace(/<script>.*/s, ""));
    assert.equal(drawn.length, stored.length);
    stored.forEach(({ amount, x, y, width }, at) => {
      assert.deepEqual([drawn[at][0].split("\n")[1].split(/, from/)[0].split(",")[0], drawn[at][2]], [amount, Number(y)]);
      assert.ok(Math.abs(drawn[at][1] - x) < 0.02 && Math.abs(drawn[at][3] - width) < 0.51);
    });
  }
});

test("a chart has a time axis and thread ids, and a zoom shows each sample", async () => {
  const input = madeUpProfile(9000);
  const page = await open(input, "layout: chart");
  assert.deepEqual((await page.locator(".lane text").allTextContents()).map((text) => text.split(":")[0]).sort(), ["main (10)", "pool 1 (11)", "pool 1 (12)"]);
  assert.deepEqual((await page.locator(".axis text").allTextContents()).slice(0, 2), ["0", "50 ms"]);
  assert.match(await page.textContent("#details"), /each 5 ms shows/);
  const { y } = await page.locator(".lane").first().boundingBox();
  await page.mouse.move(300, y + 25);
  await page.mouse.down();
  await page.mouse.move(310, y + 25);
  await page.mouse.up();
  await page.mouse.move(1, 1);
  assert.doesNotMatch(await page.textContent("#details"), /shows the calls/);
  assert.ok((await page.locator("#boxes g[fill]").count()) > 50);
  await page.click("#reset");
  await page.locator(".lane", { hasText: "(12)" }).click();
  const thread = ["--filter", "select={tid: 12}"];
  assert.match(await search(page, "parse|route"), new RegExp(`^Matched ${formatShare(topOf([...thread, "--filter", "focus=parse|route"], input).total, topOf(thread, input).total)},`));
});

for (const options of ["min_width: 20", "min_width: 5, reverse: true"]) {
  test(`any search with ${options} gives the share that top gives`, async () => {
    const below = seededRandom(3);
    for (const [input, text] of [["-", madeUpProfile(4000)], ...realRecordings.map((recording) => [recording, ""])]) {
      const page = await openFile(output(".svg", ["convert", input, "--to", `flamegraph={${options}}`], text));
      const { functions, total } = topOf([input], text);
      for (let round = 0; round < 6; round++) {
        const pattern = randomPattern(functions.map(({ name }) => name).filter((name) => name !== "[empty]"), below);
        const share = formatShare(topOf([input, "--filter", `focus=${pattern}`], text).total, total);
        assert.equal((await search(page, `${pattern} `)).replace(/ in .*/, ""), share === "0%" ? "No match" : `Matched ${share}`, pattern);
      }
    }
  });
}

test("a chart marks the times of matches that it does not draw", async () => {
  const samples = Array.from({ length: 5000 }, (_, at) => JSON.stringify({ ts: at / 1000, stack: ["main", at % 1000 === 500 ? "rare" : "usual"] }));
  const page = await openPage(output(".svg", ["convert", "--to", "flamegraph={layout: chart}"], samples.join("\n")));
  await page.waitForSelector(".live");
  await page.keyboard.press("/");
  await page.keyboard.type("rare");
  assert.equal((await page.getAttribute("#marks", "d")).split("M").length - 1, 5);
});

test("nothing overprints or overflows on a phone", async () => {
  const file = output(".svg", ["diff", output(".folded", ["convert"], "m;a 10\n"), "-", "--to", "flamegraph={title: A title that is long enough to need two lines}"], stacks);
  const page = await openFile(file, { viewport: { width: 390, height: 800 }, ...(isFirefox ? {} : { isMobile: true }) });
  await search(page, "work|lex");
  const parts = await Promise.all(["#title", "#matched", "#search", "#reset", "#details", "#boxes"].map((part) => page.locator(part).boundingBox()));
  parts.forEach((a, at) => {
    assert.ok(a.x >= 0 && a.x + a.width <= 390);
    for (const b of parts.slice(0, at)) assert.ok(a.x >= b.x + b.width || a.y >= b.y + b.height, JSON.stringify([a, b]));
  });
  assert.equal(await page.evaluate(() => innerWidth * visualViewport.scale), 390);
  assert.ok((await rect(page, "work").boundingBox()).height >= 16);
});

test("hovering shows the value, its unit and its share", async () => {
  const page = await open(stacks);
  await rect(page, "parse").hover();
  assert.equal(await page.textContent("#details"), "parse (30 samples, 30%)");
  await page.mouse.move(1, 1);
  assert.equal(await page.textContent("#details"), "100 samples");
});

test("search highlights matches and counts nested ones once", async () => {
  const page = await open(stacks);
  await page.keyboard.press("/");
  await page.keyboard.type("^(work|lex)$");
  assert.equal(await page.textContent("#matched"), "Matched 90.0% in 2 functions");
  assert.equal(await page.locator(".match").count(), 3);
  await page.fill("#search", "operator[");
  assert.equal(await page.textContent("#matched"), "No match");
  await page.fill("#search", "");
  assert.equal(await page.locator(".match").count(), 0);
});

for (const layout of ["flame", "chart"]) {
  test(`search in a ${layout} sees into grey frames`, async () => {
    const page = await open("m;find 9696\nm;x;find;find 300\nm;y;rare 4\n", `min_width: 50, layout: ${layout}`);
    assert.match(await search(page, "find"), /^Matched >99.9%/);
    assert.match(await search(page, "rare"), /^Matched 0.040%/);
    assert.equal(await page.locator(".match").count(), 1);
    assert.match(await search(page, "find|rare"), /^Matched 100%/);
  });
}

test("search takes a pasted name, and Escape then resets the zoom", async () => {
  const page = await open("m;(anonymous namespace)::Hasher::operator() 35\nm;other 65\n");
  await rect(page, "other").click();
  await page.fill("#search", "(anonymous namespace)::Hasher::operator()");
  assert.equal(await page.textContent("#matched"), "Matched 35.0%");
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(".outside, .match").count(), 0);
});

test("search in a comparison gives the share on each side", async () => {
  for (const width of [0, 900]) {
    const page = await openFile(output(".svg", ["diff", output(".folded", ["convert"], "m;a 10\nm;b 30\n"), "-", "--to", `flamegraph={min_width: ${width}}`], "m;a 30\nm;b 30\n"));
    await page.getByRole("button", { name: "a", exact: true }).click();
    assert.equal(await page.textContent("#matched"), "Matched 25.0% before, 50.0% after");
  }
});

test("zooming gives narrow frames their labels", async () => {
  const page = await open("m;wide 990\nm;some/long/path/pkg.Narrow 10\n");
  assert.equal(await box(page, "some.*").locator("text").count(), 0);
  await rect(page, "some.*").click();
  assert.equal(await box(page, "some.*").locator("text").textContent(), "some/long/path/pkg.Narrow");
});

test("a tall graph opens at its root, with the search box in view", async () => {
  const page = await open(`${"f;".repeat(100)}leaf 1\n`);
  await page.waitForFunction(() => document.getElementById("bar").hasAttribute("transform"));
  for (const part of [rect(page, "all"), page.locator("#search")]) {
    const { y } = await part.boundingBox();
    assert.ok(y >= 0 && y < 400, `it is at ${y}`);
  }
});

test("hostile names stay text", async () => {
  const name = "</title><script>window.hacked=1</script>]]>&\"'";
  const page = await open(Buffer.from(`m;${name};\x01\xe9 1\n`, "latin1"), "title: '<img src=x>'");
  await page.locator("#boxes rect").nth(2).hover();
  assert.equal(await page.textContent("#details"), `${name} (1 sample, 100%)`);
  assert.equal(await page.textContent("#title"), "<img src=x>");
  assert.equal(await page.evaluate(() => window.hacked), undefined);
});

test("without scripts it is still a labelled picture", chromiumOnly, async () => {
  const page = await open(stacks, "", { javaScriptEnabled: false });
  assert.equal(await widthOf(page, "work"), 708);
  assert.equal(await box(page, "work").locator("text").textContent(), "work");
  assert.equal(await page.locator("#search").count(), 0);
});
