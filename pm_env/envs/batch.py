"""Many matches stepped at once."""

import threading
from functools import cached_property, lru_cache
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import ArrayLike, NDArray

from pm_env.core import (
    GAME_OVER,
    MATCH_OVER,
    NO_ACTION,
    SCORES,
    TOTALS,
    Endings,
    Game,
    Results,
    States,
    generators,
    kernels_of,
    reward_kind,
    spawn,
    states,
)
from pm_env.envs.action_lists import ascend_within, first_illegal, masks_of, pick_random
from pm_env.envs.advancing import STOPS, advancing
from pm_env.envs.inputs import Inputs
from pm_env.envs.stepping import step_kernel
from pm_env.io import InputError, Json, bounded, brief, choice, require
from pm_env.jit import (
    ActionLists,
    Actions,
    Counts,
    Flags,
    Generator,
    Masks,
    Points,
    Rewards,
    Rows,
    Seats,
    Vectors,
    share,
)

MAX_SIZE = 1 << 20
_NO_ACTIONS: Actions = np.zeros(0, np.int64)
_SAME: Any = object()


class Timestep(NamedTuple):
    """What a step gives. The arrays are the caller's to keep.

    `rewards` and `done` belong to the move just made. The rest shows the player to move next,
    who is in a new match wherever `done` is set, unless the batch has a `stop`.
    """

    observation: Annotated[Vectors, "(size, features) float32"]
    action_mask: Annotated[Masks, "(size, actions) bool"]
    to_move: Annotated[Seats, "(size,) int64"]
    rewards: Annotated[Rewards, "(size, players) float32"]
    done: Annotated[Flags, "(size,) bool"]


class Held(NamedTuple):
    """Rows that are on their way into a batch."""

    states: States
    finished: Flags
    game_over: Flags | None
    results: Results

    @classmethod
    def of(cls, game: Game, matches: States) -> Self:
        size = len(matches)
        return cls(
            matches, np.zeros(size, np.bool_), None, np.zeros((size, 2, game.players), np.int32)
        )


