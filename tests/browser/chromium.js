// Starts the Chromium that $CHROMIUM names, else one on the path, else Playwright's own.
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

export function launchChromium() {
  const folders = process.env.PATH.split(path.delimiter);
  const candidates = ["google-chrome", "chromium"].flatMap((name) => folders.map((dir) => path.join(dir, name)));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file)) });
}
