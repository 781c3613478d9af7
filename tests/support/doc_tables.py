"""The field tables on the games' pages. To refresh them: make generated"""

import re

from pm_env.registry import GAMES, make_game
from settings import ROOT

TABLE = re.compile(r"(<!-- fields: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(layout):
    lines = ["| field | shape | place | range | meaning |", "|---|---|---|---|---|"]
    for field in layout.fields:
        where = layout.slices[field.name]
        cells = [
            f"`{field.name}`",
            " × ".join(field.shape) or "1",
            f"{where.start}:{where.stop}",
            f"{field.low:g} to 1",
            field.meaning,
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def page_of(name):
    return ROOT / "docs" / f"{name}.md"


def refreshed(name):
    game, text = (
        make_game(name, version=len(GAMES[name].versions) - 1),
        page_of(name).read_text(encoding="utf-8"),
    )
    return TABLE.sub(lambda found: found[1] + table(getattr(game, found[2])) + found[3], text)


if __name__ == "__main__":
    for name in GAMES:
        page_of(name).write_text(refreshed(name), encoding="utf-8")
