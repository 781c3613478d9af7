import assert from "node:assert/strict";
import { test } from "node:test";
import { leave, playOn } from "./browser.js";
import { deal, open, textOf, textsOf } from "./site.js";

test("the page opens on the chosen bot's game, and offers the champions too", async () => {
  const page = await open();
  await deal(page);
  await playOn(page, 2);
  assert.deepEqual(await textsOf(page, ".level"), ["sprinter", "sprinter"]);
  assert.equal(await textOf(page, ".square.home small"), "Home 15");
  await page.click("#open-setup");
  await deal(page, { variant: "standard" });
  await playOn(page, 2);
  assert.deepEqual(await textsOf(page, ".level"), ["Champion", "Champion"]);
  await leave(page);
});
