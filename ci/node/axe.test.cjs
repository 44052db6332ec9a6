// axe-core finds nothing serious or critical on the pages that PAGES lists, as PATH lists folders.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { basename, delimiter } = require("node:path");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { launch } = require("./launch.cjs");

const AXE = readFileSync(require.resolve("axe-core/axe.min.js"), "utf8");
const files = (process.env.PAGES ?? "").split(delimiter);
/** @type {["light" | "dark", number][]} */
const VIEWS = [
  ["light", 1280],
  ["dark", 1280],
  ["light", 390],
];

/**
 * Unfolds the page. Of siblings that look alike it keeps two, as axe takes minutes over thousands.
 * @param {Element} body
 */
function unfold(body) {
  /** @param {Element} it */
  const look = (it) => [it.tagName, ...new Set([it, ...it.querySelectorAll("[class]")].map((part) => part.getAttribute("class")))].join();
  for (const list of body.querySelectorAll(".rows, .listed, .body, .rule table, .area")) {
    const seen = new Map();
    for (const child of [...list.children]) {
      const kind = look(child);
      seen.set(kind, (seen.get(kind) ?? 0) + 1);
      if (seen.get(kind) > 2) child.remove();
    }
  }
  for (const details of body.querySelectorAll("details")) details.open = true;
}

for (const file of files) {
  test(`axe-core accepts ${basename(file)}`, async (t) => {
    const browser = await launch();
    t.after(() => browser.close());
    for (const [colorScheme, width] of VIEWS) {
      const page = await browser.newPage({ colorScheme, viewport: { width, height: 844 } });
      await page.goto(pathToFileURL(file).href);
      await page.locator("body").evaluate(unfold);
      await page.evaluate(AXE);
      /** @type {{passes: unknown[], violations: {id: string, impact: string, nodes: {html: string}[]}[]}} */
      const { passes, violations } = await page.evaluate(`axe.run({ resultTypes: ["violations"] })`);
      const grave = violations.filter((it) => ["serious", "critical"].includes(it.impact));
      const found = grave.map((it) => `${it.id} (${it.nodes.length}): ${it.nodes[0].html}`);
      assert.ok(passes.length > 0);
      assert.deepEqual(found, [], `${colorScheme}, ${width} px`);
      await page.close();
    }
  });
}
