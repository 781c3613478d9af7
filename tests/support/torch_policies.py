"""Small torch policies of each kind that people write, for the ONNX export."""

import torch
from torch import nn

WIDTH = 16


def perceptron(game):
    return nn.Sequential(
        nn.Linear(game.observation.size, WIDTH),
        nn.BatchNorm1d(WIDTH),
        nn.LayerNorm(WIDTH),
        nn.GELU(),
        nn.Dropout(0.5),
        nn.Linear(WIDTH, game.action_count),
    )


class Recurrent(nn.Module):
    def __init__(self, game, cell=nn.GRU):
        super().__init__()
        self.memory = cell(game.history.size, WIDTH, batch_first=True)
        self.head = nn.Linear(WIDTH + game.observation.size, game.action_count)

    def forward(self, observation, history):
        return 5 * self.head(torch.cat([observation, self.memory(history)[0].mean(1)], 1))


class Transformer(nn.Module):
    """The legal moves attend to each other, and then to the history."""

    def __init__(self, game):
        super().__init__()
        self.move = nn.Linear(game.move_features.size, WIDTH)
        self.turn = nn.Linear(game.history.size, WIDTH)
        layer = nn.TransformerEncoderLayer(WIDTH, 2, WIDTH, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, 1)
        self.attention = nn.MultiheadAttention(WIDTH, 2, batch_first=True)
        self.head = nn.Linear(WIDTH, 1)

    def forward(self, history, action_mask, move_features):
        moves = self.encoder(self.move(move_features), src_key_padding_mask=~action_mask)
        turns = self.turn(history)
        return 5 * self.head(moves + self.attention(moves, turns, turns)[0]).squeeze(-1)


class Embedded(nn.Module):
    """Takes one argument, and pools over all actions, so it sees what the illegal ones hold."""

    def __init__(self, game):
        super().__init__()
        self.levels = nn.Embedding(3, 1)
        self.seen = nn.Linear(game.observation.size, WIDTH)
        self.move = nn.Linear(game.move_features.size, WIDTH)

    def forward(self, x):
        seen = self.levels((torch.as_tensor(x.observation) + 1.25).long()).squeeze(-1)
        moves = self.move(torch.from_numpy(x.move_features))
        past = torch.as_tensor(x.history).sum((1, 2))[:, None] / 50
        context = self.seen(seen) + moves.mean(1) + past
        logits = (moves * context[:, None]).sum(-1)
        return logits.masked_fill(~torch.as_tensor(x.action_mask), -torch.inf)


def function(game):
    """Its weights belong to no module that the export is given."""
    memory = nn.GRU(game.history.size, game.action_count, batch_first=True)
    scale = nn.Parameter(torch.tensor(9.0))
    return lambda x: scale * memory(torch.from_numpy(x.history))[0].mean(1)
