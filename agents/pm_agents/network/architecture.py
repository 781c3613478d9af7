"""The shape of a bot file's network: the fields that it reads, and its perceptrons' widths.

The *trunk* is a perceptron over fields of the observation. Without a *scorer*, its outputs are the
actions' logits. A scorer is a second perceptron, run on each legal move's features with the trunk's
outputs added into its first layer; its one output is that move's logit. The optional *value* and
*belief* heads are perceptrons over what the trunk reads. No last layer is activated.

A network may also read its opponents. The *clue reader* runs on each of their moves, and its
outputs, which are activated, are summed for each opponent. The *hand reader* takes the observation
and those sums to the evidence for each belief, which is added to the log odds of its prior. The
trunk then reads the beliefs after the observation, and the scorer the believed features after the
others.

The optional *critic* serves search. It reads the observation and then hidden fields, and gives
each seat's change in utility by the end of the game, from the mover on.
"""

from itertools import pairwise
from math import prod
from typing import Annotated, Literal

import pydantic

from pm_env.core import Game
from pm_env.io import Schema, Whole, brief, require

MAX_WIDTH = 4096
MAX_LAYERS = 16
MAX_FIELDS = 256

Widths = Annotated[
    list[Annotated[Whole, pydantic.Field(ge=1, le=MAX_WIDTH)]],
    pydantic.Field(max_length=MAX_LAYERS + 1),
]
Names = Annotated[list[str], pydantic.Field(max_length=MAX_FIELDS)]

HEADS = ("value", "belief")
PARTS = ("trunk", "scorer", "clue_reader", "hand_reader", "critic", *HEADS)
# The evidence for a belief is held within this, so that its exponential is finite.
MOST_EVIDENCE = 20.0
# The table of a game's fields that each list of names comes from.
_TABLES = {"revealed": "hidden"} | {
    key: key for key in ("observation", "move_features", "hidden", "clues", "believed")
}


class Architecture(Schema):
    """Each perceptron's widths run from its inputs to its outputs."""

    observation: Names
    move_features: Names = []  # noqa: RUF012
    # The hidden fields that the belief head guesses.
    hidden: Names = []  # noqa: RUF012
    trunk: Widths
    scorer: Widths = []  # noqa: RUF012
    value: Widths = []  # noqa: RUF012
    belief: Widths = []  # noqa: RUF012
    activation: Literal["relu", "tanh"] = "relu"
    clues: Names = []  # noqa: RUF012
    believed: Names = []  # noqa: RUF012
    clue_reader: Widths = []  # noqa: RUF012
    hand_reader: Widths = []  # noqa: RUF012
    # The hidden fields that the critic reads, and the `win_weight` of its utility.
    revealed: Names = []  # noqa: RUF012
    critic: Widths = []  # noqa: RUF012
    win_weight: float = pydantic.Field(default=0, ge=0, le=1)

    def without(self, *parts: str) -> "Architecture":
        """A copy that lacks these heads, or the critic."""
        keys = {"value": [], "belief": ["hidden"], "critic": ["revealed", "win_weight"]}
        dropped = {key for part in parts for key in (part, *keys[part])}
        return Architecture.parse(self.model_dump(exclude=dropped))

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The name and shape of every tensor, in the order that they are used."""
        shapes: dict[str, tuple[int, ...]] = {}
        for part in PARTS:
            for index, (inputs, outputs) in enumerate(pairwise(getattr(self, part))):
                shapes[f"{part}.{index}.weight"] = (outputs, inputs)
                shapes[f"{part}.{index}.bias"] = (outputs,)
        return shapes

    def fitted(self, game: Game) -> Game:
        """The first version of the game that has every field named here, if the widths fit it."""
        needed = [0]
        for key, table in _TABLES.items():
            since = {field.name: field.since for field in getattr(game.fields, table)}
            names, where = getattr(self, key), f"architecture.{key}"
            require(len(set(names)) == len(names), where, "a field is named twice")
            for name in names:
                require(name in since, where, f"{game.title} has no {brief(name)}: upgrade pm-env")
                needed.append(since[name])
        game = game.changed(max(needed))
        self._check_widths(game)
        return game

    def _check_widths(self, game: Game) -> None:
        trunk, scorer = self.trunk, self.scorer
        read = len(game.observation.columns(self.observation))
        beliefs = self._check_readers(game, read)
        reads = len(trunk) >= 2 and trunk[0] == read + beliefs
        require(reads, "architecture.trunk", f"it does not read the observation of {game}")
        if scorer:
            features = len(game.move_features.columns(self.move_features))
            features += len(game.believed.columns(self.believed))
            fits = len(scorer) >= 3 and scorer[:2] == [features, trunk[-1]]
            require(fits and scorer[-1] == 1, "architecture.scorer", f"it does not fit {game}")
        else:
            wanted = game.action_count
            require(trunk[-1] == wanted, "architecture.trunk", f"it must give {wanted} logits")
        guessed = len(game.hidden.columns(self.hidden))
        revealed = len(game.hidden.columns(self.revealed))
        for part, inputs, outputs in (
            ("value", read, game.players),
            ("belief", read, guessed),
            ("critic", read + revealed, game.players),
        ):
            if getattr(self, part):
                self._check_ends(part, inputs, outputs)

    def _check_readers(self, game: Game, observed: int) -> int:
        """Gives the number of beliefs, which is 0 if it does not read its opponents."""
        if not (self.clue_reader or self.hand_reader or self.clues or self.believed):
            return 0
        beliefs, sums = prod(game.belief_shape), (self.clue_reader or [1])[-1]
        require(beliefs, "architecture.hand_reader", f"{game.title} has no hands to read")
        require(self.scorer, "architecture.scorer", "a network that reads hands needs one")
        self._check_ends("clue_reader", len(game.clues.columns(self.clues)), sums)
        self._check_ends("hand_reader", observed + (game.players - 1) * sums, beliefs)
        return beliefs

    def _check_ends(self, part: str, inputs: int, outputs: int) -> None:
        widths = getattr(self, part)
        fits = len(widths) >= 2 and (widths[0], widths[-1]) == (inputs, outputs)
        require(fits, f"architecture.{part}", f"it must take {inputs} numbers to {outputs}")
