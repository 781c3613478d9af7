import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { library, readJson } from "./package_tools.js";

const FOLDER = new URL("../playthroughs/", import.meta.url);
const names = readdirSync(FOLDER);
assert.ok(names.length > 0);

for (const name of names) {
  test(name, () => {
    const { game, players, rules, moves, games } = readJson(new URL(name, FOLDER));
    const recorded = [];
    for (const { position, steps, views, end, scores } of games) {
      const match = library.newMatch({ game, players, rules, position });
      for (const [index, [seat, chosen, ...legal]] of steps.entries()) {
        const expected = legal.map((move) => moves[move]);
        assert.equal(match.toMove, seat);
        assert.deepEqual(match.legalMoves(), expected);
        if (index in views) {
          assert.deepEqual(match.view(), views[index]);
          assert.deepEqual(library.legalMoves(views[index]), expected);
        }
        assert.equal(match.play(moves[chosen]), index === steps.length - 1);
      }
      assert.deepEqual(match.game.kind.writeView(match.game, match.rounds[0].state, 0), end);
      assert.deepEqual(match.scores, [scores]);
      assert.deepEqual(match.replay().games[0].position, position);
      recorded.push(match.replay());
    }
    const whole = library.readReplay({ ...recorded[0], games: recorded.map((it) => it.games[0]) });
    assert.ok(whole.over);
  });
}
