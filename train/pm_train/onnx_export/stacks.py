"""Number Stacks as tensors. `pm_env/games/stacks/records.py` says what each field means.

The axes after the batch are named in comments. Those over players start with the mover.
"""

import numpy as np

from pm_env.games.stacks import (
    BLANK,
    CENTRE,
    FACE_DOWN,
    GIVE,
    KEEP,
    UPCOMING,
    UPCOMING_FACE_UP,
    PackedRules,
    Stacks,
)
from pm_train.onnx_export.encoding import SEAT, Encoding, Input, from_mover, seats_from_mover
from pm_train.onnx_export.tensor import Tensor, concatenate, given, look_up, where

NEVER_SHOWN = -1


def encode(game: Stacks) -> Encoding:
    position = _Position(game)
    moves = _Moves(game, position)
    legal = moves.legal()
    receivers = seats_from_mover(game.players) @ moves.receives.T
    return Encoding(
        inputs=_inputs(game),
        actions=[
            "keep the card",
            "put the card on the centre",
            *(f"give the card to the player {n} clockwise" for n in range(1, game.players)),
        ],
        possible=position.possible(),
        legal=legal,
        moves={
            f"where the card goes: {KEEP} keep, {CENTRE} centre, {GIVE} a player": (
                legal * np.minimum(moves.action, GIVE)
            ),
            "that player's seat, or -1": (receivers + 1) * (moves.action >= GIVE) - 1,
        },
        observation=position.observation(),
        move_features=moves.features(),
        history=legal[..., None][:, :0, :0],
    )


def _inputs(game: Stacks) -> list[Input]:
    rules, stacks = game.rules, (game.players, game.rules.cards)
    return [
        SEAT,
        Input(
            "source",
            (),
            "The mover's stack whose last card is in question: 0 face up, 1 face down",
        ),
        Input(
            "centre",
            (rules.sets * rules.step,),
            "The top card of each centre stack, finished ones too, in any order",
            BLANK,
        ),
        Input("face_up", stacks, "Each seat's face-up stack, bottom first", BLANK),
        Input(
            "face_down",
            stacks,
            f"Each seat's face-down stack, bottom first, with {NEVER_SHOWN} for a card never shown",
            BLANK,
        ),
        Input("moves_left", (), f"Placements left before the limit of {rules.max_moves}"),
    ]


class _Position:
    def __init__(self, game: Stacks) -> None:
        self.game, rules, players = game, game.rules, game.players
        self.values = np.arange(1, rules.highest + 1)
        # (values, values): whether the second lies under the first in a centre stack.
        gap = self.values[:, None] - self.values
        self.under = (gap > 0) & (gap % rules.step == 0)
        # (players, cards)
        self.up = from_mover(given("face_up"), players)
        self.down = from_mover(given("face_down"), players)
        # (players)
        self.up_size, self.down_size = (self.up > 0).sum(), (~self.down.equals(BLANK)).sum()
        self.held = self.up_size + self.down_size
        self.tops = self.up.pick(self.up_size[..., None] - 1, rules.cards).reshape(players)

        self.turned = given("source").equals(FACE_DOWN)
        next_down = self.down[:, 0].pick(self.down_size[:, :1] - 1, rules.cards)
        self.card = where(self.turned, next_down[:, 0], self.tops[:, 0])
        # (values)
        self.centre = given("centre").one_hot(self.values).sum(1)
        self.placed = self.centre @ (self.under | (gap == 0))
        shown = concatenate([self.up, self.down]).one_hot(self.values).sum(2).sum(1)
        self.unseen = rules.sets - self.placed - shown
        waiting = self.placed @ (gap == -rules.step) + rules.sets * (self.values <= rules.step)
        self.fits = waiting > self.placed

    def possible(self) -> Tensor:
        rules, heights = self.game.rules, np.arange(self.game.rules.cards)
        possible: Tensor = (
            given("seat").between(0, self.game.players - 1)
            & given("source").between(0, 1)
            & given("moves_left").between(1, rules.max_moves)
            & given("centre").between(BLANK, rules.highest).all()
            & self.up.equals(BLANK).equals(self.up_size[..., None] <= heights).all().all()
            & self.down.equals(BLANK).equals(self.down_size[..., None] <= heights).all().all()
            & (self.card > BLANK)
            & (self.held > 0).all()
            & (self.unseen >= 0).all()
            & self.unseen.sum().equals(self.down.equals(NEVER_SHOWN).sum().sum())
            & (self.held.sum() + self.placed.sum()).equals(rules.cards)
        )
        return possible

    def observation(self) -> dict[str, Tensor]:
        rules = self.game.rules
        return {
            "card": self.card.one_hot(self.values),
            "from_face_down": self.turned,
            "centre": self.placed / rules.sets,
            "fits": self.fits,
            "unseen": self.unseen / rules.sets,
            "tops": self.tops.one_hot(self.values),
            "face_up_size": self.up_size / rules.cards,
            "face_down_size": self.down_size / rules.cards,
            "lead": (self.held[:, 1:] - self.held[:, :1]).squash(10),
            "to_move": self.held * 0 + (np.arange(self.game.players) == 0),
            "moves_left": given("moves_left") / rules.max_moves,
            "stacks": self._end_to_end() / rules.highest,
        }

    def _end_to_end(self) -> Tensor:
        """Every stack's cards, with the padding between them closed up."""
        cards, stacks = self.game.rules.cards, 2 * self.game.players
        padded = concatenate([self.up, self.down]).reshape(stacks * cards).at_least(BLANK)
        sizes = concatenate([self.up_size[..., None], self.down_size[..., None]]).reshape(stacks)
        ends, places = sizes @ np.triu(np.ones((stacks, stacks))), np.arange(cards)
        skipped = ((ends[..., None] <= places) * (cards - sizes[..., None])).sum(1)
        return padded.pick(skipped + places, stacks * cards) * (ends[:, -1:] > places)


