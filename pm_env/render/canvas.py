"""A card table to draw on. It needs no display and no installed font."""

import unicodedata
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pm_env.jit import Pixels

__all__ = [
    "FAINT", "GOLD", "HEADER", "INK", "MARGIN", "PANEL", "PAPER", "SEAT_COLOURS", "SLOT", "WIDTH",
    "Box", "Canvas",
]  # fmt: skip

WIDTH = 960
MARGIN = 28
HEADER = 76

FELT, PANEL, SLOT = "#14382f", "#1c4a3e", "#2a5f51"
PAPER, INK, FAINT, GOLD = "#faf5e8", "#1f2a33", "#9dc2b4", "#f4c452"
SEAT_COLOURS = ("#f2846b", "#6db7f2", "#c9a0f0", "#a4d66b", "#f29ac6", "#6fdcd0")

# Pillow does not smooth shapes, so they are drawn large and then reduced.
_SCALE = 2


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def shifted(self, right: float, down: float = 0) -> Self:
        return self._replace(x=self.x + right, y=self.y + down)

    def inset(self, by: float) -> "Box":
        return Box(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)


class Canvas:
    """Felt under a title and a line of status."""

    def __init__(self, height: float, title: str, status: str) -> None:
        # Video encoders want sides that 16 divides.
        size = (WIDTH * _SCALE, int(-(-height // 16)) * 16 * _SCALE)
        self._image = Image.new("RGB", size, FELT)
        self._pen = ImageDraw.Draw(self._image)
        self.text((MARGIN, 40), title, 30, PAPER, "lm", bold=True)
        self.text((WIDTH - MARGIN, 42), status, 19, GOLD, "rm", within=620)

    def box(
        self,
        box: Box,
        fill: str | None,
        outline: str | None = None,
        line: float = 2,
        curve: int = 8,
    ) -> None:
        corners = [_SCALE * v for v in (box.x, box.y, box.x + box.width, box.y + box.height)]
        self._pen.rounded_rectangle(corners, curve * _SCALE, fill, outline, round(line * _SCALE))

    def disc(self, middle: tuple[float, float], radius: float, fill: str) -> None:
        self._pen.circle((middle[0] * _SCALE, middle[1] * _SCALE), radius * _SCALE, fill)

    def text(
        self,
        at: tuple[float, float],
        words: str,
        size: float,
        fill: str,
        anchor: str = "mm",
        *,
        bold: bool = False,
        within: float = WIDTH,
    ) -> None:
        """Write `words`, smaller than `size` if they would be wider than `within`."""
        words = _latin(words)
        points = round(size * _SCALE)
        length = _font(points).getlength(words)
        if length > within * _SCALE:
            points = max(1, int(points * within * _SCALE / length))
        where, weight = (at[0] * _SCALE, at[1] * _SCALE), bold * points / 48
        self._pen.text(where, words, fill, _font(points), anchor, stroke_width=weight)

    def card(self, box: Box, *, marked: bool = False) -> None:
        """A blank card. A marked one is the card that matters now."""
        if marked:
            self.box(box.inset(-4), GOLD, curve=11)
        self.box(box, PAPER, FELT, 1)

    def pixels(self) -> Pixels:
        return np.array(self._image.reduce(_SCALE))


@cache
def _font(points: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(points)


def _latin(words: str) -> str:
    """Pillow's own font has no accents and no other scripts."""
    letters = unicodedata.normalize("NFKD", words)
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return bare.encode("ascii", "replace").decode()
