"""The seam between games: all that adapters, bots, the trainer and the command know of one."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np

from pm_env.compiler import Array, Record
from pm_env.errors import InputError, brief
from pm_env.layout import Field, Layout
from pm_env.schema import Json, Schema, bounded

RulesType = TypeVar("RulesType", bound=Schema)

MAX_PLAYERS = 6

# Every game's state starts with these. `games_left` does not count the game in play.
SHARED_STATE = [
    ("rng", np.uint64, (1,)),
    ("totals", np.int32, (MAX_PLAYERS,)),
    ("games_left", np.int32),
    ("to_move", np.int8),
    ("over", np.bool_),
]


class Engine(Hashable, Protocol):
    """A game's `engine` module: its rules, as compiled functions of a rules and a state record."""

    def start_match(self, rules: Record, state: Record) -> None:
        """Clear the totals, and deal the first game from `state.rng`."""

    def next_game(self, rules: Record, state: Record) -> None:
        """Deal again, after a game that did not end the match."""

    def legal_actions(self, rules: Record, state: Record, out: Array) -> int:
        """List the mover's actions in `out`, ascending, and count them."""

    def play(self, rules: Record, state: Record, action: int) -> bool:
        """Play a legal action. If it ends a game, update `totals` and `over` and return True."""

    def score(self, rules: Record, state: Record, seat: int) -> int:
        """The seat's points for this game, were it to end now."""

    def moves_left(self, rules: Record, state: Record) -> int:
        """An upper bound on the actions left in this game."""

    def redeal(self, rules: Record, state: Record, seat: int) -> None:
        """Deal all that `seat` cannot see afresh, whatever it really was, from `state.rng`."""

    def greedy_value(self, rules: Record, state: Record, action: int) -> int:
        """What the `greedy` baseline maximises."""


class Encoder(Hashable, Protocol):
    """A game's `observation` module. Both functions fill a zeroed vector."""

    def observe(self, rules: Record, state: Record, seat: int, out: Array) -> None:
        """What `seat` may know."""

    def reveal(self, rules: Record, state: Record, seat: int, out: Array) -> None:
        """What is hidden from it, for `state()` and for a critic."""


class MoveEncoder(Hashable, Protocol):
    """A game's `features` module."""

    def describe_moves(self, rules: Record, state: Record, actions: Array, out: Array) -> None:
        """Fill a zeroed row for each action, from what the mover may know."""


class History(Hashable, Protocol):
    """A game's `history` module, for games in which players' choices hint at their hidden cards."""

    MOST_MOVES: int

    def retrace(self, rules: Record, state: Record, scratch: Record, out: Array) -> int:
        """List random actions that could have led to this position, and count them, or give 0.

        `scratch` is a copy of the state to work in.
        """

    def rewind(self, rules: Record, state: Record) -> None:
        """Go back to the start of the game, with each played card in its owner's hand again."""


