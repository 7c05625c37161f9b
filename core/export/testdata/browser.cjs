// Uses the HTML reports that browser_test.go wrote, as a reader would.
const assert = require("node:assert/strict");
const { readdirSync } = require("node:fs");
const { join } = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");

const { CHROMIUM, PLAYWRIGHT, PAGES, SCREENSHOTS } = process.env;
let browser;

before(async () => {
  browser = await require(PLAYWRIGHT).chromium.launch({
    executablePath: CHROMIUM,
    args: ["--disable-gpu", "--disable-lcd-text", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });
});
after(() => browser.close());

/**
 * Opens a report. The test fails on any error, dialog, refusal by the policy or further request.
 * @param {import("node:test").TestContext} t @param {string} name @param {object} options
 */
async function open(t, name, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, offline: true, ...options });
  page.setDefaultTimeout(180_000); // A busy machine must not fail the test.
  const url = pathToFileURL(join(PAGES, `${name}.html`)).href;
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => { faults.push("a dialog"); dialog.dismiss(); });
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

const focused = (page) => page.evaluate(() => document.activeElement.closest("[id]").id);
const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

for (const file of readdirSync(PAGES)) {
  const name = file.replace(".html", "");
  test(`${name} has no dead link and fits a desktop and a phone`, async (t) => {
    const page = await open(t, name);
    assert.deepEqual(await page.$$eval("a:not(.brand)", (links) => links.filter((a) => !document.getElementById(a.getAttribute("href").slice(1))).map(String)), []);
    for (const width of [1280, 390]) {
      await page.setViewportSize({ width, height: 860 });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}-${width}.png`), fullPage: name !== "large" });
    }
  });
}

test("a finding stands beside its marked and coloured lines", async (t) => {
  const page = await open(t, "completed");
  await page.waitForSelector("#finding-1 .marked .keyword");
  assert.deepEqual(await page.locator("#finding-1 .marked").allTextContents(), ["\tif cents > order.Paid {", "\t\treturn ErrTooMuch"]);
  assert.match(await page.textContent("#finding-2 figure:nth-of-type(2)"), /func \(o \*Orders\) Put/);
  assert.deepEqual(await page.$$eval("#diff .marked", (lines) => lines.map((line) => line.dataset.n ?? `-${line.dataset.o}`)), ["-4", "18", "19", "25", "5"]);
  assert.equal(await page.getAttribute("#diff [data-n='19'] + a", "href"), "#finding-1");
  assert.match(await page.textContent("#candidate-1"), /rejected[^]*s\.owner wraps the handler/);
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, "report.png"), clip: { x: 0, y: 0, width: 1280, height: 736 } });
});

test("the theme follows the system, and the t key", async (t) => {
  const [light, dark] = [await open(t, "completed"), await open(t, "completed", { colorScheme: "dark" })];
  assert.notEqual(await background(light), await background(dark));
  if (SCREENSHOTS) await dark.screenshot({ path: join(SCREENSHOTS, "dark.png"), fullPage: true });
  await dark.keyboard.press("t");
  assert.equal(await background(light), await background(dark));
});

test("the keyboard leads from a finding to its line, and through 500 files", async (t) => {
  const page = await open(t, "large");
  for (const key of "jjjk") await page.keyboard.press(key);
  assert.equal(await focused(page), "finding-2");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  assert.equal(await page.getAttribute(":target", "id"), "line-2-0-25");

  await page.keyboard.type("/file499.go");
  assert.equal(await page.textContent("#matches"), "1 of 500");
  for (const key of ["Enter", "Enter"]) await page.keyboard.press(key);
  await page.waitForSelector("#file-499 .keyword");
  await page.click("#coverage a[href='#file-7']");
  await page.waitForSelector("#file-7 .keyword");
  assert.equal(await page.locator("#file-250 .keyword").count(), 0, "folded code costs no time");
  if (SCREENSHOTS) await page.locator("#coverage").screenshot({ path: join(SCREENSHOTS, "map.png") });
});

test("a gap shows on the map and in the diff", async (t) => {
  const page = await open(t, "partial");
  assert.deepEqual(await page.$$eval(".map i", (cells) => cells.map((cell) => cell.className)), ["read", "read", "read", "unread", "unreadable", "unread"]);
  assert.match(await page.innerText("#hunk-3"), /not read by any reviewer/);
});

test("without the repository or a script, the quotes remain", async (t) => {
  const page = await open(t, "host_declared", { javaScriptEnabled: false });
  assert.match(await page.innerText("#diff"), /The diff is not shown/);
  assert.match(await page.innerText("#finding-1 .code"), /if cents > order\.Paid/);
});

test("hostile text is shown as text", async (t) => {
  const page = await open(t, "hostile");
  assert.match(await page.innerText("#finding-1 h3"), /\\u202e.*<script>alert\(1\)<\/script>/s);
});
