/** Number Stacks views, positions and moves as JSON. */

import { InputError, check } from "../errors.js";
import { STACKS, TABLES } from "../exported.js";
import { readToMove } from "../game.js";
import { ascending, range, repeat } from "../lists.js";
import { between, listOf, maybe, nullable, oneOf, optional, table, whole } from "../schema.js";
import { cardOf, showTop } from "./cards.js";
import { CENTRE, cardInQuestion, fitsCentre } from "./engine.js";
import { packSize } from "./rules.js";

/** @import { Json } from "../schema.js" */
/** @import { Card, Source, State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

const { MAX_CARDS } = STACKS;
const MAX_SEATS = TABLES.stacks.maxPlayers;

const stack = listOf(whole, MAX_CARDS);
const stacks = listOf(stack, MAX_SEATS);
const source = nullable(oneOf("source", /** @type {Source[]} */ (["face_up", "face_down"])));

const PUBLIC = {
  game: optional(oneOf("game", ["stacks"])),
  to_move: readToMove,
  centre: optional(stack),
  moves_left: maybe(whole),
  rules: optional(() => null),
};
/** @typedef {{[Key in keyof typeof PUBLIC]: ReturnType<(typeof PUBLIC)[Key]>}} Public */

const viewKeys = table({
  ...PUBLIC,
  seat: whole,
  card: nullable(whole),
  source,
  face_up: stacks,
  face_down: listOf(listOf(nullable(whole), MAX_CARDS), MAX_SEATS),
});
const positionKeys = table({
  ...PUBLIC,
  face_down: stacks,
  face_up: maybe(stacks),
  // For each seat, the places in its face-down stack, from the bottom, of the cards once shown.
  shown: maybe(stacks),
  source: optional(source),
});
const moveKeys = table({ to: oneOf("place", ["centre", "keep", "player"]), seat: maybe(whole) });

/** @param {unknown} move */
export function readMove(move) {
  const { to, seat } = moveKeys(move, "");
  check(seat === null || to === "player", "seat", 'it goes with "to": "player"');
  return { to, seat: seat ?? undefined };
}

/** @param {Card[]} cards */
const values = (cards) => cards.map((card) => card.value);

/** @param {State} state */
function writePublic(state) {
  return {
    to_move: state.over ? null : state.toMove,
    source: state.over ? null : state.source,
    centre: ascending(values(state.centre)),
    face_up: state.seats.map((own) => values(own.face_up)),
    moves_left: state.movesLeft,
  };
}

/** @param {Game} game @param {State} state @param {number} seat */
export function writeView(game, state, seat) {
  return {
    game: game.kind.name,
    seat,
    card: state.over ? null : cardInQuestion(state),
    ...writePublic(state),
    face_down: state.seats.map((own) => own.face_down.map((it) => (it.shown ? it.value : null))),
    rules: structuredClone(game.rules),
  };
}

/** @param {Game} _game @param {State} state */
export function writePosition(_game, state) {
  const faceDown = state.seats.map((own) => own.face_down);
  return {
    ...writePublic(state),
    face_down: faceDown.map(values),
    shown: faceDown.map((cards) => range(cards.length).filter((place) => cards[place].shown)),
  };
}

/** @param {Game} game @param {unknown} data */
export function readView(game, data) {
  const view = viewKeys(data, "");
  const seat = game.checkSeat(view.seat, "seat");
  const state = readTable(game, view, view.face_up, view.face_down, seat);
  if (!state.over) {
    check(view.source, "source", 'give "face_up" or "face_down"');
    state.source = view.source;
    check(
      view.card !== null && view[view.source][state.toMove].at(-1) === view.card,
      "card",
      `it must also be the last card of ${view.source}[${state.toMove}]`,
    );
  }
  return { state, seat, view };
}

/**
 * Which of the view's centre stacks takes the card. A new stack comes after the last.
 * @param {Game} game @param {State} state @param {number} action @param {Json} view
 */
export function indicesOf(game, state, action, { card, centre = [] }) {
  if (action !== CENTRE || !fitsCentre(game, state, card)) return { centreIndex: null };
  const below = card - game.rules.step;
  return { centreIndex: below > 0 ? centre.indexOf(below) : centre.length };
}

