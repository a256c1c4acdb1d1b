// Drives the flame graph in headless Chromium, as a user would.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage, output } from "./support.js";

const stacks = "main;parse;lex 30\nmain;work;hash 20\nmain;work;work;hash 40\nmain 10\n";

function open(input, options = "", pageOptions = {}) {
  const file = output(".svg", ["convert", "--to", `flamegraph={${options}}`], input);
  return openPage(file, { viewport: { width: 1036, height: 400 }, ...pageOptions });
}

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
  test(`search in a ${layout} sees into grey frames, and is exact for one function`, async () => {
    const page = await open("m;find 9696\nm;x;find;find 300\nm;y;rare 4\n", `min_width: 50, layout: ${layout}`);
    const search = async (query) => (await page.fill("#search", query), page.textContent("#matched"));
    assert.equal(await search("find"), "Matched 100.0%");
    assert.equal(await search("rare"), "Matched 0.040%");
    assert.equal(await page.locator(".narrow.match").count(), 1);
    assert.equal(await search("find|rare"), "Matched at least 99.9% in 2 functions");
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
  const page = await openPage(output(".svg", ["diff", output(".folded", ["convert"], "m;a 10\nm;b 30\n"), "-"], "m;a 30\nm;b 30\n"));
  await page.fill("#search", "a");
  assert.equal(await page.textContent("#matched"), "Matched 25.0% before, 50.0% after");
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

test("without scripts it is still a labelled picture", async () => {
  const page = await open(stacks, "", { javaScriptEnabled: false });
  assert.equal(await widthOf(page, "work"), 708);
  assert.equal(await box(page, "work").locator("text").textContent(), "work");
  assert.equal(await page.locator("#search").count(), 0);
});
