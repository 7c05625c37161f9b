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
const file = (name) => `details:has(summary:has-text("/${name}"))`;
const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

for (const file of readdirSync(PAGES)) {
  const name = file.replace(".html", "");
  test(`${name} has no dead link and fits a desktop and a phone`, async (t) => {
    const page = await open(t, name);
    assert.deepEqual(await page.$$eval("a:not(.brand)", (links) => links.filter((a) => !document.getElementById(a.getAttribute("href").slice(1))).map(String)), []);
    for (const width of [1280, 390]) {
      await page.setViewportSize({ width, height: 860 });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      assert.deepEqual(await page.$$eval("nav, .wide", (boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.outerHTML)), []);
      if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}-${width}.png`), fullPage: name !== "large" });
    }
  });
}

test("a finding stands beside its marked and coloured lines", async (t) => {
  const page = await open(t, "completed");
  await page.waitForSelector("#finding-e14bb704 .marked .keyword");
  assert.deepEqual(await page.locator("#finding-e14bb704 .marked").allTextContents(), ["\tif cents > order.Paid {", "\t\treturn ErrTooMuch"]);
  assert.match(await page.textContent("#finding-5403b3ad figure:nth-of-type(2)"), /func \(o \*Orders\) Put/);
  assert.deepEqual(await page.$$eval("#diff .marked", (lines) => lines.map((line) => line.dataset.n ?? `-${line.dataset.o}`)), ["9", "-4", "18", "19", "25", "5"]);
  assert.equal(await page.getAttribute("#diff [data-n='19'] + a", "href"), "#finding-e14bb704");
  assert.match(await page.textContent("#candidates"), /rejected[^]*s\.owner wraps the handler/);
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, "report.png"), clip: { x: 0, y: 0, width: 1280, height: 736 } });
});

test("the theme follows the system, and the t key", async (t) => {
  const [light, dark] = [await open(t, "completed"), await open(t, "completed", { colorScheme: "dark" })];
  assert.notEqual(await background(light), await background(dark));
  if (SCREENSHOTS) await dark.screenshot({ path: join(SCREENSHOTS, "dark.png"), fullPage: true });
  await dark.keyboard.press("t");
  await dark.reload();
  assert.equal(await background(light), await background(dark));
});

test("the keyboard leads from a finding to its line, and through 500 files", async (t) => {
  const page = await open(t, "large");
  for (const key of "jjjk") await page.keyboard.press(key);
  assert.equal(await focused(page), "finding-5403b3ad");
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  assert.match(await page.textContent(":target"), /_ = s.orders.Put/);

  await page.keyboard.type("/file499.go");
  assert.equal(await page.textContent("#matches"), "1 of 500");
  for (const key of ["Enter", "Enter"]) await page.keyboard.press(key);
  await page.waitForSelector(`${file("file499.go")} .keyword`);
  await page.click("#coverage a[title*='/file7.go']");
  await page.waitForSelector(`${file("file7.go")} .keyword`);
  assert.equal(await page.locator(`${file("file251.go")} .keyword`).count(), 0, "folded code costs no time");
  if (SCREENSHOTS) await page.locator("#coverage").screenshot({ path: join(SCREENSHOTS, "map.png") });
});

test("a location that no one hunk holds keeps its link, marks and colours", async (t) => {
  const page = await open(t, "spread");
  const numbers = (lines) => lines.map((line) => Number(line.dataset.n));
  for (const [n, first, last] of [[0, 18, 53], [1, 50, 52], [2, 30, 31]]) {
    const card = page.locator("#findings .card").nth(n);
    const marked = await card.locator(".marked").evaluateAll(numbers);
    assert.deepEqual(marked, Array.from({ length: last - first + 1 }, (_, i) => first + i));
    await card.locator("figcaption a").click();
    assert.deepEqual(await page.$$eval(".marked:target", numbers), [first]);
    assert.equal(await page.locator(`#diff [data-n="${last}"] + a[href="#${await card.getAttribute("id")}"]`).count(), 1);
  }
  assert.equal(await page.locator("#findings .card >> nth=0 >> ins.marked").first().getAttribute("data-n"), "18");
  const order = await page.$$eval(`${file("file7.go")} [data-n]`, numbers);
  assert.deepEqual(order, [...new Set(order)].sort((a, b) => a - b));
  for (const [link, line] of [["#candidates figcaption a", 9], ["#coverage .lists a", 60]]) {
    await page.click(link);
    assert.deepEqual(await page.$$eval(":target", numbers), [line]);
  }
});

test("the top names the repository, lists the findings and counts the gaps", async (t) => {
  const page = await open(t, "completed");
  assert.match(await page.title(), /^\S*shop · \S+ · Review completed/);
  assert.match(await page.innerText("header"), /1 coverage gap/);
  assert.match(await page.innerText("#coverage"), /No test refunds an order twice/);
  await page.click(".index li:nth-child(2) a");
  assert.equal(await page.getAttribute(":target h3 a", "href"), "#finding-5403b3ad");
});

test("a phone shows 44 characters of a line, which keeps its indentation", async (t) => {
  const page = await open(t, "completed", { viewport: { width: 390, height: 860 } });
  const rows = await page.$$eval(".code > :not(a)", (lines) => lines.map((line) => {
    const { paddingLeft, lineHeight } = getComputedStyle(line);
    const character = parseFloat(paddingLeft) / 6.5;
    return line.parentElement.clientWidth / character - 6.5 >= 44 && line.offsetHeight < 1.5 * parseFloat(lineHeight);
  }));
  assert.deepEqual(new Set(rows), new Set([true]));
});

test("the filter takes a state for a state, and Escape leaves it", async (t) => {
  for (const [name, state, count] of [["checks_only", "unread", 5], ["checks_only", "read", 0], ["partial", "read", 3], ["partial", "unread", 2]]) {
    const page = await open(t, name);
    await page.keyboard.type(`/${state}`);
    assert.equal(await page.textContent("#matches"), `${count} of 6`);
    await page.keyboard.press("Escape");
    assert.equal(await page.evaluate(() => document.activeElement.tagName), "BODY");
  }
});

test("j and k go on from where the page is scrolled", async (t) => {
  const page = await open(t, "large");
  await page.keyboard.press("j");
  const id = await page.getAttribute(file("file300.go"), "id");
  for (const [key, want] of [["j", id], ["k", await page.getAttribute(file("file299.go"), "id")]]) {
    await page.evaluate((id) => document.getElementById(id).scrollIntoView(), id);
    await page.keyboard.press(key);
    assert.equal(await focused(page), want);
  }
});

test("a gap shows on the map and in the diff", async (t) => {
  const page = await open(t, "partial");
  assert.deepEqual(await page.$$eval(".map i", (cells) => cells.map((cell) => cell.className)), ["read", "read", "read", "unread", "unreadable", "unread"]);
  assert.match(await page.innerText(file("refund.ts")), /not read by any reviewer/);
});

test("without the repository or a script, the quotes remain", async (t) => {
  const page = await open(t, "host_declared", { javaScriptEnabled: false });
  assert.match(await page.innerText("#diff"), /The diff is not shown/);
  assert.match(await page.innerText("#finding-e14bb704 .code"), /if cents > order\.Paid/);
});

test("hostile text is shown as text", async (t) => {
  const page = await open(t, "hostile");
  assert.match(await page.innerText("#findings h3"), /\\u202e.*<script>alert\(1\)<\/script>/s);
});
