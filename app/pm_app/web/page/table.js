/** The table: whose turn it is, what they may see, and the computer's moves. */

import { MASTER } from "../lib/master.js";
import { button, byId, h } from "./dom.js";
import { fullView } from "./full_view.js";
import { STORIES_SHOWN, frame, latestStories, scoreSheet, verdict } from "./layout.js";
import { BEST, adviserFor, consult, labelOf } from "./opponents.js";
import { announce, dialog, focusNext, reasonOf, redraw } from "./screen.js";
import { isServed, servedMove } from "./served.js";
import { paced, settings } from "./settings.js";
import { skinOf } from "./skins.js";
import { sound } from "./sound.js";

/** @import { Json } from "../lib/schema.js" */
/** @import { App } from "./app.js" */
/** @import { Computer } from "./opponents.js" */
/** @import { Session } from "./session.js" */
/** @import { Scene } from "./skins.js" */

const LONGEST_MOTION = 520;
const ALARM_TIME = 3000;
const HINTS_SHOWN = 5;

export class Table {
  /** @type {number | null} The person who has the device. */
  #holder = null;
  /** @type {number | null} */
  #chosen = null;
  /** @type {Json | null} */
  #intended = null;
  /** @type {{label: string, ranking: {move: Json, probability: number}[]} | null} */
  #hints = null;
  #refusal = "";
  #paused = false;
  /** Why the served bot whose turn it is has made no move. */
  #failure = "";
  /** Aborted at every change of plan, so that a computer's move under way can tell that it is stale. */
  #plan = new AbortController();

  /** @param {App} app @param {Session} session */
  constructor(app, session) {
    this.app = app;
    this.session = session;
    this.game = session.match.game;
    this.skin = skinOf(this.game);
    this.stories = latestStories(session.match, session.round, session.round.moves.length);
  }

  show() {
    this.app.dress(this.game);
    this.#advance();
  }

  leave() {
    this.#plan.abort();
  }

  /** Put back a card that was picked up. */
  escape() {
    if (this.#chosen === null) return;
    const card = /** @type {HTMLElement | null} */ (document.querySelector(".hand .chosen"));
    card?.focus();
    this.#choose(null);
  }

  get #mover() {
    return this.session.round.state.toMove;
  }

