"""Compiled loops for reading opponents, written once for every game that has a `Reader`."""

from pm_env.core.engine import Modules
from pm_env.core.game import Game
from pm_env.core.kernels import per_game
from pm_env.core.records import Constants, States
from pm_env.io import InputError
from pm_env.jit import ActionLists, Counts, Flags, Ints, Rows, Vectors, each, kernel


class _Kernels:
    """Beliefs are laid end to end, a row for each state.

    In a flat list, a state's items begin at its entry of `starts`, if the list has room for them.
    """

    def __init__(self, modules: Modules) -> None:
        reader = modules.reader

        @kernel
        def count_clues(constants: Constants, states: States, scratch: States, out: Ints) -> None:
            for row in each(len(states)):
                lane, count = row % len(scratch), 0
                scratch[lane] = states[row]
                while True:
                    seat = reader.take_back(constants[0], scratch[lane])
                    if seat < 0:
                        break
                    count += seat != states[row].to_move
                out[row, 0] = count

        @kernel
        def describe_clues(
            constants: Constants,
            states: States,
            scratch: States,
            starts: Counts,
            rows: Rows,
            opponents: Ints,
            out: Vectors,
        ) -> None:
            rules = constants[0]
            for row in each(len(states)):
                lane, place = row % len(scratch), starts[row]
                scratch[lane], mover = states[row], states[row].to_move
                while place < starts[row + 1] <= len(rows):
                    seat = reader.take_back(rules, scratch[lane])
                    if seat != mover:
                        rows[place], opponents[place] = row, (seat - mover) % rules.players - 1
                        reader.describe_clue(rules, scratch[lane], out[place])
                        place += 1

        @kernel
        def forget(
            constants: Constants, states: States, rows_per_played: int, rows_per_top_card: int
        ) -> None:
            """Leave one row in so many with only what a view with `played`, or `top_card`, says."""
            for row in each(len(states)):
                if row % rows_per_played == 0:
                    reader.forget_moves(constants[0], states[row])
                elif (row + 1) % rows_per_top_card == 0:
                    reader.forget_cards(constants[0], states[row])

        @kernel
        def remembers_cards(constants: Constants, states: States, out: Flags) -> None:
            for row in each(len(states)):
                out[row] = reader.remembers_cards(constants[0], states[row])

        @kernel
        def prior(constants: Constants, states: States, out: Vectors) -> None:
            for row in each(len(states)):
                reader.prior(constants[0], states[row], out[row])

        @kernel
        def holdings(constants: Constants, states: States, rows: Rows, out: Vectors) -> None:
            for place in each(len(rows)):
                reader.holdings(constants[0], states[rows[place]], out[place])

        @kernel
        def describe_believed(
            constants: Constants,
            states: States,
            legal: ActionLists,
            beliefs: Vectors,
            scratch: Vectors,
            starts: Counts,
            out: Vectors,
        ) -> None:
            for row in each(len(states)):
                listed, room = legal[row, 1 : 1 + legal[row, 0]], scratch[row % len(scratch)]
                if starts[row + 1] <= len(out):
                    reader.describe_believed(
                        constants[0], states[row], listed, beliefs[row], room, out[starts[row] :]
                    )

        self.count_clues, self.describe_clues = count_clues, describe_clues
        self.prior, self.holdings = prior, holdings
        self.forget, self.remembers_cards = forget, remembers_cards
        self.describe_believed = describe_believed


_kernels = per_game(_Kernels)


def reading_of(game: Game) -> _Kernels:
    if not game.clues.size:
        raise InputError(f"{game.title} has no hands, so it has no clues or beliefs")
    return _kernels(game)
