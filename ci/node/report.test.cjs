// Works the HTML report of the agentic-ard-kit run. What to expect comes from that run's record.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { inView, pages, reopen, testsOn } = require("./launch.cjs");

/**
 * @type {{
 *   results: {id: string, outcome: string, findings: {requirement: string, severity: string}[]}[],
 *   requirements: {id: string, area: string, level: string, basis: string, untested?: string}[],
 * }}
 */
const record = JSON.parse(readFileSync(`${process.env.REPORT}.json`, "utf8"));
const findings = record.results.flatMap((result) => result.findings);
const onPage = testsOn(`${process.env.REPORT}.html`);

/**
 * @param {import("playwright-core").Page} page
 * @param {string} section
 */
const shown = (page, section) => page.locator(`${section} .item:visible`).count();

onPage("each finding is under one cause, and the notes and the evidence start folded", async (page) => {
  const counts = await page.locator(".cause > :is(.findings, .consequences) > summary").allTextContents();
  const total = counts.reduce((sum, text) => sum + parseInt(text), 0);
  assert.equal(total, findings.length);
  assert.ok((await page.locator("#notes .cause").count()) > 0);
  assert.equal(await shown(page, "main"), await page.locator("#causes .cause:is(.fail, .warn)").count());
  assert.equal(await page.locator(".curl:visible").count(), 0);
});

onPage("every link within the page has one target", async (page) => {
  const ids = await page.locator("[id]").evaluateAll((all) => all.map((it) => `#${it.id}`));
  const links = await page.locator("a[href^='#']").evaluateAll((all) => all.map((it) => it.getAttribute("href")));
  const known = new Set(ids);
  assert.equal(known.size, ids.length);
  assert.deepEqual(links.filter((link) => !known.has(link ?? "")), []);
});

onPage("the outcome filter keeps just that outcome", async (page) => {
  const failures = findings.filter((it) => it.severity === "fail");
  const [all, failing] = [await shown(page, "#causes"), await page.locator(".cause.fail").count()];
  assert.ok(failing > 0 && failing < all);
  await page.selectOption("[name=outcome]", "fail");
  assert.equal(await shown(page, "#causes"), failing);
  assert.equal(await shown(page, "#requirements"), new Set(failures.map((it) => it.requirement)).size);
  assert.equal(await shown(page, "#cases"), record.results.filter((it) => it.outcome === "fail").length);
  await page.selectOption("[name=outcome]", "untested");
  assert.equal(await shown(page, "main"), record.requirements.filter((it) => it.untested).length);
  await page.getByRole("button", { name: "Clear" }).click();
  assert.equal(await shown(page, "#causes"), all);
  assert.ok(!page.url().includes("outcome"));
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
  const all = await shown(page, "#causes");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").textContent(), "Skip to what to fix");
  await page.keyboard.press("/");
  await page.keyboard.type("ERROR.envelope");
  assert.ok(await page.locator("[id='fix-error.envelope']").isVisible());
  assert.ok((await shown(page, "#causes")) < all);
  await page.keyboard.type(" zzzz");
  assert.equal(await shown(page, "main"), 0);
  assert.ok(await page.getByText("No failures or warnings to show.").isVisible());
  await page.keyboard.press("Escape");
  assert.equal(await shown(page, "#causes"), all);
  await page.locator("#cases summary").press("Enter");
  assert.equal(await shown(page, "#cases"), record.results.length);
  await page.keyboard.press("/");
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowDown");
  assert.equal(await shown(page, "#causes"), await page.locator(".cause.fail").count());
});

onPage("filters and the open cause survive a reload, and a shared link scrolls to it", async (page) => {
  await page.selectOption("[name=outcome]", "warn");
  await page.fill("[name=text]", "e ?&=#");
  await page.reload();
  assert.equal(await page.inputValue("[name=text]"), "e ?&=#");
  await page.fill("[name=text]", "e");
  const cause = page.locator("#causes .cause.warn").last();
  await cause.locator("h3").click();
  const before = await shown(page, "main");
  assert.ok(page.url().endsWith(`#${await cause.getAttribute("id")}?text=e&outcome=warn`), page.url());
  for (const again of [() => page.reload(), () => reopen(page)]) {
    await again();
    assert.equal(await page.inputValue("[name=outcome]"), "warn");
    assert.equal(await shown(page, "main"), before);
    assert.ok(await inView(cause.locator(".facts")));
  }
  await cause.locator("h3").click();
  assert.ok(page.url().endsWith("#?text=e&outcome=warn"), page.url());
});

onPage("a link written by hand reaches a folded case, whatever else it holds", async (page) => {
  const { id } = record.results[record.results.length - 1];
  await reopen(page, `${page.url()}#case-${id}?outcome=nonsense&other=%`);
  assert.ok(await inView(page.locator(`[id="case-${id}"]`)));
  assert.equal(await shown(page, "#cases"), record.results.length);
});

onPage("a link keeps the filters unless they hide its item, and Back restores them", async (page) => {
  const [link, cause] = [page.locator(".failures a").first(), page.locator(".cause.fail").first()];
  await page.selectOption("[name=outcome]", "fail");
  await link.click();
  assert.ok(page.url().endsWith("?outcome=fail"));
  await page.selectOption("[name=outcome]", "pass");
  await link.click();
  assert.ok(await inView(cause));
  await page.goBack();
  await cause.waitFor({ state: "hidden" });
  assert.equal(await page.inputValue("[name=outcome]"), "pass");
});

onPage("it prints on at most 6 pages, and with the evidence on request", async (page) => {
  for (const format of ["A4", "Letter"]) {
    const count = pages(await page.pdf({ format }));
    assert.ok(count >= 2 && count <= 6, `${count} pages of ${format}`);
  }
  await page.emulateMedia({ media: "print" });
  assert.equal(await page.locator("#causes .facts:visible").count(), await page.locator("#causes .cause").count());
  assert.equal(await page.locator(".curl:visible").count(), 0);
  await page.emulateMedia({ media: null });
  await page.getByLabel("Print the evidence").check();
  await reopen(page);
  assert.ok(await page.getByLabel("Print the evidence").isChecked());
  assert.ok(pages(await page.pdf({ format: "A4" })) > 6);
});

onPage(
  "a phone never scrolls sideways",
  async (page) => {
    await page.locator("details").evaluateAll((all) => all.forEach((it) => it.setAttribute("open", "")));
    assert.equal(await page.locator("html").evaluate((it) => it.scrollWidth), 390);
  },
  { viewport: { width: 390, height: 844 } },
);

onPage(
  "without scripts, the evidence unfolds and the filters do not show",
  async (page) => {
    assert.equal(await page.locator("h1").textContent(), "Not conformant");
    await page.locator(".evidence > summary").first().click();
    assert.match(await page.locator(".curl").first().innerText(), /curl .*127\.0\.0\.1/);
    assert.ok(await page.locator("#filters").isHidden());
  },
  { javaScriptEnabled: false },
);