class Game(ABC, Generic[RulesType]):
    """One game with its rules and number of players settled. It holds no position.

    A `state` is an array of one record of `state_dtype`.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    version: ClassVar[int] = 0
    player_counts: ClassVar[range]
    rules_type: ClassVar[type[Schema]]
    presets: ClassVar[Mapping[str, Json]]
    # Rules that a network need not have been trained on.
    incidental_rules: ClassVar[frozenset[str]]
    state_dtype: ClassVar[np.dtype[np.void]]
    rules_dtype: ClassVar[np.dtype[np.void]]
    observation_fields: ClassVar[Sequence[Field]]
    hidden_fields: ClassVar[Sequence[Field]]
    move_fields: ClassVar[Sequence[Field]]
    # Modules, which mypy does not accept as class variables.
    engine: Engine
    encoder: Encoder
    move_encoder: MoveEncoder
    history: History | None = None
    # The deals that the `rollout` baseline plays out. Part of its definition.
    rollout_deals: ClassVar[int]
    # How far a network may misjudge a move early in a game, in utility. Search trusts it that far.
    early_doubt: ClassVar[float] = 0.02
    # Training settings that suit this game better than the trainer's defaults.
    training_defaults: ClassVar[Json] = {}

    def __init__(self, rules: RulesType, players: int) -> None:
        self.rules = rules
        self.players = bounded("players", players, self.player_counts[0], self.player_counts[-1])
        self.check_rules()
        sizes = self.sizes()
        self.action_count = sizes["actions"]
        self.observation = Layout(self.observation_fields, sizes)
        self.hidden = Layout(self.hidden_fields, sizes)
        self.move_features = Layout(self.move_fields, sizes)
        # The rules as compiled code reads them.
        self.table = np.zeros(1, self.rules_dtype)
        self.table["players"] = self.players
        self.fill_table(self.table[0])
        for layout in (self.observation, self.hidden, self.move_features):
            for name, where in layout.slices.items():
                self.table["at"][name] = where.start

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rules, self.players)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"{self.title} for {self.players} players ({self.preset or 'house rules'})"

    @cached_property
    def table_bytes(self) -> bytes:
        """`table` as a key, which is hashed only once."""
        return self.table.tobytes()

    @cached_property
    def rules_json(self) -> Json:
        """Every key of the rules, as a rules file would give it."""
        return self.rules.model_dump(mode="json")

    @cached_property
    def preset(self) -> str | None:
        """The name of the preset that these rules are, incidental keys aside."""
        for name, keys in self.presets.items():
            if not self._differences(self.rules_type.parse(keys).model_dump(mode="json")):
                return name
        return None

    def as_played_by(self, trained: "Game[Any]") -> Self:
        """This game as a network that learned on `trained` should see it, if it can play it."""
        if (trained.name, trained.players) != (self.name, self.players):
            raise InputError(f"it plays {trained}, not {self}")
        for key in self._differences(trained.rules_json):
            learned, wanted = brief(trained.rules_json[key]), brief(self.rules_json[key])
            raise InputError(f"it was trained with {key} = {learned}, not {wanted}")
        return self

    def _differences(self, other: Json) -> list[str]:
        keys = (key for key in other if key not in self.incidental_rules)
        return [key for key in keys if other[key] != self.rules_json[key]]

    @property
    def summary_size(self) -> int:
        """How much of the observation, from its start, is worth showing to a small network."""
        return self.observation.size

    @property
    @abstractmethod
    def how_to_play(self) -> str:
        """These rules in a short paragraph, for someone about to play."""

    @property
    @abstractmethod
    def score_spread(self) -> float:
        """Roughly how far apart two players' scores for one game lie."""

    @abstractmethod
    def moves_made(self, states: Array) -> Array:
        """The length of each state's game so far, as its rules count moves."""

    @abstractmethod
    def reached_limit(self, states: Array) -> Array:
        """For each ended game, whether it ran out of moves before anyone had finished."""

    @abstractmethod
    def check_rules(self) -> None:
        """Refuse rules that cannot make a game for this many players."""

    @abstractmethod
    def sizes(self) -> dict[str, int]:
        """The number of `actions`, and each size that a field's shape names."""

    @abstractmethod
    def fill_table(self, table: Record) -> None:
        """Copy the rules into their record."""

    @classmethod
    @abstractmethod
    def setting_of(cls, view: Json) -> tuple[int, Json]:
        """The number of players and the rules that a view states."""

    @abstractmethod
    def view(self, state: Array, seat: int) -> Json:
        """What `seat` may know, as JSON."""

    @abstractmethod
    def read_view(self, data: object) -> tuple[Array, int]:
        """A state that fits the view, with the unseen cards anywhere, and the view's seat."""

    @abstractmethod
    def position(self, state: Array) -> Json:
        """The whole state as JSON, hidden cards included."""

    @abstractmethod
    def read_position(self, position: object) -> Array:
        """The inverse of `position`."""

    @abstractmethod
    def move_of(self, state: Array, action: int) -> Json:
        """A legal action as a move."""

    @abstractmethod
    def read_move(self, move: object) -> Json:
        """A move with its spelling checked. Keys that it leaves out stay out."""

    @abstractmethod
    def move_text(self, move: Json, names: Sequence[str] | None = None) -> str:
        """A move in a few words."""

    def move_story(self, state: Array, action: int, names: Sequence[str]) -> str:
        """What an action does, for someone who is following the game without seeing the table."""
        return self.move_text(self.move_of(state, action), names)

    @abstractmethod
    def text(self, view: Json, names: Sequence[str] | None = None) -> str:
        """A view drawn for a terminal."""

    @abstractmethod
    def picture(self, view: Json, names: Sequence[str] | None = None) -> Array:
        """A view drawn as an RGB array."""


AnyGame = Game[Any]
