"""A Number Stacks view as plain text."""

import textwrap
from collections.abc import Sequence
from itertools import groupby

from pm_env.games.stacks import faces
from pm_env.games.stacks.rules import Rules
from pm_env.io import Json
from pm_env.render import columns, listing, result, seat_names

# Past this many dots, a card shows each whole ten as one mark.
_MOST_DOTS = 20
_MOST_PAIRS = 40
_GIVING = {
    "neighbours": "that is one higher or lower",
    "factors": "that is its factor or its multiple",
    "equal": "that equals it",
}


def draw(rules: Rules, view: Json, names: Sequence[str] | None = None) -> str:
    names = seat_names(names, len(view["face_up"]))
    rows = [["", "cards", "face down", "face up", "top card"]]
    for seat, (up, down) in enumerate(zip(view["face_up"], view["face_down"], strict=True)):
        rows.append(
            [
                f"{'>' if seat == view['to_move'] else ' '} {names[seat]}",
                *(str(count) for count in (len(up) + len(down), len(down), len(up))),
                card_text(faces.face_up(rules, view, seat)[-1]) if up else "",
            ]
        )
    runs = [(card, len(list(run))) for card, run in groupby(faces.centre(rules, view))]
    lines = [
        f"Number Stacks. {status(view, names)}",
        "",
        listing("Centre", (card_text(card) + f"x{count}" * (count > 1) for card, count in runs)),
        "",
        *columns(rows, "<>>><"),
    ]
    if view["to_move"] is not None:
        verb = "looks at the face-up" if view["source"] == "face_up" else "turns over"
        lines += [
            "",
            f"{names[view['to_move']]} {verb} {card_text(faces.in_question(rules, view))}",
        ]
    if rules.faces in ("dots", "mixed") and rules.highest > _MOST_DOTS:
        lines.append("Each @ is ten dots.")
    return "\n".join(lines)


def how_to_play(rules: Rules) -> str:
    pairs = ", ".join(f"{card} on {top}" for card, top in rules.giving_pairs()[:_MOST_PAIRS])
    pairs += " and more" * (len(rules.giving_pairs()) > _MOST_PAIRS)
    where = _GIVING.get(str(rules.giving), f"in these pairs: {pairs}")
    starts = "1" if rules.step == 1 else f"1 to {rules.step}"
    sentences = [
        f"Be the first with no cards. Centre stacks start with {starts} and go up by {rules.step}.",
        "A card that fits the centre may not be kept. Your turn ends when you keep a card that "
        "you turned over.",
    ]
    if pairs:
        duty = (
            "Rather than keep a card, you must give it"
            if rules.must_give
            else "You may give a card"
        )
        sentences.append(f"{duty} onto an opponent's top card {where}.")
    if rules.mistakes:
        sentences.append("Break a rule, and every other player hands you a card.")
    return " ".join(sentences)


def status(view: Json, names: Sequence[str]) -> str:
    if view["to_move"] is not None:
        return f"{names[view['to_move']]} to play; moves left: {view['moves_left']:,}"
    held = [len(up + down) for up, down in zip(view["face_up"], view["face_down"], strict=True)]
    return f"{'Time is up' if min(held) else 'Game over'}: {result(names, [-n for n in held])}"


def card_text(card: faces.Card) -> str:
    if card.face != "dots":
        return f"[{faces.word(card.value) if card.face == 'words' else card.value}]"
    tens, ones = divmod(card.value, 10) if card.value > _MOST_DOTS else (0, card.value)
    return f"[{' '.join(textwrap.wrap('@' * tens, 5) + textwrap.wrap('o' * ones, 5))}]"
