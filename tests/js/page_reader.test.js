import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { leave, playOn, stored } from "./browser.js";
import { OUT, deal, drop, open } from "./site.js";

test("a dropped bot that reads hands takes the computer's seat, and plays a game", async () => {
  const page = await open();
  await deal(page);
  const before = (await stored(page, "match")).replay.games[0].moves.length;
  await drop(page, "reader.safetensors", readFileSync(`${OUT}/reader.safetensors`));
  await page.locator(".level", { hasText: "reader" }).waitFor();
  await playOn(page);
  assert.equal(await page.locator(".stalled").count(), 0);
  const { replay } = await stored(page, "match");
  writeFileSync(`${OUT}/played.json`, JSON.stringify({ replay, before }));
  await leave(page);
});
