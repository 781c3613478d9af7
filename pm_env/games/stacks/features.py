"""Describing each Number Stacks move by what it leaves. `records.py` says what each field means.

A wrong move is described as if it were allowed: what it costs is for the network to learn.
"""

from pm_env.core import squash
from pm_env.games.stacks.engine import (
    card_in_question,
    cards_held,
    clockwise,
    fits_centre,
    receiver,
    top,
)
from pm_env.games.stacks.records import (
    BLANK,
    CENTRE,
    FACE_DOWN,
    FACE_UP,
    GIVE,
    KEEP,
    UPCOMING,
    UPCOMING_FACE_UP,
    PackedRules,
    State,
)
from pm_env.games.stacks.rules import MAX_CARDS
from pm_env.jit import ActionList, Vector, Vectors, compiled


@compiled
def wait(rules: PackedRules, state: State, card: int, played: int) -> float:
    """1 / (1 + the cards that must reach the centre before this one), once `played` is there."""
    copies = state.placed[card] + (card == played)
    missing, below = 0, card - rules.step
    while below > 0 and state.placed[below] + (below == played) <= copies:
        missing += 1
        below -= rules.step
    return 1 / (1 + missing)


@compiled
def upcoming_card(rules: PackedRules, state: State, action: int, player: int, slot: int) -> int:
    """One of a player's upcoming cards once the action is played, or BLANK if none is known."""
    up, down = state.sizes[player, FACE_UP], state.sizes[player, FACE_DOWN]
    if player == state.to_move:
        up -= state.source == FACE_UP
        down -= state.source == FACE_DOWN
        gains = action == KEEP
    else:
        gains = action >= GIVE and player == receiver(rules, state, action)

    if slot < UPCOMING_FACE_UP:
        height = up + gains - 1 - slot
    elif slot - UPCOMING_FACE_UP < down:
        return max(int(state.stacks[player, FACE_DOWN, down - 1 - slot + UPCOMING_FACE_UP]), BLANK)
    else:
        # After the face-down cards come the earliest discards.
        height = slot - UPCOMING_FACE_UP - down
    if gains and height == up:
        return card_in_question(state)
    return int(state.stacks[player, FACE_UP, height]) if 0 <= height < up else BLANK


@compiled
def describe_gift(rules: PackedRules, state: State, action: int, row: Vector) -> None:
    at, target = rules.move_at, receiver(rules, state, action)
    covered, held = top(state, target, FACE_UP), cards_held(state, target)
    fewest = MAX_CARDS
    for seats_on in range(1, rules.players):
        fewest = min(fewest, cards_held(state, clockwise(rules, state.to_move, seats_on)))
    row[at.target_allows] = rules.goes_on[card_in_question(state), covered]
    row[at.target_lead] = squash(held - cards_held(state, state.to_move), 10)
    row[at.target_gap] = fewest / held
    row[at.target_near] = 1 / held
    if covered != BLANK:
        row[at.covered_wait] = wait(rules, state, covered, BLANK)
        row[at.covered_reach] = rules.reach[covered]


@compiled
def describe_moves(rules: PackedRules, state: State, actions: ActionList, out: Vectors) -> None:
    at, card = rules.move_at, card_in_question(state)
    for index in range(len(actions)):
        row, action = out[index], actions[index]
        row[at.action + action] = 1
        row[at.card_fits] = fits_centre(rules, state, card)
        row[at.card_wait] = wait(rules, state, card, BLANK)
        row[at.card_reach] = rules.reach[card]
        if action >= GIVE:
            describe_gift(rules, state, action, row)

        played = card if action == CENTRE else BLANK
        # `reach` holds the top cards themselves until the last loop.
        tops = row[at.reach :]
        for place in range(rules.players):
            player = clockwise(rules, state.to_move, place)
            tops[place] = upcoming_card(rules, state, action, player, 0)
        for place in range(rules.players):
            player = clockwise(rules, state.to_move, place)
            for slot in range(UPCOMING):
                upcoming = upcoming_card(rules, state, action, player, slot)
                if upcoming == BLANK:
                    continue
                outlets = 0
                for other in range(rules.players):
                    outlets += (other != place) & rules.goes_on[upcoming, int(tops[other])]
                cell = place * UPCOMING + slot
                row[at.known + cell] = 1
                row[at.wait + cell] = wait(rules, state, upcoming, played)
                row[at.outlets + cell] = outlets / (rules.players - 1)
                row[at.onto_mover + cell] = (place > 0) & rules.goes_on[upcoming, int(tops[0])]
        for place in range(rules.players):
            tops[place] = rules.reach[int(tops[place])]
