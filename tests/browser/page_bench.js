// page_bench.js PAGE: times how long an HTML report takes to open and to answer. Run it through ./dev bench-page.
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./browsers.js";

const file = process.argv[2];
const rounds = 5;
const browser = await launchBrowser();
const times = new Map();

/** Until the frame after the action has been painted. */
async function measure(title, page, action) {
  const start = performance.now();
  await action();
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  times.set(title, [...(times.get(title) ?? []), performance.now() - start]);
}

for (let round = 0; round < rounds; round++) {
  const page = await browser.newPage();
  await measure("open", page, () => page.goto(pathToFileURL(file).href).then(() => page.waitForFunction(() => document.querySelector("#rows tr"))));
  const click = async (title, selector, across = 0.3, down = 8) => {
    await page.locator(selector).first().scrollIntoViewIfNeeded();
    const { x, y, width } = await page.locator(selector).first().boundingBox();
    await measure(title, page, () => page.mouse.click(x + across * width, y + down));
  };
  await click("zoom", "#canvas", 0.1, 80);
  await click("reset the zoom", "#reset");
  await click("choose a function", "#rows tr");
  await page.focus("#search");
  await measure("search", page, () => page.keyboard.insertText("alloc|parse"));
  await click("next match", "#next");
  await page.fill("#search", "");
  await click("invert", "#graph-inverted");
  await click("top-down again", "#graph-top-down");
  if (await page.isVisible("#overview")) {
    await page.locator("#overview").scrollIntoViewIfNeeded();
    const { x, y, width } = await page.locator("#overview").boundingBox();
    await page.mouse.move(x + 0.1 * width, y + 30);
    await page.mouse.down();
    await page.mouse.move(x + 0.9 * width, y + 30);
    await measure("select a range", page, () => page.mouse.up());
    await click("heat map", "#time-heat");
    await measure("compare the range", page, () => page.selectOption("#against", "rest"));
    await page.selectOption("#against", "");
    await click("time order", "#graph-time");
  }
  await page.close();
}
await browser.close();

console.log(`${(fs.statSync(file).size / 2 ** 20).toFixed(2)} MiB. Medians of ${rounds} rounds in headless Chromium.`);
for (const [title, all] of times) console.log(`  ${title.padEnd(20)}${(all.sort((a, b) => a - b)[rounds >> 1] / 1000).toFixed(3)} s`);
