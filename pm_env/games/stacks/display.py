"""Number Stacks in words and pictures."""

from collections.abc import Sequence

from pm_env.core import Display, Game, States, states
from pm_env.games.stacks import faces, text
from pm_env.games.stacks.rules import Rules
from pm_env.io import Json
from pm_env.jit import Pixels


class StacksDisplay(Display):
    def __init__(self, game: Game, rules: Rules) -> None:
        self._game, self._rules = game, rules

    def how_to_play(self) -> str:
        return text.how_to_play(self._rules)

    def move_text(self, move: Json, names: Sequence[str] | None = None) -> str:
        if move["to"] != "player":
            return "keep" if move["to"] == "keep" else "to the centre"
        return f"give to {names[move['seat']]}" if names else f"give to seat {move['seat']}"

    def move_story(self, state: States, action: int, names: Sequence[str]) -> str:
        notation = self._game.notation
        card = text.card_text(faces.in_question(self._rules, notation.view(state, 0)))
        story = f"{card} {self.move_text(notation.move_of(state, action), names)}"
        if action in states.legal_actions(self._game.changed(mistakes=False), state):
            return story
        return f"{story}. WRONG! Everyone else hands over a card"

    def text(self, view: Json, names: Sequence[str] | None = None) -> str:
        return text.draw(self._rules, view, names)

    def picture(self, view: Json, names: Sequence[str] | None = None) -> Pixels:
        from pm_env.games.stacks.picture import draw

        return draw(self._rules, view, names)
