/** A Plus & Minus position and its moves as a network reads them. */

import { squash } from "../game.js";
import { count, range, sum } from "../lists.js";
import { START, boardAfter, boardPoints, moveOf, score } from "./engine.js";
import { knownMoves } from "./history.js";
import { kinds } from "./rules.js";

/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

/** The copies of each kind that the mover has not seen. @param {Game} game @param {State} state */
function unseenCopies({ rules }, state) {
  const seen = [...state.played, ...state.hands[state.toMove]];
  return kinds(rules).map((card) => rules.pack[card] - count(seen, card));
}

/** Fill a row for each turn so far. @param {Game} game @param {State} state @param {Float32Array} out */
function recall(game, state, out) {
  const [{ rules }, { at, size }] = [game, game.layouts.history];
  const [cards, moves] = [kinds(rules), knownMoves(rules, state)];
  const plays = state.forgotten + state.played.length;
  for (let turn = 0, row = 0; turn < plays; turn++, row += size) {
    out[row + at.mover + game.clockwise(state.leader, turn - state.toMove)] = 1;
    if (turn < state.forgotten) continue;
    out[row + at.card + cards.indexOf(state.played[turn - state.forgotten])] = 1;
    if (turn < plays - moves.length) continue;
    const { from, to } = moves[turn - plays + moves.length];
    out[row + at.known] = 1;
    if (from === null || to === null) continue;
    out[row + at.moved] = 1;
    out[row + at.origin] = from / rules.target;
    out[row + at.landing] = to / rules.target;
  }
}

/** @param {Game} game @param {State} state */
export function observe(game, state) {
  const [{ rules }, { at, size }, seat] = [game, game.layouts.observation, state.toMove];
  const [out, unseen] = [new Float32Array(size), unseenCopies(game, state)];
  // Where played cards were forgotten, each unseen card is that much less likely to be live.
  const live = state.forgotten ? 1 - state.forgotten / sum(unseen) : 1;
  for (const [kind, card] of kinds(rules).entries()) {
    out[at.hand + kind] = count(state.hands[seat], card) / rules.pack[card];
    out[at.unseen + kind] = (unseen[kind] / rules.pack[card]) * live;
    out[at.top_card + kind] = Number(card === state.played.at(-1));
  }
  for (const place of range(game.players)) {
    const player = game.clockwise(seat, place);
    for (const [piece, square] of state.pieces[player].entries()) {
      const shared = square === START || square === rules.target;
      out[at.board + place * (rules.target + 1) + square] += shared ? 1 / rules.pieces : 1;
      out[at.pieces + place * rules.pieces + piece] = square / rules.target;
    }
    out[at.cards_left + place] = state.cardsLeft[player] / rules.hand_size;
    out[at.leader + place] = Number(player === state.leader);
    if (place > 0)
      out[at.lead + place - 1] = squash(state.totals[seat] - state.totals[player], 100);
  }
  out[at.to_move] = 1;
  out[at.games_left] = squash(state.gamesLeft, 2);
  out[at.last_game] = Number(state.gamesLeft === 0);
  if ("moves" in at) recall(game, state, out.subarray(at.moves));
  return out;
}

/**
 * The chance that a hand dealt from `pool` cards has none of `wanted` among them.
 * @param {number} pool @param {number} wanted @param {number} handSize
 */
function chanceOfNone(pool, wanted, handSize) {
  if (pool - wanted < handSize) return 0;
  let chance = 1;
  for (let dealt = 0; dealt < handSize; dealt++) chance *= (pool - wanted - dealt) / (pool - dealt);
  return chance;
}

/** @param {Game} game @param {State} state @param {number[]} actions */
export function describeMoves(game, state, actions) {
  const [{ rules }, { at, size }, seat] = [game, game.layouts.move_features, state.toMove];
  const [cards, unseen] = [kinds(rules), unseenCopies(game, state)];
  const pool = sum(unseen);
  const follower = game.clockwise(seat, 1);
  const [followerBoard, followerCards] = [state.pieces[follower], state.cardsLeft[follower]];
  const followerOnLast = rules.pieces === 1 || followerBoard[1] === rules.target;
  const previousCards = state.cardsLeft[game.clockwise(seat, -1)];
  const points = state.totals.map((total, player) => total + score(game, state, player));
  const standing = points[seat] - Math.max(...points.filter((_, player) => player !== seat));

  /** @param {(card: number) => boolean} wanted */
  const countUnseen = (wanted) =>
    cards.reduce((total, card, kind) => total + (wanted(card) ? unseen[kind] : 0), 0);
  /** @param {number[]} board @param {number} amount */
  const getsHome = (board, amount) => amount !== 0 && board.includes(rules.target - amount);
  /** @param {number[]} board @param {number} amount */
  const goesForward = (board, amount) => amount > 0 && board[0] + amount <= rules.target;

  return actions.map((action) => {
    const [row, move] = [new Float32Array(size), moveOf(game, state, action)];
    const board = boardAfter(state.pieces[seat], move);
    const gain = boardPoints(rules, board) - score(game, state, seat);
    const finishes = board[0] === rules.target;
    row[at.card + cards.indexOf(move.card)] = 1;
    if (move.from !== null && move.to !== null) {
      row[at.origin + move.from] = row[at.landing + move.to] = 1;
    }
    row[at.gain] = squash(gain, 25);
    row[at.finishes] = Number(finishes);
    row[at.standing] = squash(standing + gain, 50);
    if (finishes || sum(state.cardsLeft) === 1) {
      row[at.final_standing] = state.gamesLeft === 0 ? Math.sign(standing + gain) : 0;
      return row;
    }

    const takesNextHome = (/** @type {number} */ card) => getsHome(followerBoard, move.card + card);
    const forward = countUnseen((card) => goesForward(followerBoard, move.card + card));
    row[at.next_home] = 1 - chanceOfNone(pool, countUnseen(takesNextHome), followerCards);
    row[at.next_finishes] = followerOnLast ? row[at.next_home] : 0;
    row[at.next_stuck] = chanceOfNone(pool, forward, followerCards);

    const spent = state.hands[seat].indexOf(move.card);
    const held = state.hands[seat].filter((_, index) => index !== spent);
    if (held.length === 0) return row;
    const letsHome = cards.filter(
      (top, kind) => unseen[kind] > 0 && held.some((card) => getsHome(board, top + card)),
    );
    const helpful = countUnseen((top) => letsHome.includes(top));
    const replies = countUnseen((top) => letsHome.includes(top) && takesNextHome(top));
    for (const top of letsHome) row[at.home_after + cards.indexOf(top)] = 1;
    row[at.home_share] = helpful / pool;
    row[at.home_forced] = chanceOfNone(pool, pool - helpful, previousCards);
    row[at.home_reply] = 1 - chanceOfNone(pool, replies, followerCards);
    row[at.forward_share] =
      countUnseen((top) => held.some((card) => goesForward(board, top + card))) / pool;
    return row;
  });
}
