"""Playing many matches between bots at once, on shared deals with rotated seats."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pm_agents.bot import Bot
from pm_env.chance import generators
from pm_env.compiler import Array, kernel
from pm_env.errors import InputError
from pm_env.game import AnyGame, Engine
from pm_env.kernels import NO_ACTION
from pm_env.states import new_matches


class Played(NamedTuple):
    """Finished matches, one a row."""

    states: Array
    # The seat that moved first.
    leaders: Array
    # Every action, and those that were chosen from more than one.
    actions: Array
    decisions: Array


@cache
def _stepper(engine: Engine) -> Any:
    @kernel
    def advance(
        table: Array,
        states: Array,
        rows: Array,
        actions: Array,
        whole_match: bool,
        legal: Array,
        counts: Array,
        ended: Array,
    ) -> None:
        rules = table[0]
        for place, row in enumerate(rows):
            state, action = states[row], actions[place]
            while True:
                if action != NO_ACTION:
                    counts[row] += 1
                    if engine.play(rules, state, action):
                        if state.over or not whole_match:
                            ended[row] = True
                            break
                        engine.next_game(rules, state)
                if engine.legal_actions(rules, state, legal) > 1:
                    break
                action = legal[0]

    return advance


class Tables:
    """States that only ever rest where there is a choice, or at the end: forced moves are played.

    The end is that of the match if `whole_match`, and otherwise that of the game.
    """

    def __init__(self, game: AnyGame, states: Array, whole_match: bool) -> None:
        self.game, self.states = game, states
        self.ended = np.zeros(len(states), np.bool_)
        self.action_counts = np.zeros(len(states), np.int64)
        self._whole_match = whole_match

    def play(self, rows: Array, actions: Array | None = None) -> None:
        """Play each row's action, if any is given, and then the forced moves that follow."""
        game = self.game
        _stepper(game.engine)(
            game.table, self.states, rows,
            np.full(len(rows), NO_ACTION, np.int64) if actions is None else actions,
            self._whole_match, np.empty(game.action_count, np.int16),
            self.action_counts, self.ended,
        )  # fmt: skip

    def movers(self, seating: Array) -> Array:
        """Each row's entry in `seating` for its seat to move, or -1 once it has ended."""
        movers = seating[np.arange(len(seating)), self.states["to_move"]]
        return np.where(self.ended, -1, movers)


def play_matches(
    game: AnyGame, bots: Sequence[Bot], seating: Array, deals: Array, rngs: Array
) -> Played:
    """Play a match for each row of `seating`, which gives each seat's index in `bots`.

    A row's cards come from its generator in `deals`, and its bots' choices from that in `rngs`, so
    its result does not depend on the other rows.
    """
    tables = Tables(game, new_matches(game, deals), whole_match=True)
    leaders = tables.states["to_move"].astype(np.int64)
    decisions = np.zeros(len(seating), np.int64)
    tables.play(np.arange(len(seating)))
    while not tables.ended.all():
        for index, bot in enumerate(bots):
            rows = np.flatnonzero(tables.movers(seating) == index)
            if len(rows):
                tables.play(rows, bot._choose(game, tables.states, rows, rngs))
                decisions[rows] += 1
    return Played(tables.states, leaders, tables.action_counts, decisions)


def play_rotated(
    game: AnyGame,
    bots: Sequence[Bot],
    lineup: Sequence[int],
    deals: range,
    seed: int,
    purpose: str = "evaluation",
) -> tuple[Played, Array]:
    """Play each numbered deal once for each rotation of `lineup`, a bot's index for each seat.

    Returns the matches, deal by deal, and the totals as (deals, rotations, places in the lineup).
    Deals of one `purpose` are never those of another.
    """
    players = game.players
    seats = np.arange(players)
    places = (seats - seats[:, None]) % players
    seating = np.tile(np.asarray(lineup)[places], (len(deals), 1))
    cards = generators(seed, purpose, deals)
    choices = generators(
        seed, f"{purpose} choices", range(deals.start * players, deals.stop * players)
    )
    played = play_matches(game, bots, seating, cards.repeat(players, axis=0), choices)
    totals = played.states["totals"][:, :players].reshape(len(deals), players, players)
    return played, totals[:, seats[:, None], (seats + seats[:, None]) % players]


def has_choices(game: AnyGame) -> bool:
    """Whether any of some hundreds of deals ever gives a player more than one legal move."""
    tables = Tables(game, new_matches(game, generators(0, "choices", 256)), whole_match=False)
    tables.play(np.arange(len(tables.states)))
    return not tables.ended.all()


def require_choices(game: AnyGame) -> None:
    """Refuse rules under which there is nothing to learn, and name the presets where there is."""
    if not has_choices(game):
        rules = (game.rules_type.parse(keys) for keys in game.presets.values())
        presets = (type(game)(preset, game.player_counts[0]) for preset in rules)
        names = " or ".join(str(other.preset) for other in presets if has_choices(other))
        switch = ", or turn mistakes on" if "mistakes" in game.rules_json else ""
        raise InputError(
            f"{game} has no choices, so there is nothing to learn: try {names}{switch}"
        )
