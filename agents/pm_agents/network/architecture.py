"""The shape of a bot file's network: the fields that it reads, and its perceptrons' widths.

The *trunk* is a perceptron over fields of the observation. Without a *scorer*, its outputs are the
actions' logits. A scorer is a second perceptron, run on each legal move's features with the trunk's
outputs added into its first layer; its one output is that move's logit. The optional *value* and
*belief* heads are perceptrons over what the trunk reads. No last layer is activated.
"""

from itertools import pairwise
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

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The name and shape of every tensor, in the order that they are used."""
        shapes: dict[str, tuple[int, ...]] = {}
        for part in ("trunk", "scorer", *HEADS):
            for index, (inputs, outputs) in enumerate(pairwise(getattr(self, part))):
                shapes[f"{part}.{index}.weight"] = (outputs, inputs)
                shapes[f"{part}.{index}.bias"] = (outputs,)
        return shapes

    def fitted(self, game: Game) -> Game:
        """The first version of the game that has every field named here, if the widths fit it."""
        needed = [0]
        for key in ("observation", "move_features", "hidden"):
            since = {field.name: field.since for field in getattr(game.fields, key)}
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
        reads = len(trunk) >= 2 and trunk[0] == read
        require(reads, "architecture.trunk", f"it does not read the observation of {game}")
        if scorer:
            features = len(game.move_features.columns(self.move_features))
            fits = len(scorer) >= 3 and scorer[:2] == [features, trunk[-1]]
            require(fits and scorer[-1] == 1, "architecture.scorer", f"it does not fit {game}")
        else:
            wanted = game.action_count
            require(trunk[-1] == wanted, "architecture.trunk", f"it must give {wanted} logits")
        guessed = len(game.hidden.columns(self.hidden))
        for head, outputs in (("value", game.players), ("belief", guessed)):
            widths = getattr(self, head)
            fits = not widths or (len(widths) >= 2 and (widths[0], widths[-1]) == (read, outputs))
            require(fits, f"architecture.{head}", f"it must take {read} numbers to {outputs}")