  get #sharesDevice() {
    return this.skin.secretHands && this.session.people.length > 1;
  }

  get #covered() {
    const personToMove = !this.session.round.ended && !this.session.computers[this.#mover];
    return personToMove && this.#sharesDevice && this.#holder !== this.#mover;
  }

  /** The move that the options say to make for the person whose turn it is. */
  get #forcedMove() {
    const moves = settings.play_forced ? this.game.legalMoves(this.session.round.state) : [];
    return moves.length === 1 && !this.#covered ? moves[0] : null;
  }

  /** @returns {Scene<any, any>} */
  #scene() {
    const { match, round, computers, people } = this.session;
    const acting = !round.ended && !computers[this.#mover] && !this.#covered && !this.#forcedMove;
    return {
      game: this.game,
      state: round.state,
      moves: round.moves,
      names: match.names,
      levels: computers.map((computer) => computer && labelOf(computer)),
      ended: round.ended,
      viewer: this.#sharesDevice ? this.#holder : (people[0] ?? this.#mover),
      chosen: this.#chosen,
      intended: this.#intended,
      turn: acting
        ? {
            choose: (card) => this.#choose(card),
            play: (move) => this.#play(move),
            refuse: (reason) => this.#refuse(reason),
          }
        : null,
    };
  }

  /**
   * Draw the table, and set the computer going if it is its turn.
   * @param {Computer} [standIn] makes this one move for it
   */
  #advance(standIn) {
    this.#plan.abort();
    [this.#plan, this.#intended, this.#failure] = [new AbortController(), null, ""];
    const scene = this.#scene();
    this.#draw();
    if (scene.ended) announce(`${this.skin.ending(scene)} ${verdict(scene)}.`);
    else if (this.#covered) announce(`Pass the device to ${scene.names[this.#mover]}.`);
    else if (scene.turn) announce(`${this.#prompt(scene)} ${this.skin.situation(scene)}`);
    else if (!this.#paused && !dialog.open) void this.#moveByItself(standIn);
  }

  /** Think, show the move, then make it, unless something changes meanwhile. @param {Computer} [standIn] */
  async #moveByItself(standIn) {
    const { signal } = this.#plan;
    const wait = async (/** @type {number} */ milliseconds) => {
      await new Promise((resolve) => setTimeout(resolve, paced(milliseconds)));
      return !signal.aborted;
    };
    if (!(await wait(this.stories.at(-1)?.alarm ? ALARM_TIME : 0.7 * this.skin.beat))) return;
    let move;
    try {
      move = await this.#think(signal, standIn);
    } catch (error) {
      if (!signal.aborted) this.#fail(reasonOf(error));
      return;
    }
    if (signal.aborted) return;
    if (paced(1) > 0) {
      this.#intended = move;
      this.#draw();
      if (!(await wait(this.skin.beat))) return;
    }
    this.#play(move);
  }

  /** The move of a computer, or a person's forced one. @param {AbortSignal} signal @param {Computer} [standIn] */
  async #think(signal, standIn) {
    const [{ match, computers }, seat] = [this.session, this.#mover];
    const [computer, view] = [standIn ?? computers[seat], fullView(match)];
    if (!computer) return match.legalMoves()[0];
    if (isServed(computer)) return servedMove(computer, match, signal);
    const { answer, from } = await consult(computer, this.game, signal, (bot) => bot.act(view));
    if (!standIn && !signal.aborted) computers[seat] = from;
    return answer;
  }

  /** @param {string} reason */
  #fail(reason) {
    this.#failure = reason;
    announce(`${this.session.match.names[this.#mover]} cannot move. ${reason}`);
    this.#draw();
    document.querySelector(".stalled")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Json} move */
  #play(move) {
    const { round, match } = this.session;
    const story = this.skin.story(this.game, round.state, move, match.names);
    this.session.play(move);
    this.stories = [...this.stories, story].slice(-STORIES_SHOWN);
    [this.#holder, this.#chosen, this.#hints, this.#refusal] = [null, null, null, ""];
    announce(story.text);
    if (round.ended) sound("finish");
    else if (paced(1) > 0 || this.session.people.length > 0) sound(story.sound);
    this.#advance();
    if (round.ended) document.querySelector(".sheet")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number | null} card */
  #choose(card) {
    [this.#chosen, this.#refusal] = [card, ""];
    sound("pick");
    this.#draw();
    if (card === null) return;
    announce(this.skin.situation(this.#scene()));
    focusNext(byId("screen"));
  }

  /** @param {string} reason */
  #refuse(reason) {
    this.#refusal = reason;
    announce(reason);
    sound("idle");
    this.#draw();
  }

  async #toggleHints() {
    const [{ signal }, { game }, { match, round }] = [this.#plan, this, this.session];
    if (this.#hints) {
      this.#hints = null;
    } else if (this.#scene().turn) {
      const view = fullView(match);
      const { answer, from } = await consult(adviserFor(game), game, signal, (bot) =>
        bot.rank(view),
      );
      if (signal.aborted) return;
      this.#hints = { label: labelOf(from), ranking: answer.slice(0, HINTS_SHOWN) };
      const best = this.skin.advice(game, round.state, answer[0].move, match.names);
      announce(`${labelOf(from)} suggests: ${best}.`);
    }
    this.#draw();
    document.querySelector(".hints")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Scene<any, any>} scene */
  #prompt(scene) {
    const name = scene.names[this.#mover];
    const computer = this.session.computers[this.#mover];
    const takesTime = computer && (isServed(computer) || computer.level === MASTER);
    const doing = takesTime && !this.#intended ? "thinking" : "playing";
    if (!scene.turn) return this.#paused ? "Paused." : `${name} is ${doing}…`;
    const whose = this.session.people.length === 1 ? "Your" : `${name}’s`;
    return `${whose} turn. ${this.skin.prompt(scene)}`;
  }

  /** @param {Scene<any, any>} scene */
  #panel(scene) {
    const { session, app } = this;
    const next = { class: { main: true }, "data-next": true };
    if (scene.ended) {
      const carryOn = () => {
        session.nextGame();
        this.stories = [];
        this.#advance();
        scrollTo(0, 0);
      };
      const actions = session.match.over
        ? [
            button("again", "Play again", () => app.start(this.game, session.seats), next),
            button("review", "Step through it", () => app.showReplay(session.match)),
          ]
        : button("next-game", "Next game", carryOn, next);
      return scoreSheet(scene, session.match.scores, actions);
    }
    if (this.#covered) {
      const name = scene.names[this.#mover];
      const reveal = () => {
        this.#holder = this.#mover;
        this.#advance();
      };
      return h(
        `div.paper.cover.seat-${this.#mover}`,
        {},
        h("h2", {}, `Pass the device to ${name}`),
        h("p", {}, "The cards stay covered until they are ready."),
        button("reveal", `Show ${name}’s cards`, reveal, next),
      );
    }
    if (this.#failure) {
      const letGreedy = () => this.#advance({ bot: "greedy", level: BEST });
      return h(
        `div.paper.stalled.seat-${this.#mover}`,
        {},
        h("h2", {}, `${scene.names[this.#mover]} cannot move`),
        h("p.reason", {}, this.#failure),
        h(
          "div.row",
          {},
          button("retry", "Try again", () => this.#advance(), next),
          button("stand-in", "Let Greedy make this move", letGreedy),
        ),
        h("p.note", {}, "The match is safe. Options can give the seat to another computer."),
      );
    }
    const [prompt, latest] = [this.#refusal || this.#prompt(scene), this.stories.at(-1)];
    return h(
      `div.move.seat-${this.#mover}`,
      {},
      h("p.prompt", { class: { refused: this.#refusal, yours: scene.turn } }, prompt),
      this.skin.controls(scene),
      latest?.alarm &&
        h(
          "p.alarm",
          { "aria-hidden": true, "data-key": `alarm-${scene.moves.length}` },
          latest.text,
        ),
    );
  }

  /** @param {Scene<any, any>} scene */
  #hintList({ game, state, names }) {
    if (!this.#hints) return null;
    const items = this.#hints.ranking.map(({ move, probability }) =>
      h(
        "li",
        { "--share": probability },
        h("span", {}, this.skin.advice(game, state, move, names)),
        h("b", {}, `${Math.round(100 * probability)}%`),
      ),
    );
    const heading = h("h2", {}, `${this.#hints.label} would play`);
    return h("div.paper.hints", {}, heading, h("ol", {}, items));
  }

  /** @param {Scene<any, any>} scene */
  #tools(scene) {
    const quiet = { class: { quiet: true } };
    const togglePause = () => {
      this.#paused = !this.#paused;
      this.#advance();
    };
    const hint = { ...quiet, "aria-expanded": this.#hints !== null, "aria-disabled": !scene.turn };
    return [
      this.session.people.length > 0
        ? button("hint", "Hint", () => this.#toggleHints(), hint)
        : button("pause", this.#paused ? "Go on" : "Pause", togglePause, quiet),
      button("save", "Save replay", () => this.app.saveReplay(this.session.match), quiet),
    ];
  }

  #draw() {
    const scene = this.#scene();
    const content = frame(scene, {
      tools: this.#tools(scene),
      stories: this.stories,
      panel: this.#panel(scene),
      aside: this.#hintList(scene),
    });
    redraw(byId("screen"), content, Math.min(LONGEST_MOTION, paced(0.55 * this.skin.beat)));
  }
}
