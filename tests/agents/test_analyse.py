"""`pm-env analyse`."""

import json

import pytest
from PIL import Image

from pm_agents.arena.analysis import Analysis, analyse
from pm_agents.arena.analysis_output import as_text
from pm_env.registry import make_game
from settings import SAMPLES, every_setting


def analysed(deals=20, rollout_deals=0, game=None, **setting):
    return analyse(make_game(game, **setting), deals, rollout_deals)


@pytest.mark.slow
@every_setting
def test_any_rules_can_be_analysed(setting):
    found = analysed(**setting)
    for play in found.self_play:
        assert sum(play.length_counts) == 20 and play.mean_length.value > 0
        assert sum(seat.value for seat in play.seats) == pytest.approx(1)
    assert found.findings[0] in as_text(found)


def test_a_version_with_no_choices_is_said_to_have_nothing_to_learn():
    found = analysed(2000, None, variant="basic", players=4)
    random_play = found.self_play[0]
    assert random_play.median_length.value == pytest.approx(100, rel=0.05)
    assert random_play.decisions.value == random_play.limit_reached.value == 0
    assert found.skill == [] and "nothing to learn" in found.findings[0]


def test_a_short_limit_and_the_leaders_advantage_are_found():
    found = analysed(400, variant="factors", max_moves=1)
    greedy_play = found.self_play[1]
    assert greedy_play.limit_reached.value == greedy_play.mean_length.value == 1
    assert greedy_play.seats[0].low > 0.5 > greedy_play.seats[1].high
    assert "run to the limit" in found.findings[-2] and "the 1st to move" in found.findings[-1]


@pytest.mark.slow
def test_the_command_measures_skill_and_draws_a_picture(command):
    status, out, _ = command("analyse", "mini", "--deals", 300, "--json", "--out", "a.png")
    found = Analysis.parse(json.loads(out))
    assert status == 0 and found == analysed(300, None, rules="mini")
    assert [(entry.hero, entry.verdict) for entry in found.skill] == [
        ("greedy", "stronger"),
        ("rollout", "stronger"),
    ]
    with Image.open("a.png") as picture:
        assert len(picture.getcolors(1 << 20)) > 50


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("factor", "did you mean 'factors'"),
        ("mini --rules mini", "give the rules once"),
        ("--out a.gif", ".png, .svg, .json"),
        ("--deals 1", "deals must be from 2"),
    ],
)
def test_bad_input_gets_one_line(command, arguments, advice):
    status, out, err = command("analyse", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and advice in err


def test_a_saved_analysis_keeps_opening():
    assert "Choices matter" in as_text(Analysis.load(SAMPLES / "analysis-v1.json"))
