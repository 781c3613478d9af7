"""Beliefs about the other Plus & Minus hands: where they start, and what follows from them."""

from pm_env.core import random_below, random_fraction
from pm_env.games.plus_minus import clues
from pm_env.games.plus_minus.engine import moves_left, piece_and_kind, seat_after
from pm_env.games.plus_minus.features import chance_of_none, home_and_forward
from pm_env.games.plus_minus.records import PackedRules, State
from pm_env.jit import ActionList, Vector, Vectors, compiled, lowest_bit

take_back, describe_clue = clues.take_back, clues.describe_clue
forget_moves, forget_cards = clues.forget_moves, clues.forget_cards


@compiled
def remembers_cards(rules: PackedRules, state: State) -> bool:
    return state.forgotten == 0


@compiled
def prior(rules: PackedRules, state: State, out: Vector) -> None:
    hand, other = state.hands[state.to_move], int(state.to_move)
    pool = rules.pack_size - state.plays + state.forgotten - state.cards_left[state.to_move]
    for place in range(rules.players - 1):
        other = seat_after(rules, other)
        size, chances = state.cards_left[other], out[2 * place * rules.kinds :]
        for kind in range(rules.kinds):
            copies, some, several = state.unplayed[kind] - hand[kind], 0.0, 0.0
            if copies > 0 and size > 0:
                some = 1 - chance_of_none(rules, pool, copies, size)
            if copies > 1 and size > 1:
                just_one = copies * rules.ways[pool - copies, size - 1] / rules.ways[pool, size]
                several = some - just_one
            chances[kind], chances[rules.kinds + kind] = some, several


@compiled
def holdings(rules: PackedRules, state: State, out: Vector) -> None:
    other = int(state.to_move)
    for place in range(rules.players - 1):
        other = seat_after(rules, other)
        held = out[2 * place * rules.kinds :]
        for kind in range(rules.kinds):
            copies = state.hands[other, kind]
            held[kind], held[rules.kinds + kind] = copies >= 1, copies >= 2


@compiled
def _per_card(rules: PackedRules, some: Vector, hand_size: int, out: Vector) -> None:
    """The chance of each kind for one card, were the cards of the hand drawn independently."""
    for kind in range(rules.kinds):
        out[kind] = 1 - (1 - some[kind]) ** (1 / max(hand_size, 1)) if some[kind] > 0 else 0


@compiled
def _sum_over(values: Vector, kinds: int) -> float:
    total = 0.0
    while kinds:
        total += values[lowest_bit(kinds)]
        kinds &= kinds - 1
    return total


@compiled
def _none_of(per_card: Vector, kinds: int, hand_size: int) -> float:
    missed, chance = max(0.0, 1 - _sum_over(per_card, kinds)), 1.0
    for _ in range(hand_size):
        chance *= missed
    return chance


