"""What a policy is given: all that the mover may know, in each of many matches."""

from collections.abc import Callable, Iterable
from functools import cached_property
from math import prod
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pm_env.core import Constants, Game, States, kernels_of, reading_of, states
from pm_env.envs.action_lists import masks_of
from pm_env.envs.flat_lists import Capacities, Capacity, starts_of, total_of
from pm_env.envs.slices import sliced
from pm_env.io import Json, bounded, require, require_memory
from pm_env.jit import (
    PROCESSOR,
    ActionLists,
    Actions,
    Arguments,
    Counts,
    Device,
    Flags,
    Floats,
    Ints,
    Masks,
    Rows,
    Seats,
    Sequences,
    Vectors,
    each,
    kernel,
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

    def __init__(
        self,
        game: Game,
        matches: States,
        rows: Rows,
        finished: Flags,
        device: Device = PROCESSOR,
        capacities: Capacities | None = None,
    ) -> None:
        self.game, self.device, self._capacities = game, device, capacities
        self._legal_moves, size = dict[int, LegalMoves](), len(rows)
        self.information_states: States = device.empty((size,), game.state_dtype)
        self.action_lists: ActionLists = device.empty((size, 1 + game.action_count), np.int16)
        device.run(
            kernels_of(game).conceal, size,
            game.constants, matches, rows, finished, self.information_states, self.action_lists,
        )  # fmt: skip

    def __len__(self) -> int:
        return len(self.action_lists)

    @cached_property
    def to_move(self) -> Seats:
        return states.movers(self.information_states, self.device.count_to(len(self)), self.device)

    @cached_property
    def observation(self) -> Vectors:
        return states.observe(self.game, self.information_states, self.to_move, device=self.device)

    @cached_property
    def action_mask(self) -> Masks:
        return masks_of(self.action_lists, self.device)

    @cached_property
    def move_features(self) -> Annotated[Sequences, "(rows, actions, features)"]:
        """A description of each action, which is zero for an illegal one."""
        game, moves = self.game, self.legal_moves()
        dense: Sequences = self._zeros(len(self), game.action_count, game.move_features.size)
        self.device.run(_spread, len(moves.rows), *moves, dense)
        return dense

    @cached_property
    def history(self) -> Annotated[Sequences, "(rows, turns, features)"]:
        """This game's moves in order, and zeros for the turns to come."""
        game = self.game
        history: Sequences = self._filled(
            kernels_of(game).recall, game.sizes["turns"], game.history.size
        )
        return history

    @cached_property
    def prior(self) -> Annotated[Floats, "(rows, opponents, 2, kinds)"]:
        """Beliefs, were the unseen cards dealt at random.

        They are the chance that each opponent holds at least one, and at least two, of each kind.
        """
        prior: Floats = self._filled(reading_of(self.game).prior, *self.game.belief_shape)
        return prior

    @cached_property
    def remembers_cards(self) -> Flags:
        """False where a view gave only `top_card`. There are no clues then."""
        out: Flags = self.device.empty((len(self),), np.bool_)
        self._run(reading_of(self.game).remembers_cards, out)
        return out

    def clues(self, multiple_of: int = 1) -> Clues:
        """What each opponent's moves say about their hand, padded as `legal_moves` is."""
        game, device, kernels = self.game, self.device, reading_of(self.game)
        scratch = device.empty((device.lanes(len(self)),), game.state_dtype)
        counts = device.empty((len(self), 1), np.int16)
        self._run(kernels.count_clues, scratch, counts)
        starts, capacity = starts_of(counts, device), self._capacities and self._capacities.clues
        columns = self._flat_list(starts, capacity, multiple_of, game.clues.size)
        self._run(kernels.describe_clues, scratch, starts, *columns)
        return Clues(*columns)

    def believed_moves(self, beliefs: ArrayLike, multiple_of: int = 1) -> LegalMoves:
        """`legal_moves`, each with the further features that follow from beliefs like `prior`."""
        game, device, kernels = self.game, self.device, reading_of(self.game)
        shape, width = (len(self), *game.belief_shape), prod(game.belief_shape)
        # Looking at numbers on a GPU would wait for it. No value can do harm there.
        here = device is PROCESSOR
        chances = device.put(np.asarray(beliefs, np.float32) if here else beliefs)
        fits = chances.shape == shape and (not here or ((chances >= 0) & (chances <= 1)).all())
        require(fits, "beliefs", f"give chances from 0 to 1, in the shape {shape}")
        moves = self._described(multiple_of, game.move_features.size + game.believed.size)
        scratch = device.empty((device.lanes(len(self)), 2 * width), np.float32)
        self._run(
            kernels.describe_believed, self.action_lists,
            chances.reshape(len(self), width), scratch, self._move_starts, moves.features,
        )  # fmt: skip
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

    @cached_property
    def _move_starts(self) -> Counts:
        return starts_of(self.action_lists, self.device)

    def _described(self, multiple_of: int, width: int) -> LegalMoves:
        starts, capacity = self._move_starts, self._capacities and self._capacities.moves
        columns = self._flat_list(starts, capacity, multiple_of, width)
        self._run(kernels_of(self.game).describe_moves, self.action_lists, starts, *columns)
        return LegalMoves(*columns)

    def _flat_list(
        self, starts: Counts, capacity: Capacity | None, multiple_of: int, width: int
    ) -> tuple[Rows, Counts, Vectors]:
        """The three columns of a list that is all padding as yet."""
        device, step = self.device, bounded("multiple_of", multiple_of, 1, 1 << 24)
        length = capacity.length(starts) if capacity else total_of(starts, device)
        length = -(-length // step) * step
        rows, numbers = (device.full((length,), value, np.int64) for value in (len(self), 0))
        return rows, numbers, self._zeros(length, width)

    def _zeros(self, *shape: int) -> Any:
        if self.device is PROCESSOR:
            require_memory(4 * prod(shape), "inputs", "ask for fewer rows at once")
        return self.device.full(shape, 0, np.float32)

    def _filled(self, fill: Callable[[Constants, States, Vectors], None], *shape: int) -> Any:
        out = self._zeros(len(self), prod(shape))
        self._run(fill, out)
        return out.reshape(len(self), *shape)

    def _run(
        self, work: Callable[[Constants, States, *Arguments], None], *arguments: *Arguments
    ) -> None:
        self.device.run(work, len(self), self.game.constants, self.information_states, *arguments)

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
        device, game = self.device, self.game
        state: Any = device.get(sliced(device, self.information_states, row, 1, game.state_dtype))
        return game.notation.view(state, int(state["to_move"][0]))


@kernel
def _spread(rows: Rows, actions: Actions, features: Vectors, out: Sequences) -> None:
    for move in each(len(rows)):
        for column in range(features.shape[1] if rows[move] < len(out) else 0):
            out[rows[move], actions[move], column] = features[move, column]


# From what the mover may know to logits, as (rows, actions), in NumPy, torch or JAX.
Policy = Callable[[Inputs], Any]
