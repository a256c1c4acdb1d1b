// Drives the HTML report in headless Chromium, as a user would.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inRepository, openPage, output } from "./support.js";

const ledger = inRepository("examples/ledger.perf");
const report = (args, input, options) => openPage(output(".html", args, input), options);
const column = (page, selector) => page.locator(`tbody td${selector}`).allTextContents();
const range = async (page) => (await page.locator("#chart").getAttribute("data-range")).split(" ").map(Number);

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("it sums the profile up, and needs nothing but itself", async () => {
  const page = await report(["convert", ledger]);
  assert.match(await page.textContent("#summary"), /326\.7 ms of cpu-clock in 163 samples.*takes 35\.0% by itself/s);
  assert.match(await page.textContent("#losses"), /Nothing was skipped/);
  assert.equal(await page.locator("#thread option").count(), 4);
  assert.equal(page.requests.length, 1);
});

test("the table sorts by value and filters", async () => {
  const page = await report(["convert"], "main;b 9\nmain;a 1000\nmain;c 20\n");
  assert.deepEqual(await column(page, ".name"), ["a", "c", "b", "main"]);
  await page.getByRole("button", { name: "total", exact: true }).focus();
  await press(page, "Enter");
  assert.deepEqual(await column(page, ".name"), ["main", "a", "c", "b"]);
  await press(page, "Enter");
  assert.deepEqual(await column(page, ".name"), ["b", "c", "a", "main"]);
  await page.fill("#function-filter", "A");
  assert.deepEqual(await column(page, ".name"), ["a", "main"]);
  assert.equal(await page.isVisible("#timeline"), false);
});

test("the graph and the timeline work by keyboard", async () => {
  const page = await report(["convert", "--from", "folded={frequency: 100}"], "main;a 30\nmain;b;c 10\n");
  await press(page, "Tab", "Tab", "Tab", "Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowRight");
  assert.match(await page.textContent("#details"), /^b \(10 samples/);
  await press(page, "Enter");
  assert.equal(await page.locator("#boxes .outside").count(), 1);
  await page.focus("#chart");
  await press(page, "ArrowRight", "ArrowDown", "ArrowRight", "ArrowDown");
  assert.equal(await page.textContent("#span"), "100 ms from 300 ms: c");
  await press(page, "Enter");
  assert.deepEqual((await range(page)).map(Math.round), [290000, 400000]);
  await press(page, "Escape");
  assert.deepEqual(await range(page), [0, 400000]);
});

test("the timeline draws, and follows the mouse", async () => {
  const page = await report(["convert", "--from", "folded={frequency: 100}"], "a 30\nb 10\n");
  const { width } = await page.locator("#chart").boundingBox();
  await page.click("#chart", { position: { x: width - 20, y: 8 } });
  assert.match(await page.textContent("#span"), /: b$/);
  assert.ok((await range(page))[0] > 280000);
  await page.waitForFunction(() => document.getElementById("chart").getContext("2d").getImageData(600, 3, 1, 1).data[3] === 255);
});

test("it shows a comparison, and what was skipped", async () => {
  const page = await report(["diff", ledger, inRepository("examples/ledger-next.perf")]);
  assert.match(await page.textContent("#summary"), /^\s*From 326\.7 ms/);
  assert.match((await page.locator("th").allTextContents()).join(), /self before,after,change.*total change/);
  const broken = await report(["convert", "--from", "folded"], "a;b 1\n<b>oops\nc 2\n");
  assert.match(await broken.textContent("#losses"), /Skipped 1 malformed line.*:2: .*<b>oops/s);
  assert.ok(await broken.isVisible(".alert"));
});

test("it follows the light or dark theme", async () => {
  for (const [colorScheme, colour] of [["light", "rgb(255, 255, 255)"], ["dark", "rgb(28, 25, 23)"]]) {
    const page = await report(["convert", ledger], "", { colorScheme });
    assert.deepEqual(await page.evaluate(() => [getComputedStyle(document.body).backgroundColor, getComputedStyle(document.querySelector(".page")).fill]), [colour, colour]);
  }
});

test("hostile names stay text", async () => {
  const names = ["</script><script>window.hit=1</script>", "<img src=x onerror=window.hit=1>", "<!--<script>", "]]></svg>", "`title` &amp; \"'", "</title></style>"];
  const input = names.map((name, ts) => JSON.stringify({ ts, thread: name, stack: [name] }) + "\n" + JSON.stringify({ ts: ts + 1, thread: name, stack: [name] })).join("\n");
  const page = await report(["convert", "--set", `writers.0.title=${names.join("")}`], input);
  assert.deepEqual((await column(page, ".name")).sort(), [...names].sort());
  assert.equal(await page.textContent("h1"), names.join(""));
  assert.equal(await page.locator("#thread option").count(), names.length);
  assert.equal(await page.evaluate(() => window.hit ?? document.images.length), 0);
});
