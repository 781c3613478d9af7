"""Beliefs about the other Plus & Minus hands: where they start, and what follows from them."""

from pm_env.games.plus_minus import PlusMinus
from pm_train.onnx_export.plus_minus.moves import Moves
from pm_train.onnx_export.plus_minus.position import Position
from pm_train.onnx_export.plus_minus.rules import chance_of_none, pairs_home, ways
from pm_train.onnx_export.tensor import Tensor, concatenate, where


def prior(game: PlusMinus, position: Position) -> Tensor:
    # (opponents, kinds)
    copies, size = position.unseen[:, None], position.cards_left[:, 1:, None]
    pool = copies.sum()[..., None]
    none = chance_of_none(game, pool, copies, size)
    just_one = copies * ways(game, pool - copies, size - 1) / ways(game, pool, size).at_least(1)
    several = (1 - (none + just_one)) * (copies > 1) * (size > 1)
    return concatenate([1 - none, several]).reshape((game.players - 1) * 2 * len(game.rules.pack))


def believed(
    game: PlusMinus, position: Position, moves: Moves, beliefs: Tensor
) -> dict[str, Tensor]:
    kinds, again = len(game.rules.pack), moves.plays_again
    next_hand = _BelievedHand(beliefs[:, :kinds], position.cards_left[:, 1:2])
    some, several = beliefs[:, -2 * kinds : -kinds], beliefs[:, -kinds:]
    previous_hand, previous = _BelievedHand(some, position.cards_left[:, -1:]), some + several
    # (kinds): the chance that the next player gets home on each.
    danger = 1 - next_hand.none_of(pairs_home(game, position.board[:, 1]))
    # (actions)
    next_home = moves.goes_on * (danger @ moves.card.T)
    helpful = (moves.lets_home * previous[:, None]).sum()
    danger_left = (danger * position.hand).sum()[:, None] - next_home
    return {
        "believed_next_home": next_home,
        "believed_next_finishes": next_home * moves.next_on_last,
        "believed_next_stuck": moves.goes_on * next_hand.none_of(moves.next_forward),
        "believed_home_share": helpful / previous.sum()[:, None].at_least(1e-6),
        "believed_home_forced": again * previous_hand.none_of(~moves.lets_home),
        "believed_home_reply": again * (1 - next_hand.none_of(moves.next_home & moves.lets_home)),
        "least_danger_left": again * where(moves.held, danger[:, None], 1).min(),
        "mean_danger_left": again * danger_left / (position.cards_left[:, :1] - 1).at_least(1),
    }


class _BelievedHand:
    """A hand whose cards are drawn independently, to give each kind its chance of being held."""

    def __init__(self, some: Tensor, size: Tensor) -> None:
        # No feature is about an empty hand, and runtimes differ over 0 ** 0.
        self._size = size.at_least(1)
        self._per_card = 1 - (1 - some) ** (1 / self._size)

    def none_of(self, kinds: Tensor) -> Tensor:
        """(sets): the chance that it has no card of each set, which are (sets, kinds)."""
        return (1 - (kinds * self._per_card[:, None]).sum()).at_least(0) ** self._size
