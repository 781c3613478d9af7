"""Plus & Minus as tensors. `pm_env/games/plus_minus/records.py` says what each field means.

The axes after the batch are named in comments. Those over players start with the mover.
"""

import numpy as np

from pm_env.games.plus_minus import (
    MAX_CARD,
    NO_SQUARE,
    START,
    UNKNOWN_ORIGIN,
    PackedRules,
    PlusMinus,
)
from pm_train.onnx_export.encoding import SEAT, Encoding, Input, from_mover
from pm_train.onnx_export.tensor import Tensor, concatenate, given, look_up, where


def encode(game: PlusMinus) -> Encoding:
    position = _Position(game)
    moves = _Moves(game, position)
    history = position.history()
    legal, count = moves.legal(), game.rules.pieces
    pieces = [f"move piece {piece + 1} of {count} from the back" for piece in range(count)]
    return Encoding(
        inputs=_inputs(game),
        actions=[
            f"play {card:+} and {what}"
            for what in (*pieces, "move nothing")
            for card in game.rules.pack
        ],
        possible=position.possible(),
        legal=legal,
        moves={
            "the card": legal * moves.value,
            "the square left, or -1 if nothing moves": where(moves.moving, moves.origin, -1),
            "the square reached, or -1": where(moves.moving, moves.reached, -1),
        },
        observation=position.observation() | {"moves": history},
        move_features=moves.features(),
        history=history,
        optional=[(_origins(game), position.origins_possible())],
    )


def _padding(game: PlusMinus) -> int:
    return MAX_CARD + 1 if 0 in game.rules.pack else 0


def _inputs(game: PlusMinus) -> list[Input]:
    rules, players, padding = game.rules, game.players, _padding(game)
    return [
        SEAT,
        Input("hand", (rules.hand_size,), "Its cards by value, in any order", padding),
        Input(
            "pieces",
            (players, rules.pieces),
            f"Each seat's squares, in any order: 0 is start and {rules.target} is home",
        ),
        Input(
            "played",
            (players * rules.hand_size,),
            "This game's cards in the order played, or only the last if they were not kept",
            padding,
        ),
        Input("totals", (players,), "Each seat's points from finished games"),
        Input("game_number", (), "This game's place in the match, from 1"),
        Input("games", (), "The number of games in the match"),
    ]


def _origins(game: PlusMinus) -> Input:
    meaning = (
        f"For each card of `played`, the square that its piece left, {NO_SQUARE} if nothing "
        f"moved, or {UNKNOWN_ORIGIN} if that is not known"
    )
    return Input("origins", (game.sizes["turns"],), meaning, UNKNOWN_ORIGIN, since=2)


class _Position:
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
        rules, players, padding = self.game.rules, self.game.players, _padding(self.game)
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
            "landing": (aim * aim.between(START + 1, target) * moved / target)[..., None],
        }
        return concatenate([fields[name] for name in game.history.slices])

    def observation(self) -> dict[str, Tensor]:
        rules, players = self.game.rules, self.game.players
        live = 1 - (self.plays - self.named) / self.unseen.sum().at_least(1)
        shared = np.isin(self.squares, (START, rules.target))
        return {
            "hand": self.hand / self.copies,
            "unseen": self.unseen / self.copies * live[:, None],
            "top_card": self.top.one_hot(self.values) & (self.named > 0)[:, None],
            "board": self.board / np.where(shared, rules.pieces, 1),
            "pieces": self.pieces / rules.target,
            "cards_left": self.cards_left / rules.hand_size,
            "to_move": self.leader * 0 + (np.arange(players) == 0),
            "leader": self.leader,
            "lead": (self.totals[:, :1] - self.totals[:, 1:]).squash(100),
            "games_left": self.games_left.squash(2),
            "last_game": self.games_left.equals(0),
        }


