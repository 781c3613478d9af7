"""The shapes of Plus & Minus data: encoded vectors, and the records that compiled code reads."""

from typing import Annotated

from pm_env.core import Field, MatchRules, MatchState
from pm_env.games.plus_minus.rules import (
    MAX_HAND,
    MAX_KINDS,
    MAX_PACK,
    MAX_PIECES,
    MAX_SEATS,
    MAX_TARGET,
    Options,
)
from pm_env.jit import Float32s, Float64s, Int8, Int8s, Int32s, UInt32s

# Tables indexed by a card's value have room for any sum of squares and cards.
VALUE_OFFSET = 256

# A state has room for this many cards, unless the pack is larger. Small states stay in the cache.
SMALL_PACK = 48

NO_CARD = -1
NO_SQUARE = -1
# In an ONNX bot's `origins`, a turn that is not known or not yet played.
UNKNOWN_ORIGIN = -2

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
    Field("moves", ("turns", "turn"), "This game's history: a row for each turn", since=1),
)

HIDDEN = (
    Field("other_hands", ("opponents", "kinds"), "The other hands, encoded as `hand`"),
    Field("ways_home", ("players", "kinds"), "1 for each card after which a player can get home"),
    Field("home_now", (), "1 if the observer can get a piece home on the top card"),
    Field("safe_lead", (), "Share of the observer's kinds that keep the next player from home"),
)

# One row for each turn of this game, in order. The rows of turns to come are zero.
HISTORY = (
    Field("mover", ("players",), "1 for the player whose turn it was"),
    Field("card", ("kinds",), "1 for the card played, unless a view gave only `top_card`"),
    Field("known", (), "1 unless a view without `moves` left out what the card did"),
    Field("moved", (), "1 if a piece moved"),
    Field("origin", (), "The square that it left, over `target`"),
    Field("landing", (), "The square that it reached, over `target`"),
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

# One row for each move that an opponent has made in this game, as the table was when they chose.
# A row is the same for every observer. Those marked * are zero unless the move is `known`.
CLUES = (
    Field("top_card", ("kinds",), "1 for the card that they played on"),
    Field("card", ("kinds",), "1 for the card that they played"),
    Field("cards_left", (), "The cards in their hand, over `hand_size`"),
    Field("known", (), "1 unless a view without `moves` left out what the card did"),
    Field("origin", ("squares",), "* 1 for the square left, if a piece moved"),
    Field("landing", ("squares",), "* 1 for the square reached, if a piece moved"),
    Field("board", ("squares",), "* Their pieces, as `board` in the observation"),
    Field("next_board", ("squares",), "* The next player's pieces"),
    Field("home", ("kinds",), "* 1 for each unplayed kind that would have taken a piece home"),
    Field("regret", ("kinds",), "* Its best gain minus their move's, as x / (abs(x) + 25)", -1),
    Field("risk", ("kinds",), "* The chance that the next player could then have got home"),
    Field("risk_taken", (), "* `risk` for the card that they played"),
    Field("promise", ("kinds",), "* The share of unplayed cards after which it gets home next"),
)

# More of a legal move's row. Here a chance follows from beliefs about the other hands.
BELIEVED = (
    Field("believed_next_home", (), "`next_home`, by the beliefs"),
    Field("believed_next_finishes", (), "`next_finishes`, by the beliefs"),
    Field("believed_next_stuck", (), "`next_stuck`, by the beliefs"),
    Field("believed_home_share", (), "`home_share`, of the previous player's believed hand"),
    Field("believed_home_forced", (), "`home_forced`, by the beliefs"),
    Field("believed_home_reply", (), "`home_reply`, by the beliefs"),
    Field("least_danger_left", (), "The least `believed_next_home` of the cards left in hand"),
    Field("mean_danger_left", (), "Its mean over those cards"),
)


class PackedRules(MatchRules, Options):
    """A *kind* is an index into `values`. A set of kinds is an integer with a bit for each."""

    kinds: Int8
    pack_size: Int8
    turn_size: Int8
    values: Annotated[Int8s, MAX_KINDS]
    copies: Annotated[Int8s, MAX_KINDS]
    per_copy: Annotated[Float32s, MAX_KINDS]
    square_points: Annotated[Int32s, MAX_TARGET + 1]
    kinds_up_to: Annotated[UInt32s, 2 * VALUE_OFFSET]
    kind_worth: Annotated[UInt32s, 2 * VALUE_OFFSET]
    # ways[n, k] is "n choose k".
    ways: Annotated[Float64s, MAX_PACK + 1, MAX_HAND + 1]


class State(MatchState):
    leader: Int8
    top_kind: Int8
    top_value: Int8
    plays: Int8
    # The first plays, whose cards a view with only `top_card` did not name.
    forgotten: Int8
    # The first plays, of which a view without `moves` did not say what they moved.
    untracked: Int8
    cards_left: Annotated[Int8s, MAX_SEATS]
    kinds_held: Annotated[UInt32s, MAX_SEATS]
    # Each player's squares, ascending.
    pieces: Annotated[Int8s, MAX_SEATS, MAX_PIECES]
    unplayed: Annotated[Int8s, MAX_KINDS]
    hands: Annotated[Int8s, MAX_SEATS, MAX_KINDS]
    # The kinds played and not forgotten, in order. Dealing borrows the free end as its pile.
    played: Annotated[Int8s, "cards"]
    # For each play, the square that its piece left, or NO_SQUARE.
    origins: Annotated[Int8s, "cards"]
