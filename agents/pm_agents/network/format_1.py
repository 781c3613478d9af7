"""What a bot file of format 1 reads. It named no fields, so these lists never change."""

from typing import Literal

import pydantic

from pm_agents.network.architecture import Architecture, Widths
from pm_env.core import Game
from pm_env.io import Schema

_PLUS_MINUS = (
    "hand unseen top_card board pieces cards_left to_move leader lead games_left last_game"
)
_STACKS = (
    "card from_face_down centre fits unseen tops face_up_size face_down_size "
    "lead to_move moves_left"
)
_PLUS_MINUS_MOVES = (
    "card origin landing gain finishes standing final_standing next_home next_finishes next_stuck "
    "home_after home_share home_forced home_reply forward_share"
)
_STACKS_MOVES = (
    "action card_fits card_wait card_reach target_allows target_lead target_gap target_near "
    "covered_wait covered_reach known wait outlets onto_mover reach"
)

# For each game, the lists of fields that a trunk may read, and those that a scorer reads.
FORMAT_1_OBSERVATIONS = {
    "plus_minus": [_PLUS_MINUS.split()],
    "stacks": [_STACKS.split(), [*_STACKS.split(), "stacks"]],
}
FORMAT_1_MOVE_FEATURES = {"plus_minus": _PLUS_MINUS_MOVES.split(), "stacks": _STACKS_MOVES.split()}


class Format1Architecture(Schema):
    trunk: Widths
    scorer: Widths = pydantic.Field(default_factory=list)
    activation: Literal["relu", "tanh"] = "relu"

    def named(self, game: Game) -> Architecture:
        """With the names of its fields, which the trunk's width tells."""
        known = FORMAT_1_OBSERVATIONS[game.name]
        fitting = (n for n in known if [len(game.observation.columns(n))] == self.trunk[:1])
        moves = FORMAT_1_MOVE_FEATURES[game.name] if self.scorer else []
        names = {"observation": next(fitting, known[0]), "move_features": moves}
        return Architecture.parse(self.model_dump() | names)
