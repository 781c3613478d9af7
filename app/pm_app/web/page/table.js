/** The table: whose turn it is, what they may see, and the computer's moves. */

import { MASTER } from "../lib/master.js";
import { coachOf } from "./coach/coaches.js";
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
const CLOCK_CHECK = 1000;

export class Table {
  /** @type {number | null} The person who has the device. */
  #holder = null;
  /** @type {number | null} */
  #chosen = null;
  /** @type {Json | null} */
  #intended = null;
  /** @type {Json | null} */
  #hinted = null;
  #confirmingStop = false;
  /** @type {number | undefined} */
  #clockTimer;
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
    this.coach = coachOf(this.game)?.atTable({ app, session, redraw: () => this.#draw() });
  }

  show() {
    this.app.dress(this.game);
    this.#advance();
  }

  leave() {
    this.#plan.abort();
    this.#runClock(false);
    this.coach?.leave();
  }

  /** Put back a card that was picked up. */
  escape() {
    if (this.#chosen === null || !this.skin.secretHands) return;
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
    const { match, round, computers, people, title, clock } = this.session;
    const waiting = round.ended || this.#paused || this.#covered;
    const acting = !waiting && !computers[this.#mover] && !this.#forcedMove;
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
      round,
      people,
      title,
      paused: this.#paused,
      stopped: round.ended && /** @type {any} */ (match).stopped,
      clock: clock && { minutes: clock.minutes, left: clock.left, running: clock.running },
      hints: this.coach?.hints,
      hinted: this.#hinted,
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
    this.#runClock(!this.session.round.ended && !this.#paused && !dialog.open && !document.hidden);
    this.coach?.follow();
    const scene = this.#scene();
    this.#draw();
    if (scene.ended) announce(`${this.skin.ending(scene)} ${verdict(scene)}.`);
    else if (this.#covered) announce(`Pass the device to ${scene.names[this.#mover]}.`);
    else if (scene.turn) announce(`${this.#prompt(scene)} ${this.skin.situation(scene)}`);
    else if (!this.#paused && !dialog.open) void this.#moveByItself(standIn);
  }

  /** @param {boolean} running */
  #runClock(running) {
    const { clock } = this.session;
    clearTimeout(this.#clockTimer);
    if (!clock) return;
    const wasRunning = clock.running;
    clock.stop();
    if (wasRunning) this.session.save();
    if (!running) return;
    clock.start();
    const check = () => (clock.left > 0 ? this.#runClock(true) : this.#stop());
    this.#clockTimer = setTimeout(check, Math.min(clock.left, CLOCK_CHECK));
  }

  #stop() {
    this.session.stop();
    [this.#paused, this.#confirmingStop, this.#chosen, this.#hinted] = [false, false, null, null];
    this.#soundEnding();
    this.#advance();
  }

  #soundEnding() {
    sound(this.skin.endSound?.(this.#scene()) ?? "finish");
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
    [this.#holder, this.#chosen, this.#hinted, this.#refusal] = [null, null, null, ""];
    announce(story.text);
    if (round.ended) this.#soundEnding();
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

  async #hint() {
    const [{ signal }, { game, coach, skin }, { match }] = [this.#plan, this, this.session];
    if (!this.#scene().turn) return;
    if (coach) return coach.toggleHints(this.#scene());
    const view = fullView(match);
    const { answer } = await consult(adviserFor(game), game, signal, (bot) => bot.rank(view));
    if (signal.aborted) return;
    this.#hinted = answer[0].move;
    if (skin.secretHands) this.#draw();
    else this.#choose(0);
    announce(`Hint: ${skin.advice(game, match.state, answer[0].move, match.names)}.`);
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
      const { practice, match, seats, title, clock } = session;
      const again = () => app.start(this.game, seats, { title, minutes: clock?.minutes });
      const actions = practice
        ? button("end-practice", practice.label, practice.close, next)
        : [
            match.over
              ? button("again", "Play again", again, next)
              : button("next-game", "Next game", carryOn, next),
            this.coach?.sheetActions(),
            match.over && button("review", "Step through it", () => app.showReplay(match)),
          ].flat();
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
    const prompt = this.#refusal || this.#prompt(scene);
    return h(
      `div.move.seat-${this.#mover}`,
      {},
      h("p.prompt", { class: { refused: this.#refusal, yours: scene.turn } }, prompt),
      this.skin.controls(scene),
    );
  }

  /** @param {Scene<any, any>} scene */
  #tools(scene) {
    const { practice, people, match } = this.session;
    const quiet = { class: { quiet: true } };
    const togglePause = () => {
      [this.#paused, this.#confirmingStop] = [!this.#paused, false];
      this.#advance();
    };
    const askToStop = () => {
      this.#paused = this.#confirmingStop = true;
      this.#advance();
    };
    if (this.#confirmingStop) {
      return [
        button("stop", "Play on", togglePause, quiet),
        button("really-stop", "Yes, stop", () => this.#stop(), { class: { danger: true } }),
      ];
    }
    const expanded = this.coach && { "aria-expanded": this.coach.hints !== null };
    const hint = { ...quiet, ...expanded, "aria-disabled": !scene.turn };
    const timed = this.skin.clock !== undefined;
    return [
      people.length > 0 && button("hint", "Hint", () => this.#hint(), hint),
      (people.length === 0 || timed) &&
        !scene.ended &&
        button("pause", this.#paused ? "Go on" : "Pause", togglePause, quiet),
      timed && !scene.ended && button("stop", "Stop now", askToStop, quiet),
      practice
        ? button("close", practice.label, practice.close, quiet)
        : button("save", "Save replay", () => this.app.saveReplay(match), quiet),
    ];
  }

  #draw() {
    const scene = this.#scene();
    const content = frame(scene, {
      tools: this.#tools(scene),
      stories: this.stories,
      panel: this.#panel(scene),
      aside: this.coach?.aside(scene),
    });
    redraw(byId("screen"), content, Math.min(LONGEST_MOTION, paced(0.55 * this.skin.beat)));
  }
}
