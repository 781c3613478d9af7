"""A Plus & Minus view as a picture. Its size depends on the rules and the players alone."""

from collections.abc import Sequence
from math import ceil

from pm_env.games.plus_minus.rules import START, Rules
from pm_env.games.plus_minus.text import known_cards, mover, status
from pm_env.io import Json
from pm_env.jit import Pixels
from pm_env.render import seat_names
from pm_env.render.canvas import (
    FAINT,
    GOLD,
    HEADER,
    INK,
    MARGIN,
    PANEL,
    PAPER,
    SEAT_COLOURS,
    SLOT,
    WIDTH,
    Box,
    Canvas,
)

_RED = "#b8322a"
_INNER = WIDTH - 2 * MARGIN
_SQUARES_A_ROW, _ROW_HEIGHT = 25, 44
_LANE_TOP, _GAP = 42, 12
_YARD_WIDTH = 76
_CARD_WIDTH, _CARD_HEIGHT = 62, 88
_CARDS_A_ROW = 13
_RECENT_CARDS = 18


def draw(rules: Rules, view: Json, names: Sequence[str] | None = None) -> Pixels:
    players = len(view["pieces"])
    names = seat_names(names, players)
    lane_height = _LANE_TOP + ceil((rules.target - 1) / _SQUARES_A_ROW) * _ROW_HEIGHT + 10
    played_top = HEADER + players * (lane_height + _GAP) + 30
    hand_top = played_top + _CARD_HEIGHT + 42
    height = hand_top + ceil(rules.hand_size / _CARDS_A_ROW) * (_CARD_HEIGHT + 8) + 12
    canvas = Canvas(height, "Plus & Minus", status(rules, view, names))

    for seat, board in enumerate(view["pieces"]):
        lane = Box(MARGIN, HEADER + seat * (lane_height + _GAP), _INNER, lane_height)
        canvas.box(lane, PANEL, GOLD if seat == mover(rules, view) else None, curve=12)
        canvas.text(
            (lane.x + 14, lane.y + 22), names[seat], 19, SEAT_COLOURS[seat], "lm", bold=True
        )
        points = f"this game {rules.score(board)}     total {view['totals'][seat]}"
        canvas.text((lane.x + lane.width - 14, lane.y + 22), points, 16, PAPER, "rm")
        _track(canvas, rules, lane, board, SEAT_COLOURS[seat])

    canvas.text((MARGIN, played_top - 18), "Played", 15, FAINT, "lm")
    _played(canvas, played_top, known_cards(view))
    canvas.text((MARGIN, hand_top - 16), f"Hand of {names[view['seat']]}", 15, FAINT, "lm")
    for index, card in enumerate(view["hand"]):
        row, column = divmod(index, _CARDS_A_ROW)
        corner = MARGIN + column * (_CARD_WIDTH + 8), hand_top + row * (_CARD_HEIGHT + 8)
        _card(canvas, Box(*corner, _CARD_WIDTH, _CARD_HEIGHT), card)
    return canvas.pixels()


def _track(canvas: Canvas, rules: Rules, lane: Box, board: list[int], colour: str) -> None:
    start = Box(lane.x + 14, lane.y + _LANE_TOP, _YARD_WIDTH, lane.height - _LANE_TOP - 14)
    home = start.shifted(lane.width - 28 - _YARD_WIDTH)
    _yard(canvas, start, "start", board.count(START), colour)
    _yard(canvas, home, "home", board.count(rules.target), colour)
    left = start.x + _YARD_WIDTH + 4
    stride = (home.x - 1 - left) / min(rules.target - 1, _SQUARES_A_ROW)
    for square in range(1, rules.target):
        row, column = divmod(square - 1, _SQUARES_A_ROW)
        box = Box(left + column * stride, start.y + row * _ROW_HEIGHT, stride - 3, _ROW_HEIGHT - 4)
        canvas.box(box, SLOT, curve=5)
        if square in board:
            canvas.disc(box.middle, 14, colour)
        canvas.text(
            box.middle, str(square), 14, INK if square in board else FAINT, bold=square in board
        )


def _yard(canvas: Canvas, box: Box, label: str, pieces: int, colour: str) -> None:
    canvas.box(box, SLOT, curve=5)
    x, y = box.middle
    canvas.text((x, y + 12), label, 11, FAINT)
    stride = min(17.0, (box.width - 6) / max(pieces, 1))
    for piece in range(pieces):
        canvas.disc((x + (piece - (pieces - 1) / 2) * stride, y - 6), stride / 2 - 0.7, colour)


def _played(canvas: Canvas, top: float, cards: list[int]) -> None:
    """The top card at full size, and the latest of the cards before it, newest first."""
    place = Box(MARGIN, top, _CARD_WIDTH, _CARD_HEIGHT)
    if not cards:
        canvas.box(place, None, SLOT)
        return
    _card(canvas, place, cards[-1], marked=True)
    earlier = cards[-2::-1]
    small = Box(MARGIN + _CARD_WIDTH + 18, top + 18, 38, 54)
    for index, card in enumerate(earlier[:_RECENT_CARDS]):
        _card(canvas, small.shifted(index * 42), card)
    if len(earlier) > _RECENT_CARDS:
        more = f"{len(earlier) - _RECENT_CARDS} more"
        canvas.text((WIDTH - MARGIN, small.middle[1]), more, 15, FAINT, "rm")


def _card(canvas: Canvas, box: Box, card: int, marked: bool = False) -> None:
    canvas.card(box, marked=marked)
    ink = _RED if card < 0 else INK
    canvas.text(box.middle, f"{card:+}", box.width * 0.44, ink, bold=True, within=box.width - 10)
