import assert from "node:assert/strict";
import { test } from "node:test";
import { VIEW, fromPackage, library } from "./package_tools.js";

const { loadBot, moveIndices, newMatch } = library;
const { generator, shuffle } = await fromPackage("chance.js");
const { ascending } = await fromPackage("lists.js");

const bot = await loadBot("random", { seed: 1 });
const random = generator(1);

test("applied to a shuffled hand and pieces, the indices make the move", () => {
  const [match, seen] = [newMatch({ players: 3, seed: 1 }), new Set()];
  while (!match.over) {
    const view = match.view();
    const [hand, board] = [shuffle(random, view.hand), shuffle(random, view.pieces[view.seat])];
    const move = bot.act(view);
    const { cardIndex, pieceIndex } = moveIndices(view, move);
    seen.add(pieceIndex);
    hand.splice(cardIndex, 1);
    if (pieceIndex !== null) board[pieceIndex] = move.to;
    if (match.play(move)) continue;
    const after = match.view(view.seat);
    assert.deepEqual([ascending(hand), ascending(board)], [after.hand, after.pieces[view.seat]]);
  }
  assert.deepEqual(seen, new Set([null, 0, 1, 2, 3]));
});

for (const rules of ["neighbours", { variant: "odds_evens", mistakes: true, max_moves: 400 }]) {
  test(`a centre kept by the indices alone follows a match of ${JSON.stringify(rules)}`, () => {
    const [match, centre] = [newMatch({ rules, seed: 1 }), []];
    while (!match.over) {
      const view = { ...match.view(), centre: shuffle(random, centre) };
      const move = bot.act(view);
      const { centreIndex } = moveIndices(view, move);
      if (centreIndex !== null) centre[centreIndex] = view.card;
      match.play(move);
      assert.deepEqual(ascending(centre), match.view().centre);
    }
    assert.ok(new Set(centre).size > 1);
  });
}

test("a view is read as forgivingly as ever, and an illegal move is refused", () => {
  const typed = JSON.stringify({ ...VIEW, hand: undefined, Hand: VIEW.hand.map(String) });
  assert.deepEqual(moveIndices(typed, { card: 2, from: 7 }), { cardIndex: 1, pieceIndex: 3 });
  assert.throws(() => moveIndices(VIEW, { card: 9 }), /^InputError: move: .* is not legal/);
  assert.throws(() => moveIndices(VIEW), { field: "move" });
});
