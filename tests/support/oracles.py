"""Both games written plainly from their rule books. Nothing here shares code with the engines."""

from collections import Counter

PACK = {2: 7, 3: 7, 4: 7, 5: 7, 7: 2, 9: 2, 11: 2, 13: 2, 15: 2, 20: 1}
PACK |= {-1: 1, -3: 1, -5: 1, -7: 1, -9: 1}


def piece_moves(board, amount, target=25):
    """Every (from, to) that an amount allows. With none, the card is played and nothing moves."""
    moves = set()
    for square in board:
        reached = square + amount
        if square == target or amount == 0:
            continue
        if reached > target or reached <= 0:
            if square != 0:
                moves.add((square, 0))
        elif reached == target or reached not in board:
            moves.add((square, reached))
    return moves


def moved(board, origin, reached):
    after = list(board)
    after[after.index(origin)] = reached
    return sorted(after)


def board_score(board, target=25, home=50, start=-20):
    return sum(home if square == target else start if square == 0 else square for square in board)


class PlusMinusGame:
    """One game, from a fresh deal."""

    def __init__(self, rules, position):
        self.rules = rules
        self.hands = [list(hand) for hand in position["hands"]]
        self.boards = [[0] * rules["pieces"] for _ in self.hands]
        self.to_move = position["to_move"]
        self.played = []
        self.over = False
        pack = Counter({int(card): copies for card, copies in rules["pack"].items()})
        assert Counter(card for hand in self.hands for card in hand) <= pack
        assert {len(hand) for hand in self.hands} == {rules["hand_size"]}

    def legal_moves(self):
        moves = []
        for card in set(self.hands[self.to_move]):
            if not self.played and card <= 0:
                continue
            amount = card + (self.played[-1] if self.played else 0)
            paths = piece_moves(self.boards[self.to_move], amount, self.rules["target"])
            moves += [{"card": card, "from": a, "to": b} for a, b in paths or [(None, None)]]
        return moves

    def play(self, move):
        seat = self.to_move
        self.hands[seat].remove(move["card"])
        self.played.append(move["card"])
        if move["from"] is not None:
            self.boards[seat] = moved(self.boards[seat], move["from"], move["to"])
        self.to_move = (seat + 1) % len(self.hands)
        self.over = self.anyone_finished() or not any(self.hands)

    def scores(self):
        numbers = [self.rules[key] for key in ("target", "home_points", "start_points")]
        return [board_score(board, *numbers) for board in self.boards]

    def length(self):
        return len(self.played)

    def anyone_finished(self):
        return any(set(board) == {self.rules["target"]} for board in self.boards)

    def seen_by(self, seat):
        return {"hand": sorted(self.hands[seat]), "pieces": self.boards, "played": self.played}


class Card:
    def __init__(self, value):
        self.value = value
        self.shown = False


class StacksGame:
    """One game, from a fresh deal."""

    def __init__(self, rules, position):
        self.rules = rules
        self.down = [[Card(value) for value in stack] for stack in position["face_down"]]
        self.up = [[] for _ in self.down]
        self.centre = []
        self.to_move = position["to_move"]
        self.placements = 0
        self.over = False
        dealt = Counter(card.value for stack in self.down for card in stack)
        assert dealt == dict.fromkeys(range(1, rules["highest"] + 1), rules["sets"])
        # Dealing one at a time from the leader leaves any spare cards with the first seats.
        sizes = [len(self.down[seat]) for seat in [self.to_move, *self.others()]]
        assert sizes == sorted(sizes, reverse=True) and sizes[0] - sizes[-1] <= 1
        self.step_one()

    def others(self):
        players = len(self.down)
        return [(self.to_move + step) % players for step in range(1, players)]

    def fits_centre(self, value):
        return value <= self.rules["step"] or value - self.rules["step"] in self.centre

    def takers(self, value):
        giving, seats = self.rules["giving"], []
        for seat in self.others():
            if not self.up[seat]:
                continue
            top = self.up[seat][-1].value
            if giving == "neighbours":
                fits = top in (value - 1, value + 1)
            elif giving == "factors":
                fits = max(top, value) % min(top, value) == 0
            elif giving == "equal":
                fits = top == value
            else:
                fits = giving != "none" and [value, top] in giving
            if fits:
                seats.append(seat)
        return seats

    def step_one(self):
        up = self.up[self.to_move]
        if up and (
            self.rules["mistakes"] or self.fits_centre(up[-1].value) or self.takers(up[-1].value)
        ):
            self.source, self.stack = "face_up", up
        else:
            self.step_two()

    def step_two(self):
        seat = self.to_move
        if not self.down[seat]:
            self.down[seat], self.up[seat] = self.up[seat][::-1], []
        self.source, self.stack = "face_down", self.down[seat]
        self.stack[-1].shown = True

    def right_moves(self):
        value = self.stack[-1].value
        gifts = [{"to": "player", "seat": seat} for seat in self.takers(value)]
        if self.fits_centre(value):
            return [{"to": "centre"}, *gifts]
        return gifts if gifts and self.rules["must_give"] else [{"to": "keep"}, *gifts]

    def legal_moves(self):
        if not self.rules["mistakes"]:
            return self.right_moves()
        gifts = [{"to": "player", "seat": seat} for seat in self.others()]
        return [{"to": "keep"}, {"to": "centre"}, *gifts]

    def play(self, move):
        seat, right = self.to_move, move in self.right_moves()
        if right and move["to"] == "keep" and self.source == "face_up":
            self.step_two()
            return
        card = self.stack.pop()
        if not right:
            for other in self.others():
                self.down[seat].append((self.down[other] or self.up[other]).pop())
        if not right or move["to"] == "keep":
            self.up[seat].append(card)
            self.to_move = self.others()[0]
        elif move["to"] == "player":
            self.up[move["seat"]].append(card)
        else:
            if card.value > self.rules["step"]:
                self.centre.remove(card.value - self.rules["step"])
            self.centre.append(card.value)
        self.placements += 1
        self.over = self.anyone_finished() or self.placements == self.rules["max_moves"]
        if not self.over:
            self.step_one()

    def scores(self):
        return [-len(up + down) for up, down in zip(self.up, self.down, strict=True)]

    def length(self):
        return self.placements

    def anyone_finished(self):
        return 0 in self.scores()

    def seen_by(self, seat):
        return {
            "card": None if self.over else self.stack[-1].value,
            "source": None if self.over else self.source,
            "centre": sorted(self.centre),
            "face_up": [[card.value for card in stack] for stack in self.up],
            "face_down": [[c.value if c.shown else None for c in stack] for stack in self.down],
            "moves_left": self.rules["max_moves"] - self.placements,
        }


ORACLES = {"plus_minus": PlusMinusGame, "stacks": StacksGame}
