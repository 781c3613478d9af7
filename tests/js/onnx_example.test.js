import assert from "node:assert/strict";
import { test } from "node:test";
import { host, launch, leave, visit } from "./browser.js";

test("the example page plays a whole game against the example's network", async (context) => {
  const browser = await launch();
  context.after(() => browser.close());
  const page = await visit(browser, (await host(process.env.FOLDER)).url);
  const [buttons, result] = [page.getByRole("button"), page.getByText("Final score")];
  let presses = 0;
  for (; ; presses++) {
    await buttons.or(result).first().waitFor();
    if (await result.isVisible()) break;
    await buttons.first().click();
  }
  assert.ok(presses >= 4);
  assert.match(await result.textContent(), /^Final score: you -?\d+, the network -?\d+\.$/);
  await leave(page);
});
