import assert from "node:assert/strict";
import { test } from "node:test";
import { library, readJson } from "./package_tools.js";

const TOLERANCE = 1e-4;

const keyOf = ({ card, from, to, seat }) => [card, from, to, seat].join();

for (const { source, options, cases } of readJson(process.env.CASES)) {
  test(`${source ?? "the exported bot"} on ${cases.length} positions`, async (context) => {
    const bot = await library.loadBot(source, options);
    let worst = 0;
    for (const { view, ranking } of cases) {
      const expected = new Map(ranking.map((it) => [keyOf(it.move), it.probability]));
      const ours = bot.rank(view);
      assert.equal(ours.length, expected.size);
      for (const [place, { move, probability }] of ours.entries()) {
        const ofMove = Math.abs(probability - expected.get(keyOf(move)));
        const ofPlace = Math.abs(probability - ranking[place].probability);
        worst = Math.max(worst, ofMove, ofPlace);
      }
      if (!(worst < TOLERANCE)) assert.fail(`off by ${worst} on ${JSON.stringify(view)}`);
      const best = expected.get(keyOf(bot.act(view, { difficulty: 0 })));
      assert.ok(ranking[0].probability - best < TOLERANCE);
    }
    context.diagnostic(`largest difference: ${worst}`);
  });
}
