// Drives the HTML report in a headless browser, as a user would.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { chromiumOnly } from "./browsers.js";
import { madeUpProfile, topOf } from "./profiles.js";
import { inRepository, openPage, output } from "./support.js";

const ledger = inRepository("examples/ledger.perf");
const large = madeUpProfile(20_000);
const names = (page, list = "#rows") => page.locator(`${list} .function`).allTextContents();

async function report(args, input, options) {
  const page = await openPage(output(".html", args, input), options);
  await page.waitForSelector("#rows tr");
  return page;
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Each amount's cell has its exact value as its title. */
async function assertTableIsTops(page, args) {
  const shown = await page.locator("#rows tr").evaluateAll((rows) => rows.map(({ cells }) => [cells[0].textContent.replace(/ \(src.*/, ""), Number(cells[1].title), Number(cells[3].title)]));
  const top = topOf(args, large);
  assert.deepEqual(shown, top.functions.slice(0, 20).map(({ name, self, total }) => [name, self, total]));
  assert.equal(Number(await page.getAttribute("#total", "title")), top.total);
}

test("it sums the profile up", async () => {
  const page = await report(["convert", ledger]);
  assert.match(await page.textContent("#summary"), /326\.7 ms of cpu-clock in 163 samples.*takes 35\.0% by itself/s);
  assert.match(await page.textContent("#losses"), /Nothing was skipped/);
  assert.equal(await page.title(), "ledger.perf: cpu-clock");
});

test("it needs nothing but itself", chromiumOnly, async () => {
  const page = await report(["convert", ledger]);
  assert.equal(page.requests.length, 1);
});

test("metric, threads, labels and a dragged range select together, and the URL keeps them", async () => {
  const page = await report(["convert"], large);
  await assertTableIsTops(page, []);
  await page.selectOption("#metric", "alloc");
  assert.match(await page.textContent("h1"), /: alloc$/);
  await page.click("#threads summary");
  await page.getByRole("checkbox", { name: /^pool 1/ }).check();
  await page.getByRole("combobox", { name: "route" }).selectOption({ index: 1 });
  const { x, y, width } = await page.locator("#overview").boundingBox();
  await page.mouse.move(x + width * 0.6, y + 30);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.8, y + 30);
  await page.mouse.up();
  const view = new URLSearchParams(new URL(page.url()).hash.slice(1));
  const [from, to] = view.get("range").split("_");
  const whole = ["--metric", "alloc", "--filter", "select=pool", "--filter", `select={label: route, value: ${view.get("label.route")}}`];
  const part = [...whole, "--filter", `time_range={from: ${from}ns, to: ${to}ns}`];
  await assertTableIsTops(page, part);
  await page.reload();
  await page.waitForSelector("#rows tr");
  await assertTableIsTops(page, part);
  await page.goBack();
  await page.waitForFunction(() => document.getElementById("from").value === "");
  await assertTableIsTops(page, whole);
});

test("the ends of a range are typed one after the other", async () => {
  const page = await report(["convert", ledger]);
  for (const [field, seconds] of [["#from", "0.03"], ["#to", "0.08"]]) {
    await page.click(field);
    await page.keyboard.type(seconds);
  }
  await press(page, "Enter");
  assert.match(page.url(), /range=30000000_80000000$/);
  await page.click("#overview");
  await page.fill("#to", "0.01");
  await press(page, "Enter");
  assert.match(page.url(), /range=30000000_80000000$/);
  assert.match(await page.textContent("#range-error"), /The end must be after the start/);
});

test("a range of the heat map is compared with the rest, and with a second range", async () => {
  const second = "m;steady 40\nm;tick 10\nm;steady 50\n";
  const page = await report(["convert", "--from", "folded={frequency: 100, ordered: true}"], second.repeat(6));
  await page.click("#time-heat");
  const { x, y } = await page.locator("#overview").boundingBox();
  const drag = async (column, from, to) => {
    await page.mouse.move(x + 100 + 120 * column, y + 20 + 200 * from);
    await page.mouse.down();
    await page.mouse.move(x + 100 + 120 * column, y + 16 + 200 * to);
    await page.mouse.up();
  };
  await drag(2, 0.4, 0.5);
  assert.match(await page.textContent("#headline"), /^10 samples in the selection.'tick' takes 100%/);
  await page.selectOption("#against", "rest");
  assert.match(await page.textContent("#headline"), /^10 samples from 2.4 s to 2.5 s, compared with the rest/);
  assert.deepEqual(await names(page, "#changes"), ["tick", "steady", "steady"]);
  await page.selectOption("#against", "range");
  await drag(4, 0.3, 0.5);
  assert.match(page.url(), /range=2400000000_2500000000&against=4300000000_4500000000/);
  assert.deepEqual((await page.locator("#rows tr").first().locator("td").allTextContents()).slice(1, 3), ["5", "0"]);
});

test("a label has a table with a chart for each row, and two of its values are compared", async () => {
  const page = await report(["convert"], large);
  assert.deepEqual((await page.locator("#by-headings th").allTextContents()).slice(2), ["/r0", "/r1", "/r2"]);
  assert.equal(await page.locator("#by-rows .bars i").count(), 20 * 3);
  await page.selectOption("#versus-before", "/r0");
  await page.click("#versus");
  assert.match(await page.textContent("#headline"), /in route \/r2, compared with route \/r0/);
  await page.click(".chip");
  assert.equal(await page.textContent("#headline"), "");
});

test("it works inside a notebook's frame", async () => {
  const file = output(".html", ["convert", ledger]);
  const source = fs.readFileSync(file, "utf8").replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  fs.writeFileSync(file, `<meta charset="utf-8"><iframe sandbox="allow-scripts" srcdoc="${source}" style="height: 900px; width: 100%"></iframe>`);
  const frame = (await openPage(file)).frameLocator("iframe");
  await frame.locator("#graph-inverted").click();
  assert.equal(await frame.locator("#graph-inverted").getAttribute("aria-pressed"), "true");
});

test("one of several threads of a name is chosen in the list", async () => {
  const page = await report(["convert"], large);
  await page.getByText("3 threads", { exact: true }).click();
  await page.getByRole("radio", { name: /^pool 1 \(12\)/ }).check();
  await assertTableIsTops(page, ["--filter", "select={tid: 12}"]);
});

test("a deep frame that is clicked, its details and its hottest line are in view", async () => {
  const lines = Array.from({ length: 60 }, (_, at) => ({ stack: [...Array.from({ length: 38 }, (_, depth) => `f${depth}`), { name: "leaf", file: "a.js", line: at + 1 }], count: at === 50 ? 99 : 1 }));
  for (const width of [390, 1024, 2560]) {
    const page = await report(["convert", "--from", "samples"], lines.map((line) => JSON.stringify(line)).join("\n"), { viewport: { width, height: 600 } });
    await page.evaluate(() => scrollTo(0, document.getElementById("canvas").getBoundingClientRect().top + 500));
    await page.click("#canvas", { position: { x: 100, y: 39 * 18 + 8 } });
    assert.equal(await page.textContent("#chosen-name"), "leaf");
    const [cursor, details, list, hottest] = await Promise.all(["#cursor", "#details", ".list:has(#lines)", ".hottest"].map((part) => page.locator(part).boundingBox()));
    assert.ok(cursor.y >= 0 && cursor.y < (width > 1500 ? 600 : details.y) && details.y >= 0 && details.y < 450, JSON.stringify([width, cursor, details]));
    assert.ok(hottest.y >= list.y && hottest.y + hottest.height <= list.y + list.height);
  }
});

test("a comparison keeps its columns, and room for the names, beside a chosen function", async () => {
  const page = await report(["diff", ledger, inRepository("examples/ledger-next.perf")]);
  await page.click("#rows tr");
  for (const width of [800, 1150, 1440, 1920]) {
    await page.setViewportSize({ width, height: 900 });
    // A resize replaces the rows, so the cell is found and measured in one step.
    const room = await page.evaluate(() => document.querySelector("#rows .name").getBoundingClientRect().width);
    assert.ok(room > 250, `${room} pixels of ${width}`);
    assert.equal(await page.locator("#headings th:visible").count(), 10);
  }
});

test("search finds a function that is narrower than a pixel, and takes a pasted name", async () => {
  const page = await report(["convert"], large);
  const top = topOf([], large);
  const rare = top.functions.find(({ name }) => name === "rare17");
  assert.ok(rare.total_share < 1 / 1280);
  await press(page, "/");
  await page.keyboard.type("rare17");
  assert.deepEqual(await names(page), ["rare17"]);
  assert.equal(await page.locator("#rows td").nth(3).getAttribute("title"), String(rare.total));
  await press(page, "Enter");
  assert.match(await page.textContent("#matched"), /in 1 function, 1 of \d+ places/);
  assert.equal(await page.textContent("#pointed-name"), "rare17");
  await press(page, "Escape");
  assert.ok((await page.isDisabled("#reset")) && (await page.inputValue("#search")) === "");
  const hasher = top.functions.find(({ name }) => name.includes("Hasher"));
  await page.fill("#search", hasher.name);
  assert.match(await page.textContent("#matched"), new RegExp(`^Matched ${(100 * hasher.total_share).toFixed(1)}% in 1 function`));
  await page.fill("#search", "nonsense");
  assert.equal(await page.textContent("#matched"), "No match");
});

test("a row shows callers and callees, and focus and hide become a pipeline", async () => {
  const page = await report(["convert"], "m;a;f;x 4\nm;b;f 2\nm;a;f;f;x 1\nm;x 9\n");
  await page.locator("#rows").getByRole("button", { name: "f", exact: true }).click();
  assert.deepEqual([await names(page, "#callers"), await names(page, "#callees")], [["a", "b", "f"], ["x", "f"]]);
  await page.click("#focus");
  await page.locator("#callees").getByRole("button", { name: "x" }).click();
  await page.click("#hide");
  assert.equal(await page.textContent("#total"), "7 samples (43.8% of all)");
  await page.click("#copy");
  assert.match(await page.evaluate(() => String(getSelection())), /filters:\n {2}- focus: '\^f\$'\n {2}- hide: '\^x\$'\n/);
  await page.waitForFunction(() => /Copied|text is selected/.test(document.getElementById("copied").textContent));
  await page.click("#clear");
  assert.equal(await page.textContent("#total"), "16 samples");
});

test("source text is in the page only when it is asked for", async () => {
  const input = JSON.stringify({ stack: [{ name: "main", file: "/build/examples/plugin.c", line: 1 }] }) + "\n";
  for (const [options, hasText] of [["{}", false], [`{source_path: '${inRepository("examples")}'}`, true]]) {
    const page = await report(["convert", "--from", "samples", "--to", `html=${options}`], input);
    await page.click("#rows tr");
    assert.equal((await page.locator("#lines .source").first().textContent()) !== "", hasText);
  }
});

test("the table sorts by value", async () => {
  const page = await report(["convert"], "main;b 9\nmain;a 1000\nmain;c 20\n");
  assert.deepEqual(await names(page), ["a", "c", "b", "main"]);
  await page.getByRole("button", { name: "total", exact: true }).focus();
  await press(page, "Enter");
  assert.deepEqual(await names(page), ["main", "a", "c", "b"]);
  await press(page, "Enter");
  assert.deepEqual(await names(page), ["b", "c", "a", "main"]);
});

test("the graphs work by keyboard, and Escape resets the one in view", async () => {
  const page = await report(["convert", "--from", "folded={frequency: 100}"], "main;a 30\nmain;b;c 10\n");
  const pointed = async () => (await page.textContent("#pointed")).trim();
  await page.focus("#canvas");
  await press(page, "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
  assert.equal(await pointed(), "b 10 samples, 25.0%");
  await press(page, "Escape");
  assert.ok(await page.isDisabled("#reset"));
  await page.click("#graph-time");
  await page.focus("#canvas");
  await press(page, "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowDown");
  assert.equal(await pointed(), "c 10 samples, from 300 ms to 400 ms");
  await press(page, "Enter");
  assert.equal(await page.textContent("#total"), "10 samples (25.0% of all)");
  await press(page, "Escape");
  assert.equal(await page.textContent("#total"), "40 samples");
});

test("a click on a grey box shows the frames in it", async () => {
  const input = `m;wide 1000\n${Array.from({ length: 100 }, (_, at) => `m;thin${at} 5\n`).join("")}`;
  const page = await report(["convert", "--to", "html={min_width: 10}"], input);
  await page.click("#canvas", { position: { x: 1100, y: 45 } });
  assert.equal((await page.textContent("#pointed")).trim(), "100 narrow frames 500 samples, 33.3%");
  await page.hover("#canvas", { position: { x: 3, y: 63 } });
  assert.equal(await page.textContent("#pointed-name"), "thin0");
});

test("one deep stack does not stretch the graph, and nothing overflows a phone", async () => {
  const page = await report(["convert"], `m;a 990\nm;${"deep;".repeat(300)}end 10\n`, { viewport: { width: 390, height: 800 } });
  assert.ok((await page.locator("#canvas").boundingBox()).height < 120);
  await page.click("#expand");
  assert.ok((await page.locator("#canvas").boundingBox()).height > 300 * 18);
  await page.click("#rows tr");
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

test("a comparison calls only what is missing on one side new or gone", async () => {
  const page = await report(["diff", output(".folded", ["convert"], "m;a 50\nm;old 20\n"), "-"], "m;a;b 60\n");
  const changes = await page.locator("#rows tr").evaluateAll((rows) => rows.map(({ cells }) => `${cells[0].textContent} ${cells[4].textContent}`));
  assert.deepEqual(changes, ["b new", "a -100.0%", "old gone", "m same"]);
  assert.deepEqual(await names(page, "#changes"), ["b", "a", "old", "b", "old"]);
  await page.getByRole("button", { name: "self change" }).click();
  assert.deepEqual(await names(page), ["b", "m", "old", "a"]);
  await page.locator("#rows").getByRole("button", { name: "old" }).click();
  assert.deepEqual(await page.locator("#callers td").allTextContents(), ["m", "20", "0", "-100.0%"]);
  assert.match(await page.textContent("#summary"), /'b' changed most/);
  await page.fill("#search", "old");
  assert.match(await page.textContent("#matched"), /^Matched 28\.6% before, 0% after/);
});

test("it says what was skipped", async () => {
  const page = await report(["convert", "--from", "folded"], "a;b 1\n<b>oops\nc 2\n");
  assert.match(await page.textContent("#losses"), /Skipped 1 malformed line:\s+standard input:2\s*$/);
  assert.ok(await page.isVisible(".alert:has(a)"));
  assert.equal(await page.isVisible("#time"), false);
});

test("it follows the light or dark theme", chromiumOnly, async () => {
  for (const [colorScheme, colour] of [["light", "rgb(255, 255, 255)"], ["dark", "rgb(28, 25, 23)"]]) {
    const page = await report(["convert", ledger], "", { colorScheme });
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), colour);
  }
});

test("hostile names stay text", async () => {
  const hostile = ["</script><script>window.hit=1</script>", "<img src=x onerror=window.hit=1>", "<!--<script>", "`title` &amp; \"'", "</title></style>"];
  const input = hostile.map((name, ts) => JSON.stringify({ ts, thread: name, labels: { [name]: name }, stack: [name] })).join("\n");
  const page = await report(["convert", "--set", `writers.0.title=${hostile.join("")}`], input);
  assert.deepEqual((await names(page)).sort(), [...hostile].sort());
  assert.equal(await page.textContent("h1"), hostile.join(""));
  await page.click("#rows tr");
  await page.click("#focus");
  await page.click("#thread-count");
  await page.waitForSelector("#thread-list input");
  assert.equal(await page.locator("#thread-list input").count(), hostile.length);
  assert.equal(await page.evaluate(() => window.hit ?? document.images.length), 0);
});
