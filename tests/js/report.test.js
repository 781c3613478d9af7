import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, host, launch, leave, visit } from "./browser.js";

test("on a phone, every figure of the report is on the screen", async (t) => {
  const browser = await launch();
  t.after(() => browser.close());
  const page = await visit(browser, `${(await host(process.env.OUT)).url}report.html`, PHONE);
  const cells = await page
    .locator("td, tbody th")
    .evaluateAll((all) => all.map((it) => [it.textContent, it.getBoundingClientRect().right]));
  assert.ok(cells.length > 50);
  assert.deepEqual(
    cells.filter(([, right]) => right > PHONE.viewport.width),
    [],
  );
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await leave(page);
});
