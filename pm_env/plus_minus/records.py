"""The shapes of Plus & Minus data: encoded vectors, and the records that compiled code reads."""

import numpy as np

from pm_env.game import SHARED_STATE
from pm_env.layout import Field, offsets_dtype

MAX_SEATS = 4
MAX_KINDS = 32
MAX_CARD = 50
MAX_PACK = 120
MAX_HAND = 30
MAX_PIECES = 8
MAX_TARGET = 100
# Tables indexed by a card's value have room for any sum of squares and cards.
VALUE_OFFSET = 256

START = 0
NO_CARD = -1

# Fields over players start with the observer and go clockwise.
OBSERVATION = (
    Field("hand", ("kinds",), "Copies held of each card, over the copies in the pack"),
    Field("unseen", ("kinds",), "Copies neither held nor played, over the copies in the pack"),
    Field("top_card", ("kinds",), "1 for the card just played"),
    Field("board", ("players", "squares"), "1 for a taken square; start and home over `pieces`"),
    Field("pieces", ("players", "pieces"), "Each piece's square in action order, over `target`"),
    Field("cards_left", ("players",), "Cards in each hand, over `hand_size`"),
    Field("to_move", ("players",), "1 for the player to move"),
    Field("leader", ("players",), "1 for the player who led this game"),
    Field("lead", ("opponents",), "Own total minus each opponent's, as x / (abs(x) + 100)", -1),
    Field("games_left", (), "Games after this one, as x / (x + 2)"),
    Field("last_game", (), "1 in the match's last game"),
)

HIDDEN = (
    Field("other_hands", ("opponents", "kinds"), "The other hands, encoded as `hand`"),
    Field("ways_home", ("players", "kinds"), "1 for each card after which a player can get home"),
    Field("home_now", (), "1 if the observer can get a piece home on the top card"),
    Field("safe_lead", (), "Share of the observer's kinds that keep the next player from home"),
)

# One row for each legal move. A chance assumes that the unseen cards are dealt at random.
MOVE_FEATURES = (
    Field("card", ("kinds",), "1 for the card played"),
    Field("origin", ("squares",), "1 for the square left, if a piece moves"),
    Field("landing", ("squares",), "1 for the square reached, if a piece moves"),
    Field("gain", (), "The change in own score, as x / (abs(x) + 25)", -1),
    Field("finishes", (), "1 if the move brings the last piece home"),
    Field("standing", (), "Own total and score minus the best other's, as x / (abs(x) + 50)", -1),
    Field("final_standing", (), "The sign of `standing` if the move ends the match", -1),
    Field("next_home", (), "The chance that the next player can then get a piece home"),
    Field("next_finishes", (), "`next_home` if that piece is their last"),
    Field("next_stuck", (), "The chance that the next player then has no forward move"),
    Field("home_after", ("kinds",), "1 for each unseen card after which the mover can get home"),
    Field("home_share", (), "The share of unseen cards that are in `home_after`"),
    Field("home_forced", (), "The chance that the previous player holds only such cards"),
    Field("home_reply", (), "The chance that the next player can get home with such a card"),
    Field("forward_share", (), "The share of unseen cards after which the mover can go forward"),
)

# A *kind* is an index into `values`. A set of kinds is an integer with a bit for each.
RULES = np.dtype(
    [
        ("players", np.int8),
        ("kinds", np.int8),
        ("hand_size", np.int8),
        ("pieces", np.int8),
        ("target", np.int8),
        ("pack_size", np.int8),
        ("games", np.int32),
        ("values", np.int8, (MAX_KINDS,)),
        ("copies", np.int8, (MAX_KINDS,)),
        ("per_copy", np.float32, (MAX_KINDS,)),
        ("square_points", np.int32, (MAX_TARGET + 1,)),
        ("kinds_up_to", np.uint32, (2 * VALUE_OFFSET,)),
        ("kind_worth", np.uint32, (2 * VALUE_OFFSET,)),
        # ways[n, k] is "n choose k".
        ("ways", np.float64, (MAX_PACK + 1, MAX_HAND + 1)),
        ("at", offsets_dtype(OBSERVATION, HIDDEN, MOVE_FEATURES)),
    ],
    align=True,
)

STATE = np.dtype(
    [
        *SHARED_STATE,
        ("leader", np.int8),
        ("top_kind", np.int8),
        ("top_value", np.int8),
        ("plays", np.int8),
        # Played cards that a view with only `top_card` did not name.
        ("forgotten", np.int8),
        ("cards_left", np.int8, (MAX_SEATS,)),
        ("kinds_held", np.uint32, (MAX_SEATS,)),
        # Each player's squares, ascending.
        ("pieces", np.int8, (MAX_SEATS, MAX_PIECES)),
        ("unplayed", np.int8, (MAX_KINDS,)),
        ("hands", np.int8, (MAX_SEATS, MAX_KINDS)),
        # The kinds played, in order. Dealing borrows the free end as its pile.
        ("played", np.int8, (MAX_PACK,)),
    ],
    align=True,
)