/** @param {Game} game @param {unknown} data */
export function readPosition(game, data) {
  const position = positionKeys(data, "");
  const nothing = repeat(/** @type {number[]} */ ([]), game.players);
  const state = readTable(game, position, position.face_up ?? nothing, position.face_down, 0);
  const shown = position.shown ?? nothing;
  check(shown.length === game.players, "shown", `give ${game.players} lists, one a seat`);
  for (const [seat, { face_down: cards }] of state.seats.entries()) {
    const inStack = shown[seat].every((place) => place in cards);
    check(inStack, `shown[${seat}]`, `places run from 0 to ${cards.length - 1}`);
    for (const [place, { value, set }] of cards.entries()) {
      cards[place] = cardOf(value, set, shown[seat].includes(place));
    }
  }
  if (!state.over) {
    state.source = position.source ?? "face_down";
    const cards = state.seats[state.toMove][state.source];
    check(cards.length > 0, "source", `${state.source}[${state.toMove}] is empty`);
    showTop(cards);
  }
  return state;
}

/** The pack, from which a view's cards are taken one by one. */
class Pack {
  /** @param {Game} game */
  constructor({ rules }) {
    this.rules = rules;
    this.taken = repeat(0, rules.highest + 1);
  }

  /** @param {number} value @param {string} field @returns {Card} */
  take(value, field) {
    const { highest, sets } = this.rules;
    if (value < 1 || value > highest) throw new InputError(field, `cards run from 1 to ${highest}`);
    const copy = this.taken[value]++;
    if (copy >= sets) throw new InputError(field, `there are only ${sets} of card ${value}`);
    return cardOf(value, (copy + value) % sets, true);
  }

  /** Any card that is left, to stand for one that nobody has seen. @returns {Card} */
  takeUnseen() {
    const value = this.taken.findIndex((copies, card) => card > 0 && copies < this.rules.sets);
    return cardOf(value, this.take(value, "").set, false);
  }
}

/**
 * @param {Game} game @param {Public} keys @param {number[][]} faceUp
 * @param {(number | null)[][]} faceDown @param {number} defaultMover @returns {State}
 */
function readTable(game, keys, faceUp, faceDown, defaultMover) {
  const [{ rules, players }, pack, over] = [game, new Pack(game), keys.to_move === null];
  const toMove = game.checkSeat(keys.to_move ?? defaultMover, "to_move");
  const movesLeft = keys.moves_left ?? rules.max_moves;
  between(over ? 0 : 1, rules.max_moves)(movesLeft, "moves_left");

  const centre = (keys.centre ?? []).map((top) => {
    const card = pack.take(top, "centre");
    for (let below = top - rules.step; below > 0; below -= rules.step) pack.take(below, "centre");
    return card;
  });
  const placed = [...pack.taken];
  let total = placed.reduce((sum, copies) => sum + copies);

  /** @param {Source} name @param {(number | null)[][]} lists */
  const takeKnown = (name, lists) => {
    check(lists.length === players, name, `give ${players} stacks, one a seat`);
    return lists.map((list, seat) => {
      total += list.length;
      return list.map((value) => (value === null ? null : pack.take(value, `${name}[${seat}]`)));
    });
  };
  const [up, down] = [takeKnown("face_up", faceUp), takeKnown("face_down", faceDown)];
  check(
    total === packSize(rules),
    "face_down",
    `the stacks and the centre hold ${total} cards, but the pack has ${packSize(rules)}`,
  );

  const fill = (/** @type {(Card | null)[]} */ cards) => cards.map((it) => it ?? pack.takeUnseen());
  const seats = range(players).map((seat) => {
    const playing = over || up[seat].length + down[seat].length > 0;
    check(playing, `face_down[${seat}]`, "this seat has no cards, so it has won");
    return { face_up: fill(up[seat]), face_down: fill(down[seat]) };
  });
  const totals = repeat(0, players);
  return {
    toMove,
    over,
    gamesLeft: 0,
    totals,
    source: "face_up",
    movesLeft,
    centre,
    placed,
    seats,
  };
}