class _Moves:
    """Every action at once, legal or not. The axis after the batch is the action."""

    def __init__(self, game: PlusMinus, position: _Position) -> None:
        self.game, self.position, rules = game, position, game.rules
        self.piece, kind = np.divmod(np.arange(game.action_count), len(rules.pack))
        self.value = position.values[kind]
        # (actions, kinds) and (pieces, actions)
        self.card = np.eye(len(rules.pack))[kind]
        self.of_piece = np.arange(rules.pieces)[:, None] == self.piece

        self.origin = position.pieces[:, 0] @ self.of_piece
        self.moving = self.origin * 0 + (self.piece < rules.pieces)
        self.amount = position.top[:, None] + self.value
        self.aim = self.origin + self.amount
        self.reached = self.aim * self.aim.between(START + 1, rules.target) * self.moving

    def legal(self) -> Tensor:
        position, target = self.position, self.game.rules.target
        own = position.pieces[:, 0]
        behind = concatenate([own[:, :1] - 1, own])[:, :-1] @ self.of_piece
        taken = position.board[:, 0].pick(self.aim, target + 1) > 0
        can_move = (
            self.moving
            & (self.origin < target)
            & (self.origin > behind)
            & ~self.amount.equals(0)
            & ((self.origin > START) | (self.reached > START))
            & ~(taken & self.aim.between(START + 1, target - 1))
        )
        idle = ~self.moving & (can_move @ self.card @ self.card.T).equals(0)
        may_open = (position.named > 0)[:, None] | (self.value > 0)
        legal: Tensor = (position.hand @ self.card.T > 0) & may_open & (can_move | idle)
        return legal

    def features(self) -> dict[str, Tensor]:
        position, game, rules = self.position, self.game, self.game.rules
        points = PackedRules(game.constants).square_points[: rules.target + 1]
        gain = (look_up(points, self.reached) - look_up(points, self.origin)) * self.moving
        scores = position.totals + look_up(points, position.pieces).sum()
        standing = (scores[:, 0] - scores[:, 1:].max())[:, None] + gain
        # (actions, squares)
        origin = self.origin.one_hot(position.squares) & self.moving[..., None]
        landing = self.reached.one_hot(position.squares) & self.moving[..., None]
        board = position.board[:, :1] - origin + landing

        finishes = board[:, :, rules.target].equals(rules.pieces)
        ends = finishes | position.plays.equals(game.players * rules.hand_size - 1)[:, None]
        last_game = position.games_left.equals(0)[:, None]
        return {
            "card": self.moving[..., None] * 0 + self.card,
            "origin": origin,
            "landing": landing,
            "gain": gain.squash(25),
            "finishes": finishes,
            "standing": standing.squash(50),
            "final_standing": Tensor("Sign", standing) * ends * last_game,
            **self._prospects(board, ~ends),
        }

    def _prospects(self, board: Tensor, goes_on: Tensor) -> dict[str, Tensor]:
        """The chances of the next player and of the mover, on the `board` that each move leaves."""
        position, rules = self.position, self.game.rules
        values, target, kinds = position.values, rules.target, len(rules.pack)
        # (squares, kinds, kinds): whether two cards take a piece on a square home.
        pairs = values[:, None] + values
        squares = position.squares[:, None, None]
        to_home = ((squares + pairs == target) & (squares < target)).reshape(target + 1, -1)

        unseen, pool = position.unseen[:, None], position.unseen.sum()[:, None]
        next_cards, previous_cards = position.cards_left[:, 1:2], position.cards_left[:, -1:]

        def count(cards: Tensor) -> Tensor:
            return (cards * unseen).sum()

        # (actions, kinds): what the next player can do on each action's card.
        their_pairs = (position.board[:, 1] @ to_home).reshape(kinds, kinds) > 0
        home = self.card @ their_pairs
        their_room = (target - position.pieces[:, 1, 0])[:, None, None]
        forward = (their_room >= self.card @ pairs) & (self.card @ pairs > 0)
        next_home = goes_on * (1 - self._chance_of_none(pool, count(home), next_cards))
        on_last = position.board[:, 1:2, target].equals(rules.pieces - 1)

        # (actions, kinds held, kinds on top): what the mover can do next time.
        held = (position.hand[:, None] - self.card > 0)[..., None]
        own_pairs = (board @ to_home).reshape(self.game.action_count, kinds, kinds) > 0
        room = ((board > 0) * (target - position.squares)).max()[..., None][..., None]
        plays_again = goes_on & (position.hand.sum() > 1)[:, None]
        lets_home = (held & own_pairs).any(2) & (unseen > 0) & plays_again[..., None]
        lets_forward = (held & (room >= pairs) & (pairs > 0)).any(2)
        helpful, replies = count(lets_home), count(lets_home & home)
        return {
            "next_home": next_home,
            "next_finishes": next_home * on_last,
            "next_stuck": goes_on * self._chance_of_none(pool, count(forward), next_cards),
            "home_after": lets_home,
            "home_share": helpful / pool.at_least(1),
            "home_forced": plays_again * self._chance_of_none(pool, pool - helpful, previous_cards),
            "home_reply": plays_again * (1 - self._chance_of_none(pool, replies, next_cards)),
            "forward_share": plays_again * count(lets_forward) / pool.at_least(1),
        }

    def _chance_of_none(self, pool: Tensor, wanted: Tensor, hand_size: Tensor) -> Tensor:
        rules = self.game.rules
        width = rules.hand_size + 1
        ways = PackedRules(self.game.constants).ways[: sum(rules.pack.values()) + 1, :width].ravel()
        hands = look_up(ways, pool * width + hand_size).at_least(1)
        return look_up(ways, (pool - wanted) * width + hand_size) / hands
