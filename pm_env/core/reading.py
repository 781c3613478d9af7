"""Compiled loops for reading opponents, written once for every game that has a `Reader`."""

from pm_env.core.engine import Modules
from pm_env.core.game import Game
from pm_env.core.kernels import per_game
from pm_env.core.records import Constants, States
from pm_env.io import InputError
from pm_env.jit import ActionLists, Flags, Ints, Rows, Vector, Vectors, kernel


class _Kernels:
    """Beliefs are laid end to end, a row for each state."""

    def __init__(self, modules: Modules) -> None:
        reader = modules.reader

        @kernel
        def count_clues(constants: Constants, states: States, scratch: States) -> int:
            count = 0
            for row in range(len(states)):
                scratch[0] = states[row]
                while True:
                    seat = reader.take_back(constants[0], scratch[0])
                    if seat < 0:
                        break
                    count += seat != states[row].to_move
            return count

        @kernel
        def describe_clues(
            constants: Constants,
            states: States,
            scratch: States,
            rows: Rows,
            opponents: Ints,
            out: Vectors,
        ) -> None:
            rules, count = constants[0], 0
            for row in range(len(states)):
                scratch[0], mover = states[row], states[row].to_move
                while True:
                    seat = reader.take_back(rules, scratch[0])
                    if seat < 0:
                        break
                    if seat != mover:
                        rows[count], opponents[count] = row, (seat - mover) % rules.players - 1
                        reader.describe_clue(rules, scratch[0], out[count])
                        count += 1

        @kernel
        def forget(constants: Constants, states: States, moves_of: Rows, cards_of: Rows) -> None:
            for row in moves_of:
                reader.forget_moves(constants[0], states[row])
            for row in cards_of:
                reader.forget_cards(constants[0], states[row])

        @kernel
        def remembers_cards(constants: Constants, states: States, out: Flags) -> None:
            for row in range(len(states)):
                out[row] = reader.remembers_cards(constants[0], states[row])

        @kernel
        def prior(constants: Constants, states: States, out: Vectors) -> None:
            for row in range(len(states)):
                reader.prior(constants[0], states[row], out[row])

        @kernel
        def holdings(constants: Constants, states: States, rows: Rows, out: Vectors) -> None:
            for place, row in enumerate(rows):
                reader.holdings(constants[0], states[row], out[place])

        @kernel
        def describe_believed(
            constants: Constants,
            states: States,
            legal: ActionLists,
            beliefs: Vectors,
            room: Vector,
            out: Vectors,
        ) -> None:
            rules, first = constants[0], 0
            for row in range(len(states)):
                listed = legal[row, 1 : 1 + legal[row, 0]]
                reader.describe_believed(
                    rules, states[row], listed, beliefs[row], room, out[first:]
                )
                first += len(listed)

        self.count_clues, self.describe_clues = count_clues, describe_clues
        self.prior, self.holdings = prior, holdings
        self.forget, self.remembers_cards = forget, remembers_cards
        self.describe_believed = describe_believed


_kernels = per_game(_Kernels)


def reading_of(game: Game) -> _Kernels:
    if not game.clues.size:
        raise InputError(f"{game.title} has no hands, so it has no clues or beliefs")
    return _kernels(game)