class Batch:
    """`size` independent matches. Made by `pm_env.make_batch`.

    Wherever a method takes `rows`, they are indices or a mask, and by default all.
    What docs/batch.md leaves out, such as `holding` and `states`, is not public.
    """

    def __init__(
        self,
        game: Game,
        size: int,
        seed: int | None = None,
        reward: str = "win",
        *,
        stop: str | None = None,
        skip_forced: bool = False,
        held: Held | None = None,
    ) -> None:
        self.game, self.size = game, bounded("size", size, 1, MAX_SIZE)
        self.reward, self._reward = reward, reward_kind(reward)
        self.stop = stop if stop in STOPS else choice("stop", stop, ("game", "match"))
        self.skip_forced = bool(skip_forced)
        if skip_forced and stop is None:
            require_choices(game)
        size, self._started, self._lock = self.size, held is not None, threading.RLock()
        self.action_lists: ActionLists = np.zeros((size, 1 + game.action_count), np.int16)
        self._every_row: Rows = np.arange(size)
        # Steps of the whole batch are counted once, and not for each row.
        self._moves_played, self._whole_steps = np.zeros(size, np.int64), 0
        self.states, self._finished, game_over, self._results = held or Held.of(
            game, states.blank(game, size)
        )
        self._endings: Endings = np.zeros((2, size), np.bool_)
        if held is None:
            self.states["rng"] = generators(seed, "batch", size)
            self._action_rng: Generator = generators(seed, "random actions", 1)[0]
            return
        self._action_rng = np.array([seed or 0], np.uint64)
        if self.stop != "game" and self._finished.any():
            self.deal(self._finished & ~(self.states["over"] & (self.stop == "match")))
        self._advance(self._every_row)
        if game_over is not None:
            self._endings[GAME_OVER] |= game_over

    @classmethod
    def holding(
        cls,
        game: Game,
        held: States,
        stop: str | None = "game",
        skip_forced: bool = False,
        reward: str = "win",
    ) -> Self:
        """A batch that plays on these states themselves, in each of which a game is under way."""
        return cls(
            game, len(held), 0, reward, stop=stop, skip_forced=skip_forced, held=Held.of(game, held)
        )

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_lock"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _lock=threading.RLock())
        self.states = states.from_bytes(self.game, self.states.view(np.uint8).copy())

    @cached_property
    def _spaces(self) -> tuple[Box[np.float32], Discrete[np.int64]]:
        # They take longer to make than a small batch takes to play out.
        return self.game.observation.space(), Discrete(self.game.action_count)

    @property
    def observation_space(self) -> Box[np.float32]:
        return self._spaces[0]

    @property
    def action_space(self) -> Discrete[np.int64]:
        return self._spaces[1]

    def reset(
        self, seed: int | None = None, *, view: Json | None = None, position: Json | None = None
    ) -> Timestep:
        """Start every row afresh: from `seed`, or else with the next deals of the last seed.

        With a `view`, each row has the unseen cards dealt in its own way. With a `position`, all
        rows start there.
        """
        require(view is None or position is None, "position", "give it or a view, not both")
        with self._lock:
            rngs = self.states["rng"] if seed is None else generators(seed, "batch", self.size)
            self.states = states.starting_at(self.game, rngs, view, position)
            if seed is not None:
                self._action_rng = generators(seed, "random actions", 1)[0]
            self._finished[:] = self._results[:] = self._moves_played[:] = self._whole_steps = 0
            self._started = True
            return self._step(np.full(self.size, NO_ACTION, np.int64))

    def step(self, actions: ArrayLike) -> Timestep:
        """Play one action in each match. If any is illegal, no match changes."""
        with self._lock:
            return self._step(self._checked(actions, self._every_row))

    def play(self, actions: ArrayLike, rows: ArrayLike | None = None) -> Rewards:
        """`step` for some rows, or for all, with nothing encoded. Returns every row's rewards."""
        picked = self.rows(rows, distinct=True)
        with self._lock:
            return self._advance(picked, self._checked(actions, picked))

    def deal(self, rows: ArrayLike | None = None) -> Rewards:
        """Let finished rows go on, to their match's next game or else to a new match."""
        picked = self.rows(rows, distinct=True)
        with self._lock:
            picked = picked[self._finished[picked]]
            kernels_of(self.game).next_game(self.game.constants, self.states, picked)
            self._finished[picked] = False
            return self._advance(picked)

    def restart(self, rows: ArrayLike | None = None) -> Rewards:
        """Start a new match in these rows, finished or not."""
        picked = self.rows(rows, distinct=True)
        with self._lock:
            self.states["over"][picked] = self._finished[picked] = True
            return self.deal(picked)

    def redeal(self, rows: ArrayLike | None = None, seed: int | None = None) -> None:
        """Deal afresh all that each mover cannot see, and the games to come. Copies then differ."""
        picked, game = self.rows(rows), self.game
        with self._lock:
            picked = picked[~self._finished[picked]]
            seed = self._next_seed() if seed is None else seed
            self.states["rng"][picked] = generators(seed, "redeals", len(picked))
            kernels_of(game).redeal(game.constants, self.states, picked, self.to_move[picked])

    def take(
        self, rows: ArrayLike | None = None, *, stop: str | None = _SAME, skip_forced: bool = _SAME
    ) -> "Batch":
        """A new batch of copies, with the same options unless they are given. Rows may repeat."""
        return self._holding_alike(self.copy_rows(rows), stop, skip_forced)

    def join(self, *others: "Batch") -> "Batch":
        """A new batch with copies of these rows and then the others', with this one's options."""
        game = self.game
        alike = all(other.game.constants_bytes == game.constants_bytes for other in others)
        require(alike, "join", "the batches differ in their game, players, rules or version")
        matches, *rest = zip(*(batch.copy_rows() for batch in (self, *others)), strict=True)
        raw = np.concatenate([each.view(np.uint8) for each in matches])
        return self._holding_alike(Held(states.from_bytes(game, raw), *map(np.concatenate, rest)))

    def copy_rows(self, rows: ArrayLike | None = None) -> Held:
        picked = self.rows(rows)
        require(len(picked), "rows", "a batch needs at least one")
        with self._lock:
            flags = self._finished[picked], self._endings[GAME_OVER, picked]
            return Held(states.take(self.states, picked), *flags, self._results[picked])

    def random_actions(self) -> Actions:
        """A uniformly random legal action for each match, and 0 for a finished row."""
        self._check_started()
        actions = np.empty(self.size, np.int64)
        pick_random(self.action_lists, self._action_rng, actions)
        return actions

    def inputs(self, rows: ArrayLike | None = None, *, game: Game | None = None) -> Inputs:
        """All that each mover may know. `game` is for our own bots, which see their own version."""
        with self._lock:
            return Inputs(game or self.game, self.states, self.rows(rows), self._finished)

    def state(self, rows: ArrayLike | None = None) -> Vectors:
        """Each mover's observation, followed by all that is hidden from the mover."""
        with self._lock:
            return states.observe_all(self.game, self.states, self.rows(rows))

    def view(self, row: int, seat: int | None = None) -> Json:
        """One match as `seat` sees it, by default the seat to move."""
        state = self._row(row)
        seat = state["to_move"][0] if seat is None else seat
        return self.game.notation.view(state, bounded("seat", seat, 0, self.game.players - 1))

    def position(self, row: int) -> Json:
        """One match with its hidden cards, as `reset` takes it."""
        return self.game.notation.position(self._row(row))

    def action_of(self, row: int, move: object) -> int:
        """The action for a move of one row's mover."""
        return states.action_of(self.game, self._row(row), move)

    def move_of(self, row: int, action: Any) -> Json:
        """The move for a legal action of one row's mover."""
        state = self._row(row)
        if action not in states.legal_actions(self.game, state):
            raise states.illegal(
                self.game, state, f"row {row}: action {brief(action)} is not legal"
            )
        return self.game.notation.move_of(state, int(action))

    def scores(self) -> Points:
        """Each seat's points for the game on the table, were it to end now."""
        self._check_started()
        return states.scores(self.game, self.states)

    def totals(self) -> Points:
        """Each seat's points from this match's finished games."""
        return self.states["totals"][:, : self.game.players].copy()

    def final_scores(self) -> Points:
        """Each seat's points for the row's last finished game, or 0 if there has been none."""
        return self._results[:, SCORES].copy()

    def final_totals(self) -> Points:
        """Each seat's total for the match, as that game left it."""
        return self._results[:, TOTALS].copy()

    @property
    def to_move(self) -> Seats:
        return self.states["to_move"].astype(np.int64)

    @property
    def games_left(self) -> Counts:
        """The games of each match that follow the one on the table."""
        return self.states["games_left"].astype(np.int64)

    @property
    def moves_played(self) -> Counts:
        """The actions in each row since the batch was reset or copied, forced ones included."""
        return self._moves_played + self._whole_steps

    @property
    def game_over(self) -> Flags:
        """Where the last step ended a game."""
        return np.array(self._endings[GAME_OVER])

    @property
    def finished(self) -> Flags:
        """The rows that have come to their `stop`. They ignore their actions."""
        return self._finished.copy()

    def playing(self) -> Rows:
        """The rows that are not finished."""
        return (~self._finished).nonzero()[0]

    def rows(self, rows: ArrayLike | None, distinct: bool = False) -> Rows:
        """Checked indices, from indices, a mask or None."""
        self._check_started()
        if rows is None:
            return self._every_row
        picked = np.asarray(rows)
        if picked.dtype.kind == "b" and picked.shape == (self.size,):
            return picked.nonzero()[0]
        if picked.ndim != 1 or (picked.dtype.kind not in "iu" and len(picked)):
            raise InputError(f"rows: give indices or {self.size} booleans, not {_kind_of(picked)}")
        picked = picked.astype(np.int64)
        if not ascend_within(picked, self.size):
            strays = picked[(picked < 0) | (picked >= self.size)]
            if len(strays):
                raise InputError(
                    f"rows: {strays[0]} is not in the batch; rows run from 0 to {self.size - 1}"
                )
            if distinct and (counts := np.bincount(picked)).max() > 1:
                raise InputError(f"rows: {counts.argmax()} is given twice")
        return picked

    def _holding_alike(self, held: Held, stop: str | None = _SAME, skip: bool = _SAME) -> "Batch":
        stop, skip = (
            self.stop if stop is _SAME else stop,
            self.skip_forced if skip is _SAME else skip,
        )
        size, seed = len(held.states), self._next_seed()
        return Batch(self.game, size, seed, self.reward, stop=stop, skip_forced=skip, held=held)

    def _next_seed(self) -> int:
        drawn = np.empty((1, 1), np.uint64)
        spawn(self._action_rng, drawn)
        return int(drawn[0, 0])

    def _check_started(self) -> None:
        if not self._started:
            raise InputError("call reset() first")

    def _row(self, row: int) -> States:
        self._check_started()
        row = bounded("row", row, 0, self.size - 1)
        return self.states[row : row + 1]

    def _checked(self, actions: ArrayLike, rows: Rows) -> Actions:
        self._check_started()
        given = np.asarray(actions)
        if given.shape != rows.shape or (given.dtype.kind not in "iu" and len(rows)):
            raise InputError(f"actions must be {len(rows)} integers, not {_kind_of(given)}")
        chosen = np.ascontiguousarray(given, np.int64)
        place = first_illegal(self.action_lists, rows, chosen)
        if place >= 0:
            fault = f"row {rows[place]}: action {given[place]} is not legal"
            raise states.illegal(self.game, self._row(rows[place]), fault)
        return chosen

    def _advance(self, rows: Rows, actions: Actions | None = None) -> Rewards:
        rewards = np.zeros((self.size, self.game.players), np.float32)
        self._endings = np.zeros((2, self.size), np.bool_)
        advancing(self.game).advance(
            self.game.constants, self.states, rows,
            _NO_ACTIONS if actions is None else actions,
            self._reward, STOPS.index(self.stop), self.skip_forced, self.action_lists,
            self._finished, self._moves_played, rewards, self._endings, self._results,
        )  # fmt: skip
        return rewards

    def _step(self, actions: Actions) -> Timestep:
        game, size = self.game, self.size
        if self.stop or self.skip_forced:
            rewards, to_move = self._advance(self._every_row, actions), self.to_move
            seen, done = (
                states.observe(game, self.states, to_move),
                self._endings[MATCH_OVER].copy(),
            )
            return Timestep(seen, masks_of(self.action_lists), to_move, rewards, done)
        observations = np.empty((size, game.observation.size), np.float32)
        masks = np.empty((size, game.action_count), np.int8)
        rewards = np.empty((size, game.players), np.float32)
        to_move, self._endings = np.empty(size, np.int64), np.empty((2, size), np.bool_)
        share(
            step_kernel(game, size).step, size,
            game.constants, self.states, actions, self._reward, True, observations, masks,
            self.action_lists, rewards, self._endings, self._results, to_move,
        )  # fmt: skip
        self._whole_steps += int(actions[0] != NO_ACTION)
        return Timestep(
            observations, masks.view(np.bool_), to_move, rewards, self._endings[MATCH_OVER]
        )


def _kind_of(array: NDArray[Any]) -> str:
    return f"{array.dtype} of shape {array.shape}"


@lru_cache(maxsize=64)
def has_choices(game: Game) -> bool:
    """Whether any of some hundreds of deals ever gives a player more than one legal move."""
    dealt = states.new_matches(game, generators(0, "choices", 256))
    return not Batch.holding(game, dealt, skip_forced=True).finished.all()


def require_choices(game: Game) -> None:
    """Refuse rules under which there is nothing to learn, and name the presets where there is."""
    if not has_choices(game):
        rules = (game.rules_type.parse(keys) for keys in game.presets.values())
        presets = (type(game)(preset, game.player_counts[0]) for preset in rules)
        names = " or ".join(str(other.preset) for other in presets if has_choices(other))
        switch = ", or turn mistakes on" if "mistakes" in game.rules_json else ""
        raise InputError(
            f"{game} has no choices, so there is nothing to learn: try {names}{switch}"
        )
