/** Describing each Number Stacks move by what it leaves. */

import { STACKS, TABLES } from "../exported.js";
import { squash } from "../game.js";
import * as engine from "./engine.js";
import { goesOn } from "./rules.js";

/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

/** A player's *upcoming* cards: the top two face up, then the next three to be turned over. */
const { UPCOMING, UPCOMING_FACE_UP } = STACKS;

/** Each player's, from the mover on, once an action is played. It is 0 where none is known. */
const upcoming = new Int32Array(TABLES.stacks.maxPlayers * UPCOMING);

/** The value that everyone knows a card to have, or 0. @param {engine.Card} card */
const known = (card) => (card.shown ? card.value : 0);

/**
 * 1 + the cards that must reach the centre before this one, once `played` is there.
 * @param {Game} game @param {State} state @param {number} card @param {number} played
 */
function placeInLine({ rules }, { placed }, card, played) {
  const copies = placed[card] + Number(card === played);
  let place = 1;
  for (let below = card - rules.step; below > 0; below -= rules.step, place++) {
    if (placed[below] + Number(below === played) > copies) break;
  }
  return place;
}

/** How many values can be given onto a card. @param {Game} game @param {number} top */
function valuesOnto({ rules }, top) {
  let values = 0;
  for (let card = 1; card <= rules.highest; card++) values += Number(goesOn(rules, card, top));
  return values;
}

/** Fill in one player's `upcoming`. @param {Game} game @param {State} state @param {number} action @param {number} place */
function findUpcoming(game, state, action, place) {
  const { face_up: up, face_down: down } = state.seats[game.clockwise(state.toMove, place)];
  const staysUp = up.length - Number(place === 0 && state.source === "face_up");
  const staysDown = down.length - Number(place === 0 && state.source === "face_down");
  const takes = action === engine.KEEP ? place === 0 : place === action - engine.GIVE + 1;
  const faceUp = staysUp + Number(takes && action !== engine.CENTRE);
  for (let slot = 0; slot < UPCOMING; slot++) {
    const turned = slot - UPCOMING_FACE_UP;
    // After the face-down cards come the earliest discards.
    const index = turned < 0 ? faceUp - 1 - slot : turned - staysDown;
    let card = 0;
    if (turned >= 0 && turned < staysDown) card = known(down[staysDown - 1 - turned]);
    else if (index >= 0 && index < staysUp) card = known(up[index]);
    else if (index >= 0 && index < faceUp) card = engine.cardInQuestion(state);
    upcoming[place * UPCOMING + slot] = card;
  }
}

/** @param {Game} game @param {State} state @param {number} action @param {Float32Array} row */
function describeGift(game, state, action, row) {
  const { at } = game.layouts.move_features;
  const target = engine.receiver(game, state, action);
  const covered = engine.topValue(state.seats[target].face_up);
  const held = engine.cardsHeld(state, target);
  let fewest = held;
  for (let seat = 0; seat < game.players; seat++) {
    if (seat !== state.toMove) fewest = Math.min(fewest, engine.cardsHeld(state, seat));
  }
  row[at.target_allows] = Number(goesOn(game.rules, engine.cardInQuestion(state), covered));
  row[at.target_lead] = squash(held - engine.cardsHeld(state, state.toMove), 10);
  row[at.target_gap] = fewest / held;
  row[at.target_near] = 1 / held;
  if (covered > 0) {
    row[at.covered_wait] = 1 / placeInLine(game, state, covered, 0);
    row[at.covered_reach] = valuesOnto(game, covered) / game.rules.highest;
  }
}

/** @param {Game} game @param {State} state @param {number} action @param {Float32Array} row */
function describeUpcoming(game, state, action, row) {
  const { rules, players } = game;
  const { at } = game.layouts.move_features;
  const played = action === engine.CENTRE ? engine.cardInQuestion(state) : 0;
  for (let place = 0; place < players; place++) findUpcoming(game, state, action, place);
  for (let place = 0; place < players; place++) {
    row[at.reach + place] = valuesOnto(game, upcoming[place * UPCOMING]) / rules.highest;
    for (let cell = place * UPCOMING; cell < (place + 1) * UPCOMING; cell++) {
      const next = upcoming[cell];
      if (next === 0) continue;
      let outlets = 0;
      for (let other = 0; other < players; other++) {
        outlets += Number(other !== place && goesOn(rules, next, upcoming[other * UPCOMING]));
      }
      row[at.known + cell] = 1;
      row[at.wait + cell] = 1 / placeInLine(game, state, next, played);
      row[at.outlets + cell] = outlets / (players - 1);
      row[at.onto_mover + cell] = Number(place > 0 && goesOn(rules, next, upcoming[0]));
    }
  }
}

/**
 * @param {Game} game @param {State} state @param {ArrayLike<number>} actions @param {number} count
 * @param {Float32Array[]} rows
 */
export function describeMoves(game, state, actions, count, rows) {
  const { at } = game.layouts.move_features;
  const card = engine.cardInQuestion(state);
  for (let move = 0; move < count; move++) {
    const action = actions[move];
    const row = rows[move];
    row[at.action + action] = 1;
    row[at.card_fits] = Number(engine.fitsCentre(game, state, card));
    row[at.card_wait] = 1 / placeInLine(game, state, card, 0);
    row[at.card_reach] = valuesOnto(game, card) / game.rules.highest;
    if (action >= engine.GIVE) describeGift(game, state, action, row);
    describeUpcoming(game, state, action, row);
  }
}
