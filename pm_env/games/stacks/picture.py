"""A Number Stacks view as a picture. Its size depends on the rules and the players alone."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from pm_env.games.stacks import faces
from pm_env.games.stacks.rules import Rules
from pm_env.games.stacks.text import status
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

_INNER = WIDTH - 2 * MARGIN
_GAP = 12
_SEAT_HEIGHT = 184
_SEAT_CARD = (76, 106)
_STACKS_A_ROW = 12
# With more centre stacks than this, those with equal tops are drawn once, with a count.
_MOST_STACKS = 24


def draw(rules: Rules, view: Json, names: Sequence[str] | None = None) -> Pixels:
    players = len(view["face_up"])
    names = seat_names(names, players)
    stacks = rules.sets * rules.step
    places = _centre_places(stacks if stacks <= _MOST_STACKS else min(stacks, rules.highest))
    seats_top = places[-1].y + places[-1].height + 24 + _GAP
    across = 2 if players in (2, 4) else 3
    height = seats_top + ceil(players / across) * (_SEAT_HEIGHT + _GAP) + 8
    canvas = Canvas(height, "Number Stacks", status(view, names))

    canvas.box(Box(MARGIN, HEADER, _INNER, seats_top - _GAP - HEADER), PANEL, curve=12)
    canvas.text((MARGIN + 14, HEADER + 20), "Centre", 15, FAINT, "lm")
    _centre(canvas, places, faces.centre(rules, view), grouped=stacks > _MOST_STACKS)
    width = (_INNER + _GAP) / across - _GAP
    for seat in range(players):
        row, column = divmod(seat, across)
        corner = MARGIN + column * (width + _GAP), seats_top + row * (_SEAT_HEIGHT + _GAP)
        _seat(canvas, Box(*corner, width, _SEAT_HEIGHT), rules, view, seat, names[seat])
    return canvas.pixels()


def _centre_places(count: int) -> list[Box]:
    across = min(count, _STACKS_A_ROW)
    stride = min(96.0, (_INNER - 20) / across)
    width, left = stride * 0.86, (WIDTH - stride * (across - 0.14)) / 2
    first = Box(left, HEADER + 38, width, width * 1.4)
    return [
        first.shifted(index % across * stride, index // across * (first.height + 22))
        for index in range(count)
    ]


def _centre(canvas: Canvas, places: list[Box], tops: list[faces.Card], grouped: bool) -> None:
    for place in places:
        canvas.box(place, None, SLOT)
    counts = Counter(card.value for card in tops)
    shown = {card.value: card for card in tops}.values() if grouped else tops
    # The stack that is furthest on comes first, so a new stack does not shift the others.
    for place, card in zip(places, reversed(shown), strict=False):
        _card(canvas, place, card)
        if grouped and counts[card.value] > 1:
            _label(canvas, place, f"{counts[card.value]} stacks")


def _seat(canvas: Canvas, panel: Box, rules: Rules, view: Json, seat: int, name: str) -> None:
    colour, moving = SEAT_COLOURS[seat], seat == view["to_move"]
    up, down = faces.face_up(rules, view, seat), len(view["face_down"][seat])
    canvas.box(panel, PANEL, GOLD if moving else None, curve=12)
    line, held = panel.y + 22, len(up) + down
    canvas.text((panel.x + 14, line), name, 19, colour, "lm", bold=True, within=panel.width - 110)
    cards = f"{held} card{'s' * (held != 1)}"
    canvas.text((panel.x + panel.width - 14, line), cards, 16, PAPER, "rm")

    stride = min(110.0, (panel.width - 20) / 3)
    middle = Box(panel.middle[0] - _SEAT_CARD[0] / 2, panel.y + 46, *_SEAT_CARD)
    left, right = middle.shifted(-stride), middle.shifted(stride)
    turned = moving and view["source"] == "face_down"
    if turned:
        down -= 1
        _card(canvas, middle, faces.in_question(rules, view), marked=True)
        _label(canvas, middle, "turned over")
    for place, words in ((left, f"{down} face down"), (right, f"{len(up)} face up")):
        canvas.box(place, None, SLOT)
        _label(canvas, place, words)
    if down:
        canvas.card(left)
        canvas.box(left.inset(5), colour, curve=5)
        canvas.box(left.inset(13), None, PAPER, 1.5, curve=3)
    if up:
        _card(canvas, right, up[-1], marked=moving and not turned)


def _label(canvas: Canvas, card: Box, words: str) -> None:
    canvas.text((card.middle[0], card.y + card.height + 13), words, 13, FAINT)


def _card(canvas: Canvas, box: Box, card: faces.Card, marked: bool = False) -> None:
    canvas.card(box, marked=marked)
    (x, y), room = box.middle, box.width - 12
    if card.face == "numerals":
        canvas.text((x, y), str(card.value), box.width * 0.56, INK, bold=True, within=room)
    elif card.face == "words":
        lines, size = faces.word(card.value).replace("-", "- ").split(), box.width * 0.28
        for index, line in enumerate(lines):
            down = (index - (len(lines) - 1) / 2) * size * 1.1
            canvas.text((x, y + down), line, size, INK, bold=True, within=room)
    else:
        _dots(canvas, box.inset(7), card.value)


def _dots(canvas: Canvas, box: Box, count: int) -> None:
    """Columns of five, or of ten for a large number, so that they can be counted at a glance."""
    tall = 5 if count <= 20 else 10
    across, rows = ceil(count / tall), min(count, tall)
    stride = min(box.width / max(across, 2), box.height / tall)
    x, y = box.middle
    for dot in range(count):
        column, row = divmod(dot, tall)
        at = x + (column - (across - 1) / 2) * stride, y + (row - (rows - 1) / 2) * stride
        canvas.disc(at, stride * 0.36, INK)
