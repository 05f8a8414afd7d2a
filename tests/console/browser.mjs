// One Chromium for a script's tests, and the steps that they share.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { after, afterEach } from "node:test";

// Only `require` looks in NODE_PATH.
const { chromium } = createRequire(import.meta.url)("playwright-core");

const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
const [WIDE, NARROW] = [{ width: 1200, height: 820 }, { width: 375, height: 740 }];
const troubles = [];

after(() => browser.close());
afterEach(async () => {
  for (const context of browser.contexts()) await context.close();
  assert.deepEqual(troubles.splice(0), []);
});

export async function open(endpoint, hash = "", options = {}) {
  const page = await browser.newPage({ viewport: WIDE, permissions: ["clipboard-read", "clipboard-write"], ...options });
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("dialog", (dialog) => troubles.push(`a script ran: ${dialog.message()}`));
  page.on("console", (line) => line.text().includes("Content Security Policy") && troubles.push(line.text()));
  page.on("request", (request) => request.url().startsWith(endpoint) || troubles.push(`it loaded ${request.url()}`));
  await page.goto(`${endpoint}/console${hash}`);
  return page;
}

export const titled = (page, title) => page.waitForFunction((wanted) => document.title.startsWith(`${wanted} · `), title);

export const link = (scope, name) => scope.getByRole("link", { name, exact: true }).first();

export const tick = (page, table) => page.getByLabel(`Join ${table}`, { exact: true }).first().check();

export async function search(page, text) {
  await page.getByRole("searchbox").fill(text);
  await page.keyboard.press("Enter");
  await titled(page, text.trim());
}

/** Presses the first Copy button, and gives what is then on the clipboard. */
export async function copy(scope) {
  await scope.getByRole("button", { name: "Copy" }).first().click();
  const button = scope.getByRole("button", { name: "Copied" });
  return button.evaluate(() => navigator.clipboard.readText());
}

export const isOnScreen = (locator) => locator.evaluate((element) => {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight;
});

/** Takes a picture at each width, and fails where anything reaches past the screen's edge. */
export async function look(page, name) {
  for (const [size, viewport] of [["narrow", NARROW], ["wide", WIDE]]) {
    await page.setViewportSize(viewport);
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${size}.png`, animations: "disabled" });
    const cutOff = await page.locator("body *").evaluateAll((all) =>
      all.filter((it) => it.getBoundingClientRect().right > innerWidth + 1).map((it) => it.outerHTML.slice(0, 80)));
    assert.deepEqual(cutOff.slice(0, 3), [], `${name} is cut off on a ${size} screen`);
  }
}
