"""The page's coach for Plus & Minus: its words and figures in Node, and its screens in Chromium."""

import pytest

from js_tools import run_suite
from pm_agents.network.botfile import BotFile
from pm_app.web import bundle
from pm_app.web.exportable import Exportable
from pm_app.web.folder import write_folder
from pm_env.registry import make_game
from random_networks import network_with_every_part

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Its one network plays a short game, so Greedy guides the coach under all other rules."""
    short = make_game(
        hand_size=3, pieces=2, target=9, pack={-1: 2, 1: 4, 2: 4, 3: 4, 5: 2}, version=1
    )
    champion = Exportable("champion", files=(BotFile(network_with_every_part(short, 2)),))
    folder = tmp_path_factory.mktemp("coach")
    write_folder(folder / "games", bundle.site([champion]))
    return folder


def test_reasons_and_figures_agree_with_brute_force(node, site):
    run_suite(node, "page_coach_words", SITE=site)


def test_hints_review_error_rates_and_the_guided_game(node, chromium, site):
    run_suite(node, "page_coach", CHROMIUM=chromium, SITE=site)
