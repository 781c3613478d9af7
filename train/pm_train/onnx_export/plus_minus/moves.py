"""The Plus & Minus moves of a position: which are legal, and their features."""

import numpy as np

from pm_env.games.plus_minus import PlusMinus
from pm_train.onnx_export.plus_minus.position import Position
from pm_train.onnx_export.plus_minus.rules import (
    can_move,
    chance_of_none,
    landing,
    pairs_home,
    points,
)
from pm_train.onnx_export.tensor import Tensor, concatenate


class Moves:
    """Every action at once, legal or not. The axis after the batch is the action."""

    def __init__(self, game: PlusMinus, position: Position) -> None:
        self.game, self.position, rules = game, position, game.rules
        self.piece, kind = np.divmod(np.arange(game.action_count), len(rules.pack))
        self.value = position.values[kind]
        # (actions, kinds) and (pieces, actions)
        self.card = np.eye(len(rules.pack))[kind]
        self.of_piece = np.arange(rules.pieces)[:, None] == self.piece

        self.origin = position.pieces[:, 0] @ self.of_piece
        self.moving = self.origin * 0 + (self.piece < rules.pieces)
        self.amount = position.top[:, None] + self.value
        self.reached = landing(game, self.origin + self.amount) * self.moving
        # (actions, squares)
        self.left = self.origin.one_hot(position.squares) & self.moving[..., None]
        self.entered = self.reached.one_hot(position.squares) & self.moving[..., None]
        self.board = position.board[:, :1] - self.left + self.entered

        self.finishes = self.board[:, :, rules.target].equals(rules.pieces)
        last_turn = position.plays.equals(game.players * rules.hand_size - 1)
        self.goes_on = ~(self.finishes | last_turn[:, None])
        self.plays_again = self.goes_on & (position.hand.sum() > 1)[:, None]
        self.next_on_last = position.board[:, 1:2, rules.target].equals(rules.pieces - 1)

        # (actions, kinds): what the next player can do on each action's card.
        self.pairs = position.values[:, None] + position.values
        their_room = (rules.target - position.pieces[:, 1, 0])[:, None, None]
        self.next_home = self.card @ pairs_home(game, position.board[:, 1])
        self.next_forward = (their_room >= self.card @ self.pairs) & (self.card @ self.pairs > 0)
        # (actions, kinds): what the mover still holds, and the cards on which it gets home.
        self.held = position.hand[:, None] - self.card > 0
        own_pairs = pairs_home(game, self.board, game.action_count)
        self.lets_home = (
            (self.held[..., None] & own_pairs).any(2)
            & (position.unseen[:, None] > 0)
            & self.plays_again[..., None]
        )

    def legal(self) -> Tensor:
        position, own = self.position, self.position.pieces[:, 0]
        behind = concatenate([own[:, :1] - 1, own])[:, :-1] @ self.of_piece
        moves = (
            self.moving
            & (self.origin > behind)
            & can_move(self.game, position.board[:, 0], self.origin, self.amount)
        )
        idle = ~self.moving & (moves @ self.card @ self.card.T).equals(0)
        may_open = (position.named > 0)[:, None] | (self.value > 0)
        legal: Tensor = (position.hand @ self.card.T > 0) & may_open & (moves | idle)
        return legal

    def features(self) -> dict[str, Tensor]:
        position, game = self.position, self.game
        gain = (points(game, self.reached) - points(game, self.origin)) * self.moving
        scores = position.totals + points(game, position.pieces).sum()
        standing = (scores[:, 0] - scores[:, 1:].max())[:, None] + gain
        last_game = position.games_left.equals(0)[:, None]
        return {
            "card": self.moving[..., None] * 0 + self.card,
            "origin": self.left,
            "landing": self.entered,
            "gain": gain.squash(25),
            "finishes": self.finishes,
            "standing": standing.squash(50),
            "final_standing": Tensor("Sign", standing) * ~self.goes_on * last_game,
            **self._prospects(),
        }

    def _prospects(self) -> dict[str, Tensor]:
        """The chances of the next player and of the mover, on the board that each move leaves."""
        position, game, goes_on, again = self.position, self.game, self.goes_on, self.plays_again
        unseen, pool = position.unseen[:, None], position.unseen.sum()[:, None]
        next_cards, previous_cards = position.cards_left[:, 1:2], position.cards_left[:, -1:]

        def count(cards: Tensor) -> Tensor:
            return (cards * unseen).sum()

        next_home = goes_on * (1 - chance_of_none(game, pool, count(self.next_home), next_cards))
        # (actions, kinds held, kinds on top)
        room = ((self.board > 0) * (game.rules.target - position.squares)).max()
        forward = (room[..., None][..., None] >= self.pairs) & (self.pairs > 0)
        lets_forward = (self.held[..., None] & forward).any(2)
        helpful, replies = count(self.lets_home), count(self.lets_home & self.next_home)
        return {
            "next_home": next_home,
            "next_finishes": next_home * self.next_on_last,
            "next_stuck": goes_on
            * chance_of_none(game, pool, count(self.next_forward), next_cards),
            "home_after": self.lets_home,
            "home_share": helpful / pool.at_least(1),
            "home_forced": again * chance_of_none(game, pool, pool - helpful, previous_cards),
            "home_reply": again * (1 - chance_of_none(game, pool, replies, next_cards)),
            "forward_share": again * count(lets_forward) / pool.at_least(1),
        }
