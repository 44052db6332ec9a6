// The conformance statement prints on one page, for real records and for the fullest there can be.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { readFileSync, writeFileSync } = require("node:fs");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { launch, pages } = require("./launch.cjs");

const { ARD = "", REPORT = "", DEMO = "" } = process.env;
const KEYS = "type tags capabilities version publisher attestation metadata namespaced";
const FEATURES = [
  ...KEYS.split(" ").map((key) => ({ name: `filter-${key}`, state: "shown" })),
  { name: "search", state: "shown" },
  { name: "paging", state: "failed" },
  { name: "explore", state: "declined" },
  ...["list", "ingestion", "federation", "wrapper"].map((name) => ({ name, state: "not-shown" })),
];

/**
 * @param {string} id
 * @param {string} outcome
 * @param {string[]} requirements Each of these fails.
 */
function result(id, outcome, requirements) {
  const failure = { severity: "fail", pointer: "", message: "", count: 1 };
  const findings = requirements.map((requirement) => ({ requirement, ...failure }));
  return { id, description: "", outcome, requirements, findings, millis: 0 };
}

/** The demo's record with every caution, and with every list and text past its limit. */
function crowded() {
  const record = JSON.parse(readFileSync(`${DEMO}.json`, "utf8"));
  const long = "WWWW ".repeat(300);
  const many = Array.from({ length: 300 }, (_, n) => `${n} ${long}`);
  const waived = many.map((text) => ({ case: text, requirement: text, reason: text }));
  /** @type {{id: string, summary: string, basis: string, untested?: string}[]} */
  const infos = record.requirements;
  infos.forEach((info, n) => Object.assign(info, { summary: long, untested: many[n % 50] }));
  // `report` refuses a record that contradicts itself, so the baseline has to follow from the cases.
  const advice = infos.filter((info) => info.basis === "outside").map((info) => info.id);
  const unwaived = advice.sort().map((requirement) => ({ case: "advice", requirement }));
  record.results.push(
    result("advice", "fail", advice),
    ...many.map((text) => result(text, "fail", [text])),
    result("error", "error", []),
    { ...result("added", "inconclusive", []), added: true },
    result("inconclusive", "inconclusive", []),
  );
  // Only a record of another suite may name requirements that our catalogue lacks.
  record.tool.suiteDigest = `sha256:${"0".repeat(64)}`;
  Object.assign(record, {
    verdict: "not-conformant",
    profile: "federated",
    target: long,
    strict: true,
    partial: true,
    gaps: many,
    features: FEATURES.map((feature, n) => ({ ...feature, reason: many[n] })),
    baseline: { waived, new: unwaived, stale: [], exitCode: 1 },
  });
  const name = `${DEMO}-crowded`;
  writeFileSync(`${name}.json`, JSON.stringify(record));
  execFileSync(ARD, ["report", `${name}.json`, "--html", `${name}.html`], { stdio: "ignore" });
  return name;
}

test("the statement fills the first page and no other", async (t) => {
  const browser = await launch();
  t.after(() => browser.close());
  for (const name of [REPORT, DEMO, crowded()]) {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(`${name}.html`).href);
    // With one line in place of the rest, a second page shows the break and a third an overflow.
    await page.locator("main").evaluate((main) => main.replaceChildren("The rest"));
    for (const format of ["A4", "Letter"]) {
      assert.equal(pages(await page.pdf({ format })), 2, `${name} on ${format}`);
    }
  }
});
