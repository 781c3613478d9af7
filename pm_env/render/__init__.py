"""Words and pictures that the games share. `canvas` loads Pillow, so it is imported by name."""

from pm_env.render.captions import LINE_WIDTH, columns, listing, printable, result, seat_names

__all__ = ["LINE_WIDTH", "columns", "listing", "printable", "result", "seat_names"]
