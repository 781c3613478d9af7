/** A Number Stacks position and its moves as a network reads them. */

import { STACKS } from "../exported.js";
import { squash } from "../game.js";
import { range } from "../lists.js";
import * as engine from "./engine.js";
import { goesOn, packSize } from "./rules.js";

/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

/** A player's *upcoming* cards: the top two face up, then the next three to be turned over. */
const { UPCOMING, UPCOMING_FACE_UP } = STACKS;

/** The value that everyone knows a card to have, or 0. @param {engine.Card} card */
const known = (card) => (card.shown ? card.value : 0);

/** @param {Game} game @param {State} state */
export function observe(game, state) {
  const [{ rules }, { at, size }, seat] = [game, game.layouts.observation, state.toMove];
  const out = new Float32Array(size);
  out[at.card + engine.cardInQuestion(state) - 1] = 1;
  out[at.from_face_down] = Number(state.source === "face_down");
  for (const index of range(rules.highest)) {
    out[at.centre + index] = state.placed[index + 1] / rules.sets;
    out[at.fits + index] = Number(engine.fitsCentre(game, state, index + 1));
  }
  let filled = 0;
  for (const place of range(game.players)) {
    const player = game.clockwise(seat, place);
    const { face_up: up, face_down: down } = state.seats[player];
    if (up.length > 0) out[at.tops + place * rules.highest + engine.topValue(up) - 1] = 1;
    out[at.face_up_size + place] = up.length / packSize(rules);
    out[at.face_down_size + place] = down.length / packSize(rules);
    const lead = engine.cardsHeld(state, player) - engine.cardsHeld(state, seat);
    if (place > 0) out[at.lead + place - 1] = squash(lead, 10);
    for (const card of [...up, ...down]) {
      out[at.stacks + filled++] = known(card) / rules.highest;
      if (!card.shown) out[at.unseen + card.value - 1] += 1 / rules.sets;
    }
  }
  out[at.to_move] = 1;
  out[at.moves_left] = state.movesLeft / rules.max_moves;
  return out;
}

/**
 * 1 / (1 + the cards that must reach the centre before this one), once `played` is there.
 * @param {Game} game @param {State} state @param {number} card @param {number} played
 */
function wait({ rules }, state, card, played) {
  const copies = (/** @type {number} */ value) => state.placed[value] + Number(value === played);
  let [missing, below] = [0, card - rules.step];
  for (; below > 0 && copies(below) <= copies(card); below -= rules.step) missing += 1;
  return 1 / (1 + missing);
}

/** The share of values that can be given onto a card. @param {Game} game @param {number} top */
function reach({ rules }, top) {
  let values = 0;
  for (let card = 1; card <= rules.highest; card++) values += Number(goesOn(rules, card, top));
  return values / rules.highest;
}

/**
 * A player's upcoming cards once the action is played, with 0 where none is known.
 * @param {Game} game @param {State} state @param {number} action @param {number} player
 */
function upcomingCards(game, state, action, player) {
  const own = state.seats[player];
  const stacks = { face_up: own.face_up.map(known), face_down: own.face_down.map(known) };
  if (player === state.toMove) stacks[state.source].pop();
  const taker = action === engine.KEEP ? state.toMove : engine.receiver(game, state, action);
  if (action !== engine.CENTRE && player === taker) {
    stacks.face_up.push(engine.cardInQuestion(state));
  }
  // After the face-down cards come the earliest discards.
  const next = [...stacks.face_down.reverse(), ...stacks.face_up];
  return range(UPCOMING).map(
    (slot) =>
      (slot < UPCOMING_FACE_UP ? stacks.face_up.at(-1 - slot) : next[slot - UPCOMING_FACE_UP]) ?? 0,
  );
}

/** @param {Game} game @param {State} state @param {number} action @param {Float32Array} row */
function describeGift(game, state, action, row) {
  const [{ at }, target] = [game.layouts.move_features, engine.receiver(game, state, action)];
  const covered = engine.topValue(state.seats[target].face_up);
  const held = range(game.players).map((seat) => engine.cardsHeld(state, seat));
  row[at.target_allows] = Number(goesOn(game.rules, engine.cardInQuestion(state), covered));
  row[at.target_lead] = squash(held[target] - held[state.toMove], 10);
  row[at.target_gap] = Math.min(...held.filter((_, seat) => seat !== state.toMove)) / held[target];
  row[at.target_near] = 1 / held[target];
  if (covered > 0) {
    row[at.covered_wait] = wait(game, state, covered, 0);
    row[at.covered_reach] = reach(game, covered);
  }
}

/** @param {Game} game @param {State} state @param {number[]} actions */
export function describeMoves(game, state, actions) {
  const [{ rules, players }, { at, size }] = [game, game.layouts.move_features];
  const card = engine.cardInQuestion(state);
  return actions.map((action) => {
    const row = new Float32Array(size);
    row[at.action + action] = 1;
    row[at.card_fits] = Number(engine.fitsCentre(game, state, card));
    row[at.card_wait] = wait(game, state, card, 0);
    row[at.card_reach] = reach(game, card);
    if (action >= engine.GIVE) describeGift(game, state, action, row);

    const played = action === engine.CENTRE ? card : 0;
    const upcoming = range(players).map((place) =>
      upcomingCards(game, state, action, game.clockwise(state.toMove, place)),
    );
    const tops = upcoming.map(([top]) => top);
    for (const [place, cards] of upcoming.entries()) {
      row[at.reach + place] = reach(game, tops[place]);
      for (const [slot, next] of cards.entries()) {
        if (next === 0) continue;
        const outlets = tops.filter((top, other) => other !== place && goesOn(rules, next, top));
        const cell = place * UPCOMING + slot;
        row[at.known + cell] = 1;
        row[at.wait + cell] = wait(game, state, next, played);
        row[at.outlets + cell] = outlets.length / (players - 1);
        row[at.onto_mover + cell] = Number(place > 0 && goesOn(rules, next, tops[0]));
      }
    }
    return row;
  });
}
