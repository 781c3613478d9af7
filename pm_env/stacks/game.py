"""Number Stacks behind the `Game` seam."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from pm_env.compiler import Array, Record
from pm_env.game import MAX_PLAYERS, Game
from pm_env.schema import Json, plain_keys, require
from pm_env.stacks import engine, faces, features, observation, records, text, view
from pm_env.stacks.records import CENTRE, FACE_DOWN, FACE_UP, GIVE, KEEP
from pm_env.stacks.rules import PRESETS, Rules
from pm_env.states import legal_actions


class Stacks(Game[Rules]):
    name = "stacks"
    title = "Number Stacks"
    player_counts = range(2, MAX_PLAYERS + 1)
    rules_type = Rules
    presets = PRESETS
    incidental_rules = frozenset({"faces", "max_moves", "mistakes"})
    state_dtype = records.STATE
    rules_dtype = records.RULES
    observation_fields = records.OBSERVATION
    hidden_fields = records.HIDDEN
    move_fields = records.MOVE_FEATURES
    engine = engine
    encoder = observation
    move_encoder = features
    rollout_deals = 32
    # Once the cards are known a playout sees far ahead, and a network only a few cards.
    early_doubt = 0.2
    # Games are long, so rollouts are too. Cards are soon all shown, so a critic needs no secrets.
    training_defaults: ClassVar[Json] = {
        "trunk": [],
        "critic": [64, 64],
        "critic_sees_hidden": False,
        "envs": 256,
        "rollout_steps": 64,
        "gamma": 0.995,
        "gae_lambda": 0.92,
        "win_weight": 0.6,
    }

    def as_played_by(self, trained: Game[Any]) -> Self:
        super().as_played_by(trained)
        # A network that never met a wrong move is not offered one.
        return self._faultless if self.rules.mistakes and not trained.rules.mistakes else self

    @cached_property
    def _faultless(self) -> Self:
        return type(self)(self.rules.model_copy(update={"mistakes": False}), self.players)

    @property
    def summary_size(self) -> int:
        return int(self.observation.slices["stacks"].start)

    @property
    def how_to_play(self) -> str:
        return text.how_to_play(self.rules)

    @property
    def score_spread(self) -> float:
        return max(1.0, self.rules.cards / self.players / 3)

    def moves_made(self, states: Array) -> Array:
        return self.rules.max_moves - states["moves_left"].astype(np.int64)

    def reached_limit(self, states: Array) -> Array:
        held = states["sizes"][:, : self.players].sum(axis=2)
        return np.asarray(np.all(held > 0, axis=1))

    def check_rules(self) -> None:
        require(
            self.rules.cards >= self.players,
            "sets",
            f"{self.rules.cards} cards are too few for {self.players} players",
        )

    def sizes(self) -> dict[str, int]:
        return {
            "actions": GIVE + self.players - 1,
            "players": self.players,
            "opponents": self.players - 1,
            "values": self.rules.highest,
            "cards": self.rules.cards,
            "upcoming": records.UPCOMING,
        }

    def fill_table(self, table: Record) -> None:
        for key in ("highest", "sets", "step", "must_give", "mistakes", "max_moves"):
            table[key] = getattr(self.rules, key)
        for card, top in self.rules.giving_pairs():
            table["goes_on"][card, top] = True
        table["reach"] = table["goes_on"].sum(axis=0) / self.rules.highest

    @classmethod
    def setting_of(cls, view: Json) -> tuple[int, Json]:
        stacks, rules = view.get("face_up"), view.get("rules")
        players = len(stacks) if isinstance(stacks, list | tuple) else 0
        require(players in cls.player_counts, "face_up", "give a stack for each of 2 to 6 seats")
        require(rules is None or isinstance(rules, dict), "rules", "give keys and values")
        return players, plain_keys(rules or {})

    def view(self, state: Array, seat: int) -> Json:
        record = state[0]
        stacks = [view.write_stacks(record, self.players, stack) for stack in (FACE_UP, FACE_DOWN)]
        over, mover, source = record["over"], int(record["to_move"]), record["source"]
        return {
            "game": self.name,
            "seat": seat,
            "to_move": None if over else mover,
            "card": None if over else stacks[source][mover][-1],
            "source": None if over else view.SOURCES[source],
            "centre": view.write_centre(self.rules, record),
            "face_up": stacks[FACE_UP],
            "face_down": [[c if c > 0 else None for c in stack] for stack in stacks[FACE_DOWN]],
            "moves_left": int(record["moves_left"]),
            "rules": self.rules.model_dump(mode="json"),
        }

    def read_view(self, data: object) -> tuple[Array, int]:
        return view.read_view(self.rules, self.players, data)

    def position(self, state: Array) -> Json:
        seen = self.view(state, 0)
        face_down = view.write_stacks(state[0], self.players, FACE_DOWN)
        return {
            **{key: seen[key] for key in ("to_move", "source", "centre", "face_up", "moves_left")},
            "face_down": [[abs(card) for card in stack] for stack in face_down],
            "shown": [[i for i, card in enumerate(stack) if card > 0] for stack in face_down],
        }

    def read_position(self, position: object) -> Array:
        return view.read_position(self.rules, self.players, position)

    def move_of(self, state: Array, action: int) -> Json:
        if action in (KEEP, CENTRE):
            return {"to": "keep" if action == KEEP else "centre"}
        seat = (int(state["to_move"][0]) + action - GIVE + 1) % self.players
        return {"to": "player", "seat": seat}

    def read_move(self, move: object) -> Json:
        return view.Move.parse(move).model_dump(exclude_none=True)

    def move_text(self, move: Json, names: Sequence[str] | None = None) -> str:
        if move["to"] != "player":
            return "keep" if move["to"] == "keep" else "to the centre"
        return f"give to {names[move['seat']]}" if names else f"give to seat {move['seat']}"

    def move_story(self, state: Array, action: int, names: Sequence[str]) -> str:
        card = text.card_text(faces.in_question(self.rules, self.view(state, 0)))
        story = f"{card} {super().move_story(state, action, names)}"
        if action in legal_actions(self._faultless, state):
            return story
        return f"{story}. WRONG! Everyone else hands over a card"

    def text(self, view: Json, names: Sequence[str] | None = None) -> str:
        return text.draw(self.rules, view, names)

    def picture(self, view: Json, names: Sequence[str] | None = None) -> Array:
        from pm_env.stacks.picture import draw

        return draw(self.rules, view, names)
