"""The manual's code runs, its links lead somewhere, and its generated tables are current."""

import re
import subprocess
import sys

import pytest

import doc_tables
from pm_env.registry import GAMES
from settings import ROOT, every_game

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def read(page):
    return page.read_text(encoding="utf-8")


def python_of(page):
    """The page's Python blocks, each on the lines that it has in the page."""
    text, lines = read(page), []
    for block in BLOCK.finditer(text):
        if block[1] == "python":
            lines += [""] * (text.count("\n", 0, block.start(2)) - len(lines))
            lines += block[2].splitlines()
    return "\n".join(lines)


def headings(page):
    return re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", read(page)))


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if python_of(p)], ids=lambda page: page.name)
def test_python_blocks_run(page, tmp_path):
    script, folder = tmp_path / f"{page.stem}_page.py", tmp_path / "empty"
    script.write_text(python_of(page), encoding="utf-8")
    folder.mkdir()
    run = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", BLOCK.sub("", read(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            slugs = [re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings(target)]
            assert anchor in slugs, link


@every_game
def test_field_tables_are_those_of_the_code(game):
    text = read(doc_tables.page_of(game))
    layouts = [found[2] for found in doc_tables.TABLE.finditer(text)]
    history = ["history"] if GAMES[game].fields.history else []
    reading = ["clues", "believed"] if GAMES[game].fields.clues else []
    assert layouts == ["observation", *history, "hidden", "move_features", *reading]
    assert text == doc_tables.refreshed(game), "run make generated"


@every_game
def test_a_games_page_has_the_common_headings_and_every_option(game):
    page, first = doc_tables.page_of(game), doc_tables.page_of(next(iter(GAMES)))
    assert headings(page)[1:] == headings(first)[1:]
    for name in [*GAMES[game].rules_type.model_fields, *GAMES[game].presets]:
        assert f"`{name}`" in read(page)
