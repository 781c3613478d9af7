"""The shapes of Number Stacks data: encoded vectors, and the records that compiled code reads."""

from typing import Annotated

from pm_env.core import MAX_PLAYERS, Field, MatchRules, MatchState
from pm_env.games.stacks.rules import MAX_HIGHEST, Options
from pm_env.jit import Float32s, Int8, Int8s, Int16s

# A state has room for this many cards, unless the pack is larger. That keeps it under 2 KB.
SMALL_PACK = 120

# No card, or one that nobody has seen. It fits nothing, and nothing fits on it.
BLANK = 0
FACE_UP, FACE_DOWN = range(2)
# Action GIVE + k gives the card to the player k + 1 seats clockwise.
KEEP, CENTRE, GIVE = range(3)

# A player's *upcoming* cards: the top two face up, then the next three to be turned over.
UPCOMING_FACE_UP = 2
UPCOMING = 5

# Fields over players start with the observer and go clockwise.
OBSERVATION = (
    Field("card", ("values",), "1 for the card in question"),
    Field("from_face_down", (), "1 if it was just turned over"),
    Field("centre", ("values",), "Copies of each card in the centre, over `sets`"),
    Field("fits", ("values",), "1 for each card that fits the centre"),
    Field("unseen", ("values",), "Copies of each card never shown, over `sets`"),
    Field("tops", ("players", "values"), "1 for each player's top face-up card"),
    Field("face_up_size", ("players",), "Cards in each face-up stack, over all cards"),
    Field("face_down_size", ("players",), "Cards in each face-down stack, over all cards"),
    Field("lead", ("opponents",), "Each opponent's cards minus own, as x / (abs(x) + 10)", -1),
    Field("to_move", ("players",), "1 for the player to move"),
    Field("moves_left", (), "Placements left, over `max_moves`"),
    Field(
        "stacks",
        ("cards",),
        "Each player's face-up and then face-down stack, bottom first and end to end, over "
        "`highest`; 0 for a card never shown, and after the last",
    ),
)

HIDDEN = (Field("true_stacks", ("cards",), "As `stacks`, with every card shown"),)

# One row for each legal move, about the table after it. Fields over players start with the mover.
MOVE_FEATURES = (
    Field("action", ("actions",), "1 for the action"),
    Field("card_fits", (), "1 if the card in question fits the centre now"),
    Field("card_wait", (), "Its `wait` now"),
    Field("card_reach", (), "Its `reach`"),
    Field("target_allows", (), "1 if it is given, and goes on the card that it covers"),
    Field("target_lead", (), "If given: the receiver's cards minus own, as x / (abs(x) + 10)", -1),
    Field("target_gap", (), "If given: the fewest cards of any opponent, over the receiver's"),
    Field("target_near", (), "If given: 1 / the receiver's cards"),
    Field("covered_wait", (), "If given: the `wait` of the card that it covers"),
    Field("covered_reach", (), "If given: the `reach` of the card that it covers"),
    Field("known", ("players", "upcoming"), "1 for each upcoming card that is there and known"),
    Field("wait", ("players", "upcoming"), "1 / (1 + the centre cards that must precede it)"),
    Field("outlets", ("players", "upcoming"), "The share of other players that it can be given to"),
    Field("onto_mover", ("players", "upcoming"), "1 if it can be given to the mover"),
    Field("reach", ("players",), "The share of values that can be given onto each top card"),
)


class PackedRules(MatchRules, Options):
    reach: Annotated[Float32s, MAX_HIGHEST + 1]
    # goes_on[card, top] says whether `card` may be given onto `top`.
    goes_on: Annotated[Int8s, MAX_HIGHEST + 1, MAX_HIGHEST + 1]


class State(MatchState):
    # The card in question is the top card of this stack of the mover's.
    source: Int8
    moves_left: int
    sizes: Annotated[Int16s, MAX_PLAYERS, 2]
    # Copies of each value that are in the centre, and that have never been shown.
    placed: Annotated[Int8s, MAX_HIGHEST + 1]
    unseen: Annotated[Int8s, MAX_HIGHEST + 1]
    # Each seat's two stacks, bottom first. A card that was never shown is negative.
    stacks: Annotated[Int8s, MAX_PLAYERS, 2, "cards"]
