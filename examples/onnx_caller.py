"""Ask an exported bot for a move, with nothing but onnxruntime and NumPy.

pm-env export champion --format onnx --out bot.onnx
python onnx_caller.py bot.onnx
"""

import sys

import numpy as np
import onnxruntime

# Two-player Plus & Minus. Lists over players are in seat order, and cards are padded with 0.
hand, played = [-3, 2, 2, 3, 4, 5, 5, 7, 13, 20], [4, 3, 5]
position = {
    "seat": 1,
    "hand": hand + [0] * (11 - len(hand)),
    "pieces": [[0, 0, 0, 12], [0, 0, 0, 7]],
    "played": played + [0] * (22 - len(played)),
    "totals": [0, 0],
    "game_number": 1,
    "games": 5,
}

session = onnxruntime.InferenceSession(sys.argv[1])
batch = {name: np.array([value], np.int32) for name, value in position.items()}
[probabilities], [moves] = session.run(["probabilities", "moves"], batch)
if not probabilities.any():
    sys.exit("this position is impossible, or the game is over")
card, origin, reached = moves[probabilities.argmax()]
print(f"play {card:+}:", "nothing moves" if origin < 0 else f"{origin} to {reached}")
