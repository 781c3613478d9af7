import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, host, launch, leave, visit } from "./browser.js";

test("on a phone, every figure of the report is on the screen", async (t) => {
  const browser = await launch();
  t.after(() => browser.close());
  const page = await visit(browser, `${(await host(process.env.OUT)).url}report.html`, PHONE);
  const tables = await page
    .locator(".scroll")
    .evaluateAll((all) =>
      all.map((it) => ({ text: it.textContent, hidden: it.scrollWidth - it.clientWidth })),
    );
  assert.ok(tables.length >= 5);
  assert.deepEqual(
    tables.filter(({ hidden }) => hidden > 0),
    [],
  );
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await leave(page);
});
