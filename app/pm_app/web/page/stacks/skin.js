/** Number Stacks on the page: its words, and its rules as a child reads them. */

import { range } from "../../lib/lists.js";
import { cardInQuestion, cardsHeld, topValue } from "../../lib/stacks/engine.js";
import { FACES, packSize } from "../../lib/stacks/rules.js";
import { checkbox, h, radios } from "../dom.js";
import { allOf, anyOf, capitalised, counted, presetTitle } from "../words.js";
import { board, controls } from "./board.js";
import { tile } from "./faces.js";
import { GIVING_WORDS, wantedInCentre, whyWrong } from "./reasons.js";

/** @import { Move, State } from "../../lib/stacks/engine.js" */
/** @import { Game } from "../../lib/stacks/rules.js" */

const CLOCK_SHOWN_FROM = 200;
const LONGEST_RUN_SHOWN = 5;

/** @param {Game} game */
function givingText({ rules: { giving, must_give: must } }) {
  if (giving === "none") return [];
  const when =
    typeof giving === "string"
      ? `is ${GIVING_WORDS[giving]} their top face-up card.`
      : `makes one of these with their top face-up card: ${giving.map((pair) => pair.join(" on ")).join(", ")}.`;
  return [
    h("h3", {}, "Giving cards away"),
    h(
      "p",
      {},
      `You can give your card to another player if it ${when} Then your turn goes on. A card that ` +
        `fits the centre too can go to either. ${must ? "You may not keep" : "You may also keep"} ` +
        "a card that you could give.",
    ),
  ];
}

/** @param {Game} game */
function rulesText(game) {
  const { highest, sets, step, faces, mistakes, max_moves: maxMoves } = game.rules;
  const runs = range(step).map((start) => {
    const run = range(Math.ceil((highest - start) / step)).map((index) => start + 1 + index * step);
    const shown = run.slice(0, LONGEST_RUN_SHOWN).map((value, set) => tile(faces, { value, set }));
    return h("p.run", {}, shown, run.length > LONGEST_RUN_SHOWN && `and on to ${run.at(-1)}`);
  });
  const steps = [
    "Look at your top face-up card. If it fits the centre, put it there and look again.",
    "If not, turn over a face-down card. If that fits, put it in the centre and start again.",
    "If it does not fit, keep it on your face-up stack. Your turn is over.",
  ];
  return [
    h("p.lead", {}, "Be the first to get rid of all your cards."),
    h(
      "p",
      {},
      `The pack has ${packSize(game.rules)} cards: ${counted(sets, "set")} of 1 to ${highest}. ` +
        "They are all dealt face down, and nobody looks. The stacks in the centre go like this:",
    ),
    ...runs,
    h("h3", {}, "On your turn"),
    h(
      "ol",
      {},
      steps.map((text) => h("li", {}, text)),
    ),
    h("p", {}, "When your face-down cards run out, your face-up stack is turned over, unshuffled."),
    ...givingText(game),
    h("h3", {}, mistakes ? "WRONG!" : "WRONG! (switched off in this game)"),
    h(
      "p",
      {},
      "With WRONG, you can put a card anywhere. If that breaks a rule, or you keep a card that " +
        "fits the centre, the card stays with you, your turn ends, and everyone else hands you a card.",
    ),
    h("h3", {}, "Time"),
    h(
      "p",
      {},
      `If nobody is out after ${maxMoves.toLocaleString("en")} cards have been placed, the fewest ` +
        "cards win. A tie shares the win.",
    ),
  ];
}

/** @type {import("../skins.js").Skin<State, Move>} */
export const stacksSkin = {
  title: "Number Stacks",
  blurb: "Build the stacks in order, and be first out of cards.",
  firstPreset: "basic",
  presetNotes: {
    basic: "Build the centre from 1 up to 10. The best one to start with.",
    twenty: "Build the centre from 1 all the way to 20.",
    odds_evens: "Some stacks go 1, 3, 5, 7, 9 and some go 2, 4, 6, 8, 10.",
    neighbours: "You can also give a card to someone whose card is one more or one less.",
    factors: "Cards go up to 20, and you can give away factors and multiples. The most skilful.",
  },
  keptRules: ["faces", "mistakes"],
  secretHands: false,
  countsCardsLeft: true,
  beat: 650,
  emblem: () => [tile("dots", { value: 4, set: 1 }), tile("numerals", { value: 5, set: 0 })],
  rulesText,
  board,
  controls,

  ruleControls: (rules, change) => [
    radios(
      "faces",
      "The cards show",
      FACES.map((faces) => [faces, capitalised(faces)]),
      rules.faces,
      (faces) => change({ faces }),
    ),
    checkbox(
      "mistakes",
      [h("b", {}, "WRONG!"), " No help: make a mistake, and everyone hands you a card."],
      rules.mistakes,
      (mistakes) => change({ mistakes }),
    ),
  ],

  heading({ game, state }) {
    const details = [
      game.rules.mistakes && "WRONG is on",
      state.movesLeft <= CLOCK_SHOWN_FROM && `${counted(state.movesLeft, "move")} left`,
    ];
    const detail = details.filter(Boolean).join(" · ");
    return [game.preset ? presetTitle(game.preset) : "House rules", detail];
  },

  prompt: () => "Where does it go?",

  situation({ game, state, names }) {
    const tops = state.centre.map((card) => card.value);
    const centre = game.rules.mistakes
      ? `The centre shows ${allOf(tops) || "nothing"}.`
      : `The centre needs ${anyOf(wantedInCentre(game, state))}.`;
    const others = state.seats.flatMap(({ face_up: up }, seat) =>
      seat === state.toMove || up.length === 0 || game.rules.giving === "none"
        ? []
        : [`${names[seat]} shows ${topValue(up)}.`],
    );
    return [`It is ${cardInQuestion(state)}.`, centre, ...others].join(" ");
  },

  ending({ state, names }) {
    const out = names.filter((_, seat) => cardsHeld(state, seat) === 0);
    return out.length > 0 ? `${allOf(out)} ran out of cards.` : "Time is up: the fewest cards win.";
  },

  story(game, state, move, names) {
    const [name, card] = [names[state.toMove], cardInQuestion(state)];
    const reason = whyWrong(game, state, move, names);
    if (reason)
      return { text: `WRONG! ${reason} Everyone hands ${name} a card.`, sound: "bad", alarm: true };
    if (move.to === "player") {
      return { text: `${name} gave ${card} to ${names[move.seat]}.`, sound: "move" };
    }
    if (move.to === "centre") return { text: `${name} put ${card} in the centre.`, sound: "good" };
    const verb = state.source === "face_up" ? "left" : "kept";
    return { text: `${name} ${verb} ${card}.`, sound: "pick" };
  },

  advice(_game, _state, move, names) {
    if (move.to === "player") return `give it to ${names[move.seat]}`;
    return move.to === "keep" ? "keep it" : "to the centre";
  },
};
