// Starts the browser that CHROMIUM names, and runs tests on a page in it.
const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

// No name resolves, so neither the page nor the browser itself can reach out.
const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"];

const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM, args });

/**
 * Gives a `test` that opens `file`. Each such test also fails on a request for anything but the
 * file, and on a script or CSP error.
 * @param {string} file
 */
function testsOn(file) {
  const address = pathToFileURL(file).href;
  /** @type {import("playwright-core").Browser} */
  let browser;
  before(async () => {
    browser = await launch();
  });
  after(() => browser.close());
  /**
   * @param {string} name
   * @param {(page: import("playwright-core").Page) => Promise<void>} body
   * @param {import("playwright-core").BrowserContextOptions} [options]
   */
  return (name, body, options) =>
    test(name, async () => {
      const page = await browser.newPage(options);
      const seen = new Set();
      page.on("request", (request) => seen.add(request.url().split("#")[0]));
      page.on("pageerror", (error) => seen.add(error.message));
      page.on("console", (message) => seen.add(message.text()));
      await page.goto(address);
      await body(page);
      assert.deepEqual([...seen], [address]);
      await page.close();
    });
}

/** @param {Buffer} pdf */
const pages = (pdf) => pdf.toString("latin1").match(/\/Type \/Page\b/g)?.length ?? 0;

/**
 * Opens the page's address afresh, as somebody who was sent it would.
 * @param {import("playwright-core").Page} page
 * @param {string} [address]
 */
async function reopen(page, address = page.url()) {
  await page.goto("about:blank");
  await page.goto(address);
}

/** @param {import("playwright-core").Locator} locator */
async function inView(locator) {
  const [box, view] = [await locator.boundingBox(), locator.page().viewportSize()];
  return !!box && !!view && box.y >= 0 && box.y < view.height && box.x >= 0 && box.x + box.width <= view.width;
}

module.exports = { inView, launch, pages, reopen, testsOn };
