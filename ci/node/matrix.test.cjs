// Works the matrix that MATRIX names. What to expect comes from the records that RECORDS lists.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { delimiter } = require("node:path");
const { inView, reopen, testsOn } = require("./launch.cjs");

const { MATRIX = "", RECORDS = "" } = process.env;
/** @type {{id: string, outcome: string}[][]} */
const runs = RECORDS.split(delimiter).map((file) => JSON.parse(readFileSync(file, "utf8")).results);
const onPage = testsOn(MATRIX);

/** @param {string[]} outcomes */
const ending = (...outcomes) => new Set(runs.flat().flatMap((it) => (outcomes.includes(it.outcome) ? [it.id] : [])));

onPage("it opens with roll-ups that add up to each run, and no case", async (page) => {
  assert.equal(await page.locator(".item:visible").count(), 0);
  for (const [column, cases] of runs.entries()) {
    const cells = await page.locator(`#areas td.fail:nth-child(${column + 2})`).allTextContents();
    const failed = cells.reduce((sum, text) => sum + parseInt(text), 0);
    assert.equal(failed, cases.filter((it) => ["fail", "error"].includes(it.outcome)).length);
  }
  assert.ok((await page.locator("#features tbody tr").count()) > 0);
  await page.locator("#areas a").last().click();
  assert.ok(await inView(page.locator(".area").last().locator(".rule").first()));
});

onPage("a link shows the disagreements, and can be shared", async (page) => {
  const passed = ending("pass", "warn");
  const split = [...ending("fail", "error")].filter((id) => passed.has(id)).sort();
  assert.ok(split.length > 0);
  await page.getByRole("link", { name: "Some pass, some fail" }).click();
  await page.locator(".item:visible").first().waitFor();
  await reopen(page);
  assert.deepEqual((await page.locator(".item:visible .id").allTextContents()).sort(), split);
});

onPage("each result stands under the name of its target", async (page) => {
  const [id] = ending("fail");
  await reopen(page, `${page.url()}#case-${id}`);
  /** @param {string} selector */
  const edges = (selector) => page.locator(selector).evaluateAll((all) => all.map((it) => it.getBoundingClientRect().x));
  const [names, cells] = [await edges(".legend .cells > span"), await edges(`[id="case-${id}"] tr:first-child td`)];
  assert.equal(cells.length, runs.length);
  assert.ok(cells.every((x, column) => Math.abs(x - names[column]) < 3), `${cells} under ${names}`);
});

onPage(
  "a phone shows every target",
  async (page) => {
    const [id] = ending("fail");
    await reopen(page, `${page.url()}#case-${id}`);
    const cells = await page.locator(`[id="case-${id}"] tr:first-child td`).all();
    assert.equal(cells.length, runs.length);
    for (const cell of [...cells, ...(await page.locator(".legend .cells > span").all())]) {
      assert.ok(await inView(cell));
    }
    assert.equal(await page.locator("html").evaluate((it) => it.scrollWidth), 390);
  },
  { viewport: { width: 390, height: 844 } },
);
