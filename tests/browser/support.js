// What the browser tests share: one browser, a scratch folder, and the program.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchBrowser } from "./browsers.js";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "stackpipe-browser-"));
let browser;
let files = 0;

before(async () => {
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  fs.rmSync(folder, { recursive: true });
});

export const inRepository = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));

/** Runs stackpipe with a new file as its output, and returns that file's path. */
export function output(ending, args, input = "") {
  const file = path.join(folder, `${++files}${ending}`);
  execFileSync(process.env.STACKPIPE, [...args, "-q", "-o", file], { input, stdio: "pipe" });
  return file;
}

/** A page that reaches no network, and notes in `requests` what it asked for. */
export async function openPage(file, options = {}) {
  const page = await browser.newPage(options);
  page.requests = [];
  page.on("request", (request) => page.requests.push(request.url()));
  page.on("pageerror", (error) => assert.fail(error));
  await page.route(/^https?:/, (route) => route.abort());
  await page.goto(pathToFileURL(file).href);
  return page;
}
