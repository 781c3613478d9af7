"""A Plus & Minus position: whether it is possible, its observation and its history."""

import numpy as np

from pm_env.games.plus_minus import MAX_CARD, NO_SQUARE, START, UNKNOWN_ORIGIN, PlusMinus
from pm_train.onnx_export.encoding import from_mover
from pm_train.onnx_export.plus_minus.rules import drawn, landing
from pm_train.onnx_export.tensor import Tensor, concatenate, given, where


def padding_of(game: PlusMinus) -> int:
    return MAX_CARD + 1 if 0 in game.rules.pack else 0


class Position:
    def __init__(self, game: PlusMinus) -> None:
        self.game, rules, players = game, game.rules, game.players
        self.values, self.copies = np.array(list(rules.pack.items())).T
        self.squares = np.arange(rules.target + 1)
        # (kinds)
        self.hand = given("hand").one_hot(self.values).sum(1)
        gone = given("played").one_hot(self.values).sum(1)
        self.unseen: Tensor = self.copies - self.hand - gone

        self.named = gone.sum()
        last = (self.named - 1).one_hot(np.arange(players * rules.hand_size))
        self.top = (given("played") * last).sum()
        # Given only the top card, assume as a view does that the seat before the mover led.
        spent = rules.hand_size - self.hand.sum()
        self.plays = where(self.named.equals(1), spent * players + 1, self.named)
        # (players)
        turn = (self.plays[:, None] + np.arange(players)) % players
        self.leader = turn.equals(0)
        rounds = (self.plays - self.plays % players) / players
        self.cards_left: Tensor = rules.hand_size - rounds[:, None] - (turn < turn[:, :1])
        self.totals = from_mover(given("totals")[..., None], players).reshape(players)
        self.games_left = given("games") - given("game_number")
        # (players, pieces), then (players, squares)
        self.pieces = from_mover(given("pieces"), players).sorted(rules.pieces)
        self.board = self.pieces.one_hot(self.squares).sum(2)

    def possible(self) -> Tensor:
        rules, players, padding = self.game.rules, self.game.players, padding_of(self.game)
        held, played = self.hand.sum(), given("played")
        past_last = self.named[:, None] <= np.arange(players * rules.hand_size)
        return (
            given("seat").between(0, players - 1)
            & given("game_number").between(1, given("games"))
            & (~given("hand").equals(padding)).sum().equals(held)
            & played.equals(padding).equals(past_last).all()
            & ((self.named < 2) | (played[:, 0] > 0))
            & (self.unseen >= 0).all()
            & held.equals(self.cards_left[:, 0])
            & self.board.sum().equals(rules.pieces).all()
            & (self.board[:, :, START + 1 : rules.target] <= 1).all().all()
            & (self.pieces[:, :, 0] < rules.target).all()
        )

    def origins_possible(self) -> Tensor:
        origins, turns = given("origins"), np.arange(self.game.sizes["turns"])
        may_be_known = (self.named[:, None] > turns) & self.named.equals(self.plays)[:, None]
        on_track = origins.between(NO_SQUARE, self.game.rules.target - 1)
        return (origins.equals(UNKNOWN_ORIGIN) | on_track & may_be_known).all()

    def history(self) -> Tensor:
        game, target = self.game, self.game.rules.target
        turns, played, origins = np.arange(game.sizes["turns"]), given("played"), given("origins")
        # (turns)
        happened = self.plays[:, None] > turns
        movers = (turns - self.plays[:, None]) % game.players
        in_played = turns - (self.plays - self.named)[:, None]
        cards, named = played.pick(in_played, len(turns)), happened & (in_played >= 0)
        moved = origins > NO_SQUARE
        aim = origins + played + concatenate([played[:, :1] * 0, played[:, :-1]])
        fields = {
            "mover": movers.one_hot(np.arange(game.players)) & happened[..., None],
            "card": cards.one_hot(self.values) & named[..., None],
            "known": (origins > UNKNOWN_ORIGIN)[..., None],
            "moved": moved[..., None],
            "origin": (origins * moved / target)[..., None],
            "landing": (landing(game, aim) * moved / target)[..., None],
        }
        return concatenate([fields[name] for name in game.history.slices])

    def observation(self) -> dict[str, Tensor]:
        rules, players = self.game.rules, self.game.players
        live = 1 - (self.plays - self.named) / self.unseen.sum().at_least(1)
        return {
            "hand": self.hand / self.copies,
            "unseen": self.unseen / self.copies * live[:, None],
            "top_card": self.top.one_hot(self.values) & (self.named > 0)[:, None],
            "board": drawn(self.game, self.board),
            "pieces": self.pieces / rules.target,
            "cards_left": self.cards_left / rules.hand_size,
            "to_move": self.leader * 0 + (np.arange(players) == 0),
            "leader": self.leader,
            "lead": (self.totals[:, :1] - self.totals[:, 1:]).squash(100),
            "games_left": self.games_left.squash(2),
            "last_game": self.games_left.equals(0),
        }
