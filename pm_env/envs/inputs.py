"""What a policy is given: all that the mover may know, in each of many matches."""

from collections.abc import Callable, Iterable
from functools import cached_property
from math import prod
from typing import Annotated, Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from pm_env.core import Game, States, kernels_of, reading_of, states
from pm_env.envs.action_lists import masks_of
from pm_env.io import Json, bounded, require
from pm_env.jit import (
    ActionLists,
    Actions,
    Flags,
    Floats,
    Ints,
    Masks,
    Rows,
    Seats,
    Sequences,
    Vectors,
)

INPUT_NAMES = ("observation", "action_mask", "move_features", "history")


class LegalMoves(NamedTuple):
    """Every legal move of every row, in one flat list that ascends by row and then by action."""

    rows: Annotated[Rows, "(moves,)"]
    actions: Annotated[Actions, "(moves,)"]
    features: Annotated[Vectors, "(moves, features)"]


class Clues(NamedTuple):
    """Every move that an opponent has made in this game, in one flat list, latest first by row."""

    rows: Annotated[Rows, "(clues,)"]
    opponents: Annotated[Ints, "(clues,): 0 for the next player, and so on clockwise"]
    features: Annotated[Vectors, "(clues, features)"]


class Inputs:
    """Made by `batch.inputs()`. Each array is computed when it is first read.

    It keeps a copy of the rows with the hidden cards wiped, so it stays true when the batch moves
    on, and no policy can cheat.
    """

    def __init__(self, game: Game, matches: States, rows: Rows, finished: Flags) -> None:
        self.game, self._legal_moves = game, dict[int, LegalMoves]()
        self.information_states = cast(States, np.empty(len(rows), game.state_dtype))
        self.action_lists: ActionLists = np.empty((len(rows), 1 + game.action_count), np.int16)
        kernels_of(game).conceal(
            game.constants, matches, rows, finished, self.information_states, self.action_lists
        )

    def __len__(self) -> int:
        return len(self.action_lists)

    @cached_property
    def to_move(self) -> Seats:
        return self.information_states["to_move"].astype(np.int64)

    @cached_property
    def observation(self) -> Vectors:
        return states.observe(self.game, self.information_states, self.to_move)

    @cached_property
    def action_mask(self) -> Masks:
        return masks_of(self.action_lists)

    @cached_property
    def move_features(self) -> Annotated[Sequences, "(rows, actions, features)"]:
        """A description of each action, which is zero for an illegal one."""
        game, moves = self.game, self.legal_moves()
        dense = np.zeros((len(self), game.action_count, game.move_features.size), np.float32)
        dense[moves.rows, moves.actions] = moves.features
        return dense

    @cached_property
    def history(self) -> Annotated[Sequences, "(rows, turns, features)"]:
        """This game's moves in order, and zeros for the turns to come."""
        game, turns = self.game, self.game.sizes["turns"]
        out = np.zeros((len(self), turns * game.history.size), np.float32)
        kernels_of(game).recall(game.constants, self.information_states, out)
        return out.reshape(len(self), turns, game.history.size)

    @cached_property
    def prior(self) -> Annotated[Floats, "(rows, opponents, 2, kinds)"]:
        """Beliefs, were the unseen cards dealt at random.

        They are the chance that each opponent holds at least one, and at least two, of each kind.
        """
        game = self.game
        out = np.zeros((len(self), prod(game.belief_shape)), np.float32)
        reading_of(game).prior(game.constants, self.information_states, out)
        return out.reshape(len(self), *game.belief_shape)

    @cached_property
    def remembers_cards(self) -> Flags:
        """False where a view gave only `top_card`. There are no clues then."""
        out = np.empty(len(self), np.bool_)
        reading_of(self.game).remembers_cards(self.game.constants, self.information_states, out)
        return out

    def clues(self, multiple_of: int = 1) -> Clues:
        """What each opponent's moves say about their hand, padded as `legal_moves` is."""
        game, step = self.game, bounded("multiple_of", multiple_of, 1, 1 << 24)
        kernels = reading_of(game)
        given = (game.constants, self.information_states, states.blank(game))
        count = -(-kernels.count_clues(*given) // step) * step
        rows, opponents = np.full(count, len(self), np.int64), np.zeros(count, np.int64)
        features = np.zeros((count, game.clues.size), np.float32)
        kernels.describe_clues(*given, rows, opponents, features)
        return Clues(rows, opponents, features)

    def believed_moves(self, beliefs: ArrayLike, multiple_of: int = 1) -> LegalMoves:
        """`legal_moves`, each with the further features that follow from beliefs like `prior`."""
        game, kernels = self.game, reading_of(self.game)
        chances, shape = np.asarray(beliefs, np.float32), (len(self), *game.belief_shape)
        fits = chances.shape == shape and bool(((chances >= 0) & (chances <= 1)).all())
        require(fits, "beliefs", f"give chances from 0 to 1, in the shape {shape}")
        moves = self._described(multiple_of, game.move_features.size + game.believed.size)
        flat = np.require(chances.reshape(len(self), prod(shape[1:])), None, ["C", "W"])
        room = np.empty(2 * flat.shape[1], np.float32)
        kernels.describe_believed(
            game.constants, self.information_states, self.action_lists, flat, room, moves.features
        )
        return moves

    def legal_moves(self, multiple_of: int = 1) -> LegalMoves:
        """`move_features` without its zeros.

        Libraries that compile for each shape want few lengths, so the list can be padded to a
        `multiple_of` some number. The padding has the row `len(self)`, action 0 and no features.
        """
        step = bounded("multiple_of", multiple_of, 1, 1 << 24)
        if step not in self._legal_moves:
            self._legal_moves[step] = self._described(step, self.game.move_features.size)
        return self._legal_moves[step]

    def _described(self, multiple_of: int, width: int) -> LegalMoves:
        game, step = self.game, bounded("multiple_of", multiple_of, 1, 1 << 24)
        count = -(-int(self.action_lists[:, 0].sum()) // step) * step
        rows, actions = np.full(count, len(self), np.int64), np.zeros(count, np.int64)
        features = np.zeros((count, width), np.float32)
        kernels_of(game).describe_moves(
            game.constants, self.information_states, self.action_lists, rows, actions, features
        )
        return LegalMoves(rows, actions, features)

    def reads(self) -> list[str | int]:
        """What has been computed: arrays by name, and lists of moves by their multiple."""
        return [*(name for name in INPUT_NAMES if name in vars(self)), *self._legal_moves]

    def compute(self, reads: Iterable[str | int]) -> None:
        """Compute now what other inputs' `reads` gave."""
        for read in reads:
            _ = getattr(self, read) if isinstance(read, str) else self.legal_moves(read)

    def view(self, row: int) -> Json:
        """One row as its mover's view."""
        row = bounded("row", row, 0, len(self) - 1)
        return self.game.notation.view(
            self.information_states[row : row + 1], int(self.to_move[row])
        )


# From what the mover may know to logits, as (rows, actions), in NumPy, torch or JAX.
Policy = Callable[[Inputs], Any]
