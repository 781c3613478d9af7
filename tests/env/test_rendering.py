"""What the text and the pictures say."""

from collections import Counter

import numpy as np
import pytest

from pm_env.games.stacks import faces
from pm_env.registry import game_of
from settings import advanced, every_game, random_play, started

VIEW = {
    "game": "plus_minus",
    "seat": 1,
    "to_move": 1,
    "hand": [-3, 2, 2, 3, 4, 5, 5, 7, 13, 20],
    "pieces": [[0, 0, 0, 12], [0, 0, 0, 7]],
    "played": [4, 3, 5],
    "totals": [30, -5],
    "game_number": 2,
    "games": 5,
}


def test_plus_minus_text():
    assert game_of(VIEW).display.text(VIEW, ["north", "south"]).splitlines() == [
        "Plus & Minus. Game 2 of 5: south to play",
        "",
        "         start      5   10   15   20      home  pieces    score  total",
        "  north    ooo  ...........o............        0 0 0 12    -48     30",
        "> south    ooo  ......o.................        0 0 0 7     -53     -5",
        "",
        "Played    +4 +3 +5",
        "Top card  +5",
        "Hand      -3 +2 +2 +3 +4 +5 +5 +7 +13 +20 (south)",
    ]


def test_a_view_with_only_the_top_card_is_drawn():
    view = {key: value for key, value in VIEW.items() if key != "played"} | {"top_card": 5}
    game = game_of(view)
    assert "Top card  +5" in game.display.text(view) and "Played" not in game.display.text(view)
    assert game.display.picture(view).shape == game.display.picture(VIEW).shape


def test_each_kind_of_face_shows_in_text_and_picture():
    envs = {face: advanced({"game": "stacks", "faces": face}, 60) for face in faces.FACES}
    card, texts = envs["numerals"].view()["card"], {}
    for face, env in envs.items():
        texts[face] = (
            env.game.display.text(env.view()).splitlines()[-1].partition("[")[2].rstrip("]")
        )
    assert texts["numerals"] == str(card)
    assert texts["words"] == faces.word(card)
    assert texts["dots"].replace(" ", "") == "o" * card
    assert len({env.game.display.picture(env.view()).tobytes() for env in envs.values()}) == 4


@pytest.mark.parametrize(
    ("value", "word"),
    [(1, "one"), (13, "thirteen"), (20, "twenty"), (48, "forty-eight"), (100, "one hundred")],
)
def test_number_words(value, word):
    assert faces.word(value) == word


@pytest.mark.parametrize("variant", ["basic", "odds_evens"])
def test_mixed_faces_start_two_centre_stacks_each_and_never_change_where_they_lie(variant):
    env = started({"variant": variant, "faces": "mixed"})
    before, ones = Counter(), Counter()
    for _ in random_play(env):
        now = Counter(faces.centre(env.game.rules, env.view()))
        assert (now - before).total() <= 1 and (before - now).total() <= 1
        ones.update(card.face for card in now - before if card.value == 1)
        before = now
    assert ones == {"numerals": 2, "words": 2, "dots": 2}


@every_game
def test_names_stay_text(game):
    env, names = started({"game": game}), ["\x1b[2J\nZoë", "Ж" * 200]
    text = env.game.display.text(env.view(), names)
    assert "?[2J?Zoë" in text and "\x1b" not in text
    assert max(map(len, text.splitlines())) < 100
    assert not np.array_equal(
        env.game.display.picture(env.view(), names), env.game.display.picture(env.view())
    )