class _Moves:
    """Every action at once, legal or not. The axis after the batch is the action."""

    def __init__(self, game: Stacks, position: _Position) -> None:
        self.game, self.position = game, position
        self.action, self.size = np.arange(game.action_count), game.rules.highest + 1
        self.place = np.arange(game.players)
        # (actions, players)
        self.receives = (self.action[:, None] - GIVE + 1 == self.place) & (self.place > 0)
        self.covered = position.tops @ self.receives.T
        self.allowed = self._goes_on(position.card[:, None], self.covered)
        self.fits = (position.fits * position.card.one_hot(position.values)).sum()[:, None]

    def _goes_on(self, card: Tensor, top: Tensor) -> Tensor:
        table = PackedRules(self.game.constants).goes_on[: self.size, : self.size]
        return look_up(table.ravel(), card * self.size + top)

    def legal(self) -> Tensor:
        rules = self.game.rules
        must_place = self.fits | self.allowed.any()[:, None] * rules.must_give
        right = self.allowed | self.fits * (self.action == CENTRE)
        legal: Tensor = right | ~must_place * (self.action == KEEP) | rules.mistakes
        return legal

    def features(self) -> dict[str, Tensor]:
        position, players, actions = self.position, self.game.players, self.game.action_count
        reach, gives = PackedRules(self.game.constants).reach[: self.size], self.action >= GIVE
        card, held = position.card[:, None], (position.held @ self.receives.T).at_least(1)
        waits = self._waits()
        waits_now = waits[:, KEEP]

        # (actions, players, upcoming)
        upcoming = self._upcoming()
        tops = upcoming[:, :, :, 0]
        # (actions, players, upcoming, players)
        onto = self._goes_on(upcoming[..., None], tops[:, :, None, None])
        onto = onto * (self.place[:, None, None] != self.place)
        return {
            "action": held[..., None] * 0 + np.eye(actions),
            "card_fits": self.fits,
            "card_wait": waits_now.pick(card, self.size),
            "card_reach": look_up(reach, card),
            "target_allows": self.allowed,
            "target_lead": (held - position.held[:, :1]).squash(10) * gives,
            "target_gap": position.held[:, 1:].min()[:, None] / held * gives,
            "target_near": gives / held,
            "covered_wait": waits_now.pick(self.covered, self.size),
            "covered_reach": look_up(reach, self.covered),
            "known": upcoming > BLANK,
            "wait": waits.pick(upcoming.reshape(actions, players * UPCOMING), self.size).reshape(
                actions, players, UPCOMING
            ),
            "outlets": onto.sum() / (players - 1),
            "onto_mover": onto[:, :, :, :, 0],
            "reach": look_up(reach, tops),
        }

    def _waits(self) -> Tensor:
        """(actions, BLANK and values): each card's `wait` once the action is played."""
        position, values = self.position, self.position.values
        to_centre = position.card.one_hot(values)[:, None] * (self.action == CENTRE)[:, None]
        placed = position.placed[:, None] + to_centre
        # The highest card under each that is already there for it.
        ready = ((placed[:, :, None] > placed[..., None]) * (position.under * values)).max()
        waits = 1 / (1 + ((ready[..., None] < values) * position.under).sum())
        return concatenate([waits[:, :, :1] * 0, waits])

    def _upcoming(self) -> Tensor:
        position, cards = self.position, self.game.rules.cards
        is_mover, turned = self.place == 0, position.turned[:, None]
        gains = (self.receives | np.outer(self.action == KEEP, is_mover))[..., None]
        # (1, players, 1): the stacks without the card in question.
        up = (position.up_size - ~turned * is_mover)[:, None, :, None]
        down = (position.down_size - turned * is_mover)[:, None, :, None]

        def cards_at(stacks: Tensor, heights: Tensor) -> Tensor:
            shape = (self.game.action_count, self.game.players, UPCOMING)
            places = (heights + gains * 0 + self.place[:, None] * cards).reshape(np.prod(shape))
            everyone = self.game.players * cards
            return stacks.reshape(everyone).pick(places, everyone).reshape(*shape)

        # Slots count down the face-up stack, then down the face-down one, and then up the discards.
        slot = np.arange(UPCOMING)
        later, depth = slot >= UPCOMING_FACE_UP, slot - UPCOMING_FACE_UP
        height = (up + gains - 1 - slot) * ~later + (depth - down) * later
        face_up = cards_at(position.up, height) * height.between(0, up - 1)
        face_up = where(height.equals(up) & gains, position.card[:, None, None, None], face_up)
        face_down = cards_at(position.down, down - 1 - depth).at_least(BLANK)
        return where((down > depth) & later, face_down, face_up)
