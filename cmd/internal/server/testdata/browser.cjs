// Uses the server that browser_test.go has filled, as a team would.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { join } = require("node:path");
const { after, before, test } = require("node:test");

const { CHROMIUM, PLAYWRIGHT, SCREENSHOTS, QA_ORCH, SITE, SHOP, TOKEN, PASSWORD } = process.env;
let browser;

before(async () => {
  browser = await require(PLAYWRIGHT).chromium.launch({
    executablePath: CHROMIUM,
    args: ["--disable-gpu", "--disable-lcd-text", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });
});
after(() => browser.close());

/**
 * Opens a path. The test fails on any error or refusal by the policy on the server's own pages.
 * @param {import("node:test").TestContext} t @param {string} path @param {object} options
 */
async function open(t, path, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, ...options });
  page.setDefaultTimeout(60_000); // A busy machine must not fail the test.
  const faults = [];
  /** @param {string} text */
  const note = (text) => page.url().startsWith(SITE) && !/status of 40[14]/.test(text) && faults.push(text);
  page.on("console", (message) => note(message.text()));
  page.on("pageerror", (error) => note(error.message));
  t.after(async () => { await page.close(); assert.deepEqual(faults, []); });
  await page.goto(SITE + path);
  return page;
}

const looks = { desktop: {}, phone: { viewport: { width: 375, height: 740 }, colorScheme: "dark" } };
for (const [look, options] of Object.entries(looks)) {
  test(`a lead finds what broke, on a ${look}`, async (t) => {
    const page = await open(t, "/", options);
    /** @param {string} name @param {RegExp} text */
    const shows = async (name, text) => {
      await page.locator("main").filter({ hasText: text }).waitFor();
      assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), `${name} is wider than the screen`);
      if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${look}-${name}.png`), fullPage: true });
    };
    await shows("sign-in", /Sign in/);
    await page.getByLabel("Token").fill(TOKEN);
    await page.getByRole("button", { name: "Sign in" }).click();
    await shows("projects", /2 of 3 projects red.*Flakiness is growing.*<img src=x>/s);
    await page.getByRole("link", { name: "example.com/acme/shop" }).click();
    await shows("project", /Failing since.*Pass rate.*Flakiest.*test_tax.*@acme\/cart.*Slowest/s);
    await page.getByRole("link", { name: "latest run" }).click();
    await page.getByLabel("Cause").selectOption("product_bug");
    await page.getByLabel("Note").fill(`seen on a ${look}`);
    await page.getByRole("button", { name: "Mark" }).click();
    await shows("run", new RegExp(`got 41 <b>.*product bug\\s*seen on a ${look}.*Traceback`, "s"));
    await page.getByRole("link", { name: "test_refund" }).click();
    await shows("test", /git log \w{12}\.\.\w{12}.*Traceback/s);
    await page.getByRole("link", { name: "Audit" }).click();
    await shows("audit", /tests\/mark/);
    await page.getByRole("link", { name: "Reviews" }).click();
    await shows("reviews", /Open findings.*cart\.py:2.*Tokens spent.*leftover-debugger/s);
    await page.getByRole("link", { name: "topic" }).first().click();
    await shows("report", /cart\.py/);
  });
}

test("an account from the provider sees nothing until it has a role", async (t) => {
  const page = await open(t, SHOP);
  await page.getByRole("link", { name: "your team's account" }).click();
  await page.locator("#user_name").fill("ana");
  await page.locator("#password").fill(PASSWORD);
  await page.locator("#password").press("Enter");
  await page.locator("#authorize-app").click();
  await page.getByText("no such project").waitFor();
  assert.equal(page.url(), SITE + SHOP);
  await page.goto(SITE);
  assert.match(await page.innerText("main"), /no role yet/);
  execFileSync(QA_ORCH, ["account", "grant", "ana", "--role", "viewer", "--project", "example.com/acme/shop"]);
  await page.reload();
  assert.match(await page.innerText("main"), /1 of 1 project red/);
  await page.getByRole("link", { name: "failed" }).click();
  await page.getByText("Run failed").waitFor();
  assert.equal(await page.getByRole("button", { name: "Mark" }).count(), 0);
  execFileSync(QA_ORCH, ["account", "grant", "ana", "--role", "none"]);
  assert.equal((await page.reload()).status(), 404);
});
