/** Views, moves, rules and replays are plain JSON, the same as in the pm-env Python package. */

export type GameName = "plus_minus" | "stacks";
export type Bytes = ArrayBuffer | ArrayBufferView;

export interface PlusMinusRules {
  /** The copies of each card, such as `{ "+2": 7, "-1": 1 }`. */
  pack?: Record<string, number>;
  hand_size?: number;
  pieces?: number;
  target?: number;
  home_points?: number;
  start_points?: number;
  games?: number;
}

export interface StacksRules {
  highest?: number;
  sets?: number;
  step?: number;
  /** What may be given on what: a named rule, or `[card, onto]` pairs. */
  giving?: "none" | "neighbours" | "factors" | "equal" | [number, number][];
  must_give?: boolean;
  mistakes?: boolean;
  max_moves?: number;
  faces?: "numerals" | "words" | "dots" | "mixed";
}

/** The keys of a rules file. `variant` names a preset to start from. */
export type Rules = (PlusMinusRules | StacksRules) & { game?: GameName; variant?: string };

/** What one seat may know. Lists over players are in seat order. */
export interface PlusMinusView {
  game: "plus_minus";
  seat: number;
  /** By default the seat itself. It is null once the match is over. */
  to_move?: number | null;
  hand: number[];
  /** Each seat's squares: 0 is start, and 25 is home. */
  pieces: number[][];
  /** This game's cards, in order. */
  played?: number[];
  /** The last card played, for a caller that has not kept `played`. */
  top_card?: number | null;
  /** The points of the finished games. */
  totals?: number[];
  game_number?: number;
  games?: number;
  rules?: Rules;
}

export interface StacksView {
  game: "stacks";
  seat: number;
  to_move?: number | null;
  /** The card in question, which is also the last card of the mover's `source` stack. */
  card: number | null;
  source: "face_up" | "face_down" | null;
  /** The top card of each centre stack. */
  centre: number[];
  /** Each seat's stack, bottom first. */
  face_up: number[][];
  /** Each seat's stack, bottom first, with null for a card never shown. */
  face_down: (number | null)[][];
  moves_left?: number;
  rules?: Rules;
}

export type View = PlusMinusView | StacksView;

/** `from` and `to` are null when the card moves nothing. */
export interface PlusMinusMove {
  card: number;
  from: number | null;
  to: number | null;
}

export type StacksMove = { to: "centre" | "keep" } | { to: "player"; seat: number };
export type Move = PlusMinusMove | StacksMove;
export type MoveFor<V extends View> = V extends PlusMinusView ? PlusMinusMove : StacksMove;
export type ViewFor<G extends GameName> = G extends "plus_minus" ? PlusMinusView : StacksView;

export interface PlayOptions {
  /** Makes the bot's random choices repeatable. */
  seed?: number;
  /** A level, or the temperature at which moves are sampled. 0 always plays the best. */
  difficulty?: "easy" | "medium" | "champion" | number;
}

/** `game`, `players` and `rules` load only the networks that they need. */
export interface LoadOptions extends PlayOptions {
  game?: GameName;
  players?: number;
  rules?: string | Rules;
}

export interface Bot {
  readonly name: string;
  /** The bot's move, for a view whose seat is to move. */
  act<V extends View>(view: V, options?: PlayOptions): MoveFor<V>;
  /** Every legal move, best first. Asking does not change what `act` does next. */
  rank<V extends View>(view: V, options?: PlayOptions): { move: MoveFor<V>; probability: number }[];
}

/** The bot that was exported with this package. */
export function loadBot(options?: LoadOptions): Promise<Bot>;
/** "greedy", "random" or a level, or a `bot.safetensors` by address, path (in Node) or contents. */
export function loadBot(source: string | URL | Blob | Bytes, options?: LoadOptions): Promise<Bot>;

/** Every distinct legal move, for a view whose seat is to move. */
export function legalMoves<V extends View>(view: V): MoveFor<V>[];

export interface MatchOptions<G extends GameName = GameName> {
  game?: G;
  players?: number;
  /** A preset's name, or the keys of a rules file. */
  rules?: string | Rules;
  seed?: number;
  names?: string[];
  /** A deal or position to start from, as a replay holds it. */
  position?: Record<string, unknown>;
}

export interface Replay {
  format: "pm-env replay";
  format_version: number;
  game: GameName;
  players: number;
  rules: Rules;
  names: string[];
  games: { position: Record<string, unknown>; moves: Move[] }[];
}

export interface Match<V extends View = View> {
  readonly over: boolean;
  readonly toMove: number | null;
  readonly names: string[];
  /** Each finished game's points, by seat. */
  readonly scores: number[][];
  readonly totals: number[];
  /** The seats that share the win. It is empty until the match is over. */
  readonly winners: number[];
  /** What a seat may know: by default, the seat to move. */
  view(seat?: number): V;
  legalMoves(): MoveFor<V>[];
  /**
   * Play a move. An illegal one throws and changes nothing.
   * @returns whether it ended a game, in which case the next one is dealt.
   */
  play(move: MoveFor<V>): boolean;
  /** Each move so far, with the view of the seat that made it. */
  steps(): Iterable<{ view: V; move: MoveFor<V> }>;
  /** The match so far. Saved as JSON, it opens in `pm-env replay`. */
  replay(): Replay;
}

export function newMatch<G extends GameName = GameName>(
  options?: MatchOptions<G>,
): Match<ViewFor<G>>;

/** The match that a replay records, with every move checked. An unfinished one can be played on. */
export function readReplay(replay: Replay | string | Bytes): Match;

/** The rules in the text or bytes of a TOML rules file. */
export function readRules(file: string | Bytes, game?: GameName): Rules & { game: GameName };

/** A view, move, option or file cannot be used. */
export class InputError extends Error {
  /** The key at fault, such as "pieces[1]", or "" if there is no single one. */
  readonly field: string;
}
