"""Plus & Minus in words and pictures."""

from collections.abc import Sequence

from pm_env.core import Display, Game, States
from pm_env.games.plus_minus import text
from pm_env.games.plus_minus.records import State
from pm_env.games.plus_minus.rules import START, Rules
from pm_env.io import Json
from pm_env.jit import Pixels


class PlusMinusDisplay(Display):
    def __init__(self, game: Game, rules: Rules) -> None:
        self._game, self._rules = game, rules

    def how_to_play(self) -> str:
        return text.how_to_play(self._rules)

    def move_text(self, move: Json, names: Sequence[str] | None = None) -> str:
        return f"{move['card']:+}, {self._path(move)}"

    def move_story(self, state: States, action: int, names: Sequence[str]) -> str:
        move = self._game.notation.move_of(state, action)
        amount = move["card"] + State(state).top_value
        return f"{move['card']:+} makes {amount}, {self._path(move)}"

    def _path(self, move: Json) -> str:
        if move["from"] is None:
            return "nothing moves"
        ends = {START: "back to start", self._rules.target: "to home"}
        return f"{move['from']} " + ends.get(move["to"], f"to {move['to']}")

    def text(self, view: Json, names: Sequence[str] | None = None) -> str:
        return text.draw(self._rules, view, names)

    def picture(self, view: Json, names: Sequence[str] | None = None) -> Pixels:
        from pm_env.games.plus_minus.picture import draw

        return draw(self._rules, view, names)
