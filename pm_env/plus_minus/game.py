"""Plus & Minus behind the `Game` seam."""

from collections.abc import Sequence
from functools import cached_property
from math import comb

import numpy as np

from pm_env.compiler import Array, Record
from pm_env.game import Game
from pm_env.plus_minus import engine, features, history, observation, records, text, view
from pm_env.plus_minus.rules import PRESETS, Rules
from pm_env.schema import Json, plain_keys, require


class PlusMinus(Game[Rules]):
    name = "plus_minus"
    title = "Plus & Minus"
    player_counts = range(2, records.MAX_SEATS + 1)
    rules_type = Rules
    presets = PRESETS
    incidental_rules = frozenset({"games"})
    state_dtype = records.STATE
    rules_dtype = records.RULES
    observation_fields = records.OBSERVATION
    hidden_fields = records.HIDDEN
    move_fields = records.MOVE_FEATURES
    engine = engine
    encoder = observation
    move_encoder = features
    history = history
    rollout_deals = 256

    @property
    def how_to_play(self) -> str:
        return text.how_to_play(self.rules)

    @property
    def score_spread(self) -> float:
        points = self.table["square_points"][0, : self.rules.target + 1]
        return max(1.0, float(np.ptp(points)) * self.rules.pieces / 4)

    def moves_made(self, states: Array) -> Array:
        return states["plays"].astype(np.int64)

    def reached_limit(self, states: Array) -> Array:
        rearmost = states["pieces"][:, : self.players, 0]
        return np.asarray(np.all(rearmost < self.rules.target, axis=1))

    def check_rules(self) -> None:
        rules = self.rules
        cards, needed = sum(rules.pack.values()), self.players * rules.hand_size
        require(
            needed <= cards,
            "hand_size",
            f"{self.players} hands need {needed} cards, and the pack has {cards}",
        )
        unleadable = sum(copies for card, copies in rules.pack.items() if card <= 0)
        require(
            unleadable < rules.hand_size,
            "pack",
            f"{unleadable} cards are not positive, so a hand of {rules.hand_size} might have none "
            "to lead; use fewer, or a larger hand_size",
        )

    def sizes(self) -> dict[str, int]:
        rules = self.rules
        return {
            "actions": len(rules.pack) * (rules.pieces + 1),
            "kinds": len(rules.pack),
            "players": self.players,
            "opponents": self.players - 1,
            "pieces": rules.pieces,
            "squares": rules.target + 1,
        }

    def fill_table(self, table: Record) -> None:
        rules, kinds = self.rules, len(self.rules.pack)
        values, copies = np.array(list(rules.pack.items())).T
        for key in ("hand_size", "pieces", "target", "games"):
            table[key] = getattr(rules, key)
        table["kinds"], table["pack_size"] = kinds, copies.sum()
        table["values"][:kinds], table["copies"][:kinds] = values, copies
        table["per_copy"][:kinds] = 1 / copies
        points = [rules.score([square]) for square in range(rules.target + 1)]
        table["square_points"][: rules.target + 1] = points
        table["kind_worth"][values + records.VALUE_OFFSET] = 1 << np.arange(kinds)
        table["kinds_up_to"] = np.cumsum(table["kind_worth"])
        for cards in range(copies.sum() + 1):
            ways = [float(comb(cards, held)) for held in range(rules.hand_size + 1)]
            table["ways"][cards, : len(ways)] = ways

    @classmethod
    def setting_of(cls, view: Json) -> tuple[int, Json]:
        pieces, rules = view.get("pieces"), view.get("rules")
        players = len(pieces) if isinstance(pieces, list | tuple) else 0
        require(players in cls.player_counts, "pieces", "give a list of squares for 2 to 4 seats")
        require(rules is None or isinstance(rules, dict), "rules", "give keys and values")
        games = {} if view.get("games") is None else {"games": view["games"]}
        return players, plain_keys(rules or {}) | games

    @cached_property
    def _is_standard(self) -> bool:
        return self.preset == "standard"

    def view(self, state: Array, seat: int) -> Json:
        record = state[0]
        return {
            "game": self.name,
            "seat": seat,
            "to_move": None if record["over"] else int(record["to_move"]),
            "hand": view.write_hand(self.rules, record, seat),
            **view.write_table(self.rules, self.players, record),
            **({} if self._is_standard else {"rules": self.rules.model_dump(mode="json")}),
        }

    def read_view(self, data: object) -> tuple[Array, int]:
        return view.read_view(self.rules, self.players, data)

    def position(self, state: Array) -> Json:
        record = state[0]
        return {
            "to_move": None if record["over"] else int(record["to_move"]),
            "hands": [view.write_hand(self.rules, record, seat) for seat in range(self.players)],
            **view.write_table(self.rules, self.players, record),
        }

    def read_position(self, position: object) -> Array:
        return view.read_position(self.rules, self.players, position)

    @cached_property
    def _cards(self) -> list[int]:
        return list(self.rules.pack)

    def move_of(self, state: Array, action: int) -> Json:
        piece, kind = divmod(action, len(self._cards))
        card = self._cards[kind]
        if piece == self.rules.pieces:
            return {"card": card, "from": None, "to": None}
        record = state[0]
        square = int(record["pieces"][record["to_move"], piece])
        reached = square + card + int(record["top_value"])
        stays_on = records.START < reached <= self.rules.target
        return {"card": card, "from": square, "to": reached if stays_on else records.START}

    def read_move(self, move: object) -> Json:
        return view.Move.parse(move).model_dump(by_alias=True, exclude_unset=True)

    def move_text(self, move: Json, names: Sequence[str] | None = None) -> str:
        return f"{move['card']:+}, {self._path(move)}"

    def move_story(self, state: Array, action: int, names: Sequence[str]) -> str:
        move = self.move_of(state, action)
        amount = move["card"] + int(state["top_value"][0])
        return f"{move['card']:+} makes {amount}, {self._path(move)}"

    def _path(self, move: Json) -> str:
        if move["from"] is None:
            return "nothing moves"
        ends = {records.START: "back to start", self.rules.target: "to home"}
        return f"{move['from']} " + ends.get(move["to"], f"to {move['to']}")

    def text(self, view: Json, names: Sequence[str] | None = None) -> str:
        return text.draw(self.rules, view, names)

    def picture(self, view: Json, names: Sequence[str] | None = None) -> Array:
        from pm_env.plus_minus.picture import draw

        return draw(self.rules, view, names)