@compiled
def describe_believed(
    rules: PackedRules,
    state: State,
    actions: ActionList,
    beliefs: Vector,
    room: Vector,
    out: Vectors,
) -> None:
    if moves_left(rules, state) == 1:
        return
    at, kinds, seat = rules.move_at, rules.kinds, state.to_move
    hand, follower = state.hands[seat], seat_after(rules, seat)
    next_board, next_size = state.pieces[follower], state.cards_left[follower]
    previous = beliefs[2 * (rules.players - 2) * kinds :]
    previous_size = state.cards_left[seat - 1 if seat > 0 else rules.players - 1]
    next_card, previous_card, danger = room, room[kinds:], room[2 * kinds :]
    _per_card(rules, beliefs, next_size, next_card)
    _per_card(rules, previous, previous_size, previous_card)
    every, on_last = (1 << kinds) - 1, rules.pieces == 1 or next_board[1] == rules.target
    believed_cards = _sum_over(previous, every) + _sum_over(previous[kinds:], every)

    total_danger = 0.0
    for kind in range(kinds):
        if hand[kind]:
            home = home_and_forward(rules, next_board, rules.values[kind])[0]
            danger[kind] = 1 - _none_of(next_card, home, next_size)
            total_danger += danger[kind] * hand[kind]

    for index in range(len(actions)):
        row, card = out[index], piece_and_kind(rules, actions[index])[1]
        if row[at.finishes]:
            continue
        home, forward = home_and_forward(rules, next_board, rules.values[card])
        row[at.believed_next_home] = danger[card]
        row[at.believed_next_finishes] = danger[card] * on_last
        row[at.believed_next_stuck] = _none_of(next_card, forward, next_size)
        if state.cards_left[seat] == 1:
            continue
        lets_home, least, home_after = 0, 1.0, row[at.home_after :]
        for kind in range(kinds):
            lets_home |= int(home_after[kind] > 0) << kind
        left = state.kinds_held[seat] & ~(int(hand[card] == 1) << card)
        while left:
            least = min(least, danger[lowest_bit(left)])
            left &= left - 1
        helpful = _sum_over(previous, lets_home) + _sum_over(previous[kinds:], lets_home)
        row[at.believed_home_share] = helpful / max(believed_cards, 1e-6)
        row[at.believed_home_forced] = _none_of(previous_card, every & ~lets_home, previous_size)
        row[at.believed_home_reply] = 1 - _none_of(next_card, home & lets_home, next_size)
        row[at.least_danger_left] = least
        row[at.mean_danger_left] = (total_danger - danger[card]) / (state.cards_left[seat] - 1)


@compiled
def _holder(rules: PackedRules, state: State, position: int) -> int:
    """Whose card this is, of the unseen ones in order: an opponent's place, or else the pile's."""
    other = int(state.to_move)
    for place in range(rules.players - 1):
        other = seat_after(rules, other)
        position -= state.cards_left[other]
        if position < 0:
            return place
    return int(rules.players - 1)


@compiled
def _odds_of_trade(
    rules: PackedRules, state: State, odds: Vector, place: int, given: int, taken: int
) -> float:
    if place == rules.players - 1:
        return 1.0
    hand = state.hands[(state.to_move + 1 + place) % rules.players]
    gained = odds[(2 * place + hand[taken]) * rules.kinds + taken] if hand[taken] < 2 else 1.0
    lost = odds[(2 * place + hand[given] - 1) * rules.kinds + given] if hand[given] < 3 else 1.0
    return float(gained) / float(lost)


@compiled
def _trade(rules: PackedRules, state: State, place: int, given: int, taken: int) -> None:
    if place < rules.players - 1:
        seat = (state.to_move + 1 + place) % rules.players
        state.hands[seat, given] -= 1
        state.hands[seat, taken] += 1
        state.kinds_held[seat] &= ~(int(state.hands[seat, given] == 0) << given)
        state.kinds_held[seat] |= 1 << taken


@compiled
def exchange(rules: PackedRules, state: State, odds: Vector) -> None:
    cards, count = state.played[state.plays - state.forgotten :], 0
    for place in range(1, rules.players):
        for kind in range(rules.kinds):
            for _ in range(state.hands[(state.to_move + place) % rules.players, kind]):
                cards[count], count = kind, count + 1
    held = count
    for kind in range(rules.kinds):
        spare = state.unplayed[kind]
        for seat in range(rules.players):
            spare -= state.hands[seat, kind]
        for _ in range(spare):
            cards[count], count = kind, count + 1

    for _ in range(4 * held):
        here, there = int(random_below(state.rng, held)), int(random_below(state.rng, count))
        first, second = _holder(rules, state, here), _holder(rules, state, there)
        given, taken = cards[here], cards[there]
        if first == second or given == taken:
            continue
        ratio = _odds_of_trade(rules, state, odds, first, given, taken)
        ratio *= _odds_of_trade(rules, state, odds, second, taken, given)
        if random_fraction(state.rng) < ratio:
            _trade(rules, state, first, given, taken)
            _trade(rules, state, second, taken, given)
            cards[here], cards[there] = taken, given
