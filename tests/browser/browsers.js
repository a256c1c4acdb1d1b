// Starts the browser that $BROWSER names: chromium, which is the default, or firefox.
import fs from "node:fs";
import path from "node:path";
import playwright from "playwright-core";

export const isFirefox = process.env.BROWSER === "firefox";

/** The options of a test that sets up or watches the page in a way that Firefox's driver lacks. */
export const chromiumOnly = { skip: isFirefox && "Firefox's driver cannot do this" };

function onPath(...names) {
  const folders = process.env.PATH.split(path.delimiter);
  return names.flatMap((name) => folders.map((dir) => path.join(dir, name))).find((file) => fs.existsSync(file));
}

/** $CHROMIUM and $FIREFOX name the programs. Without a Chromium on the path, Playwright's own is used. */
export function launchBrowser() {
  if (!isFirefox) return playwright.chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath("google-chrome", "chromium") });
  // Playwright's usual driver needs its own patched build. This one speaks WebDriver BiDi to a stock Firefox.
  return playwright._bidiFirefox.launch({ executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox") });
}
