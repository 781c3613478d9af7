import assert from "node:assert/strict";
import { test } from "node:test";
import { library, readJson, sample } from "./package_tools.js";

for (const game of ["plus_minus", "stacks"]) {
  test(`the committed bot file for ${game} keeps giving its recorded moves`, async () => {
    const bot = await library.loadBot(sample(`bot-${game}-v1.safetensors`));
    for (const [view, move, probability] of readJson(sample(`bot-${game}-v1-moves.json`))) {
      assert.deepEqual(bot.act(view), move);
      assert.ok(Math.abs(bot.rank(view)[0].probability - probability) < 1e-4);
    }
  });
}
