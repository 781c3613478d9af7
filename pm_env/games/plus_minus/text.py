"""A Plus & Minus view as plain text."""

from collections.abc import Sequence

from pm_env.games.plus_minus.rules import START, Rules
from pm_env.io import Json
from pm_env.render import columns, listing, result, seat_names

# A longer track would not fit on a line, so its squares are only listed.
_LONGEST_TRACK = 30


def draw(rules: Rules, view: Json, names: Sequence[str] | None = None) -> str:
    names = seat_names(names, len(view["pieces"]))
    ruler = "".join(f"{square:>5}" for square in range(5, rules.target, 5))
    rows = [["", "start", ruler, "home", "pieces", "score", "total"]]
    for seat, board in enumerate(view["pieces"]):
        rows.append(
            [
                f"{'>' if seat == mover(rules, view) else ' '} {names[seat]}",
                "o" * board.count(START),
                "".join("o" if square in board else "." for square in range(1, rules.target)),
                "o" * board.count(rules.target),
                " ".join(map(str, board)),
                str(rules.score(board)),
                str(view["totals"][seat]),
            ]
        )
    align = "<><<<>>"
    if rules.target > _LONGEST_TRACK:
        rows, align = [[row[0], *row[4:]] for row in rows], "<<>>"
    played, hand = ([f"{card:+}" for card in cards] for cards in (known_cards(view), view["hand"]))
    return "\n".join(
        [
            f"Plus & Minus. {status(rules, view, names)}",
            "",
            *columns(rows, align),
            "",
            *([listing("Played", played)] if "played" in view else []),
            listing("Top card", played[-1:]),
            listing("Hand", [*(hand or ["none"]), f"({names[view['seat']]})"]),
        ]
    )


def how_to_play(rules: Rules) -> str:
    return (
        "Play a card, add the card played before it, and move one piece by the sum. Land on "
        f"exactly {rules.target} to get home; past it, or at 0 and below, the piece goes back to "
        "start. You cannot land on your own piece, and you must move if the card allows. A piece "
        f"scores {rules.home_points} at home, {rules.start_points} at start, and otherwise its "
        "square. The highest total wins."
    )


def known_cards(view: Json) -> list[int]:
    """The cards that the view knows were played, with the top card last."""
    return list(view["played"]) if "played" in view else [view["top_card"]]


def mover(rules: Rules, view: Json) -> int | None:
    """The seat to move, or None if the game on the table has ended."""
    boards = view["pieces"]
    all_home = any(min(board) == rules.target for board in boards)
    all_played = len(known_cards(view)) == len(boards) * rules.hand_size
    return None if all_home or all_played else view["to_move"]


def status(rules: Rules, view: Json, names: Sequence[str]) -> str:
    if view["to_move"] is None:
        return f"Match over: {result(names, view['totals'])}"
    game, seat = f"Game {view['game_number']} of {view['games']}", mover(rules, view)
    return f"{game} is over" if seat is None else f"{game}: {names[seat]} to play"
