// Works the HTML report of the agentic-ard-kit run. What to expect comes from that run's record.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { launch } = require("./launch.cjs");

/**
 * @type {{
 *   results: {outcome: string, findings: {requirement: string, severity: string}[]}[],
 *   requirements: {id: string, area: string, level: string, basis: string, untested?: string}[],
 * }}
 */
const record = JSON.parse(readFileSync(`${process.env.REPORT}.json`, "utf8"));
const address = pathToFileURL(`${process.env.REPORT}.html`).href;
const findings = record.results.flatMap((result) => result.findings);

/** @type {import("playwright-core").Browser} */
let browser;
before(async () => {
  browser = await launch();
});
after(() => browser.close());

/**
 * Every test also fails on a request for anything but the file, and on a script or CSP error.
 * @param {string} name
 * @param {(page: import("playwright-core").Page) => Promise<void>} body
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
function onPage(name, body, options) {
  test(name, async () => {
    const page = await browser.newPage(options);
    /** @type {string[]} */
    const seen = [];
    page.on("request", (request) => seen.push(request.url()));
    page.on("pageerror", (error) => seen.push(error.message));
    page.on("console", (message) => seen.push(message.text()));
    await page.goto(address);
    await body(page);
    assert.deepEqual(seen, [address]);
    await page.close();
  });
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} section
 */
const shown = (page, section) => page.locator(`${section} .item:visible`).count();

onPage("the outcome filter keeps just that outcome", async (page) => {
  const failures = findings.filter((it) => it.severity === "fail");
  assert.ok(failures.length > 0 && failures.length < findings.length);
  await page.selectOption("[name=outcome]", "fail");
  assert.equal(await shown(page, "#findings"), failures.length);
  assert.equal(await shown(page, "#requirements"), new Set(failures.map((it) => it.requirement)).size);
  assert.equal(await shown(page, "#cases"), record.results.filter((it) => it.outcome === "fail").length);
  await page.selectOption("[name=outcome]", "untested");
  assert.equal(await shown(page, "main"), record.requirements.filter((it) => it.untested).length);
  await page.getByRole("button", { name: "Clear" }).click();
  assert.equal(await shown(page, "#findings"), findings.length);
});

onPage("area and level combine", async (page) => {
  const inArea = record.requirements.filter((it) => it.area === "Filters");
  const musts = inArea.filter((it) => it.level === "MUST" && it.basis !== "outside");
  assert.ok(musts.length > 0 && musts.length < inArea.length);
  await page.selectOption("[name=area]", "Filters");
  assert.equal(await shown(page, ":is(#requirements, #untested)"), inArea.length);
  await page.selectOption("[name=level]", "MUST");
  assert.equal(await shown(page, ":is(#requirements, #untested)"), musts.length);
});

onPage("the keyboard alone searches, filters, clears and unfolds", async (page) => {
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").textContent(), "Skip to the findings");
  await page.keyboard.press("/");
  await page.keyboard.type("ERROR.envelope");
  const envelope = findings.filter((it) => it.requirement === "error.envelope");
  assert.ok(envelope.length > 0);
  assert.equal(await shown(page, "#findings"), envelope.length);
  await page.keyboard.type(" zzzz");
  assert.equal(await shown(page, "main"), 0);
  assert.ok(await page.getByText("No findings to show.").isVisible());
  await page.keyboard.press("Escape");
  assert.equal(await shown(page, "#findings"), findings.length);
  await page.locator("#cases summary").press("Enter");
  assert.equal(await shown(page, "#cases"), record.results.length);
  await page.keyboard.press("/");
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowDown");
  assert.equal(await shown(page, "#findings"), findings.filter((it) => it.severity === "fail").length);
});

onPage("a link reaches a finding that a filter hides", async (page) => {
  await page.selectOption("[name=outcome]", "pass");
  await page.locator("#breaches a").first().click();
  assert.ok(await page.locator(".finding:target").isVisible());
});

onPage(
  "without scripts, the evidence shows and the filters do not",
  async (page) => {
    assert.equal(await page.locator("h1").textContent(), "Not conformant");
    assert.equal(await shown(page, "#findings"), findings.length);
    assert.match(await page.locator(".curl").first().innerText(), /curl .*127\.0\.0\.1/);
    assert.ok(await page.locator("#filters").isHidden());
  },
  { javaScriptEnabled: false },
);
