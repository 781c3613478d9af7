"""A whole search with one of our networks, in one compiled call that holds no lock."""

from typing import NamedTuple

import numpy as np

from pm_agents.network import BELIEFS, CRITIC, OUTPUTS, Network, Plans, running
from pm_agents.search import redeals, selection
from pm_agents.search.endgame import Stack, solving
from pm_agents.search.selection import Races
from pm_agents.search.tuning import CUT, MOST_CANDIDATES, MOST_DEALS, NO_CUT, WIN_WEIGHT
from pm_agents.search.utility import utility
from pm_env.core import Constants, Game, Modules, States, per_game, states
from pm_env.jit import ActionList, Floats, Ints, Vector, Vectors, as_module, kernel

_DEAL, _PLAYOUT, _PAST = range(3)


class _Room(NamedTuple):
    """All that a playout needs, besides the rules."""

    plans: Plans
    weights: Vector
    vectors: Vectors
    features: Vectors
    legal: ActionList
    logits: Vector
    points: Ints
    states: States
    stack: Stack
    spread: float
    win_weight: float


def search(game: Game, root: States, network: Network, races: Races, seed: int) -> Vector:
    """Run the race for the mover, and give the network's logits."""
    packed, architecture = network.packed, network.architecture
    held = states.take(root, np.zeros(3, np.int64))
    held["rng"] = np.array([[seed]], np.uint64)
    logits = np.zeros(game.action_count, np.float32)
    room = _Room(
        packed.plans, packed.weights, packed.rooms(1)[0], packed.features(1)[0],
        np.empty(game.action_count, np.int16), logits.copy(), np.empty(game.players, np.int64),
        held, Stack.of(game), float(game.score_spread),
        float(architecture.win_weight if architecture.critic else WIN_WEIGHT),
    )  # fmt: skip
    chain = np.zeros((redeals.VECTORS, (architecture.hand_reader or [0])[-1]), np.float32)
    _kernels(game).search(
        game.constants, races, room, chain, CUT if architecture.critic else NO_CUT,
        np.empty((MOST_DEALS, MOST_CANDIDATES)), np.ones(MOST_DEALS), logits,
    )  # fmt: skip
    return logits


class _Kernels:
    def __init__(self, modules: Modules) -> None:
        engine, network = modules.engine, running(modules)
        solver, dealer = solving(modules), redeals.dealing(modules)

        def play_out(
            constants: Constants, room: _Room, action: int, longest: int
        ) -> tuple[float, int]:
            """Try an action on the deal. Gives its utility for the mover, and the moves played."""
            rules, plan, line = constants[0], room.plans[0], room.states[_PLAYOUT:]
            line[0] = room.states[_DEAL]
            state, seat, moves = line[0], line[0].to_move, 1
            ended = engine.play(rules, state, action)
            while not ended:
                legal = room.legal[: engine.legal_actions(rules, state, room.legal)]
                action = legal[0] if len(legal) == 1 else solver.solve(constants, line, room.stack)
                if action < 0:
                    if moves >= longest:
                        break
                    network.score(
                        constants, line, plan, room.weights, room.vectors, room.states[_PAST:],
                        room.features, legal, room.logits,
                    )  # fmt: skip
                    action = legal[0]
                    for other in legal:
                        action = other if room.logits[other] > room.logits[action] else action
                ended, moves = engine.play(rules, state, action), moves + 1
            for other in range(rules.players):
                room.points[other] = engine.score(rules, state, other)
            worth = utility(state, room.points, ended, room.spread, room.win_weight, seat)
            if not ended and plan.depths[CRITIC]:
                network.judge(constants, line, plan, room.weights, room.vectors)
                worth += room.vectors[OUTPUTS, (seat - state.to_move) % rules.players]
            return worth, moves

        playing = as_module(play_out)

        @kernel
        def search(
            constants: Constants,
            races: Races,
            room: _Room,
            chain: Vectors,
            cut: int,
            results: Floats,
            weights: Floats,
            logits: Vector,
        ) -> None:
            rules, race, root = constants[0], races[0], room.states[_DEAL]
            legal = room.legal[: engine.legal_actions(rules, root, room.legal)]
            network.score(
                constants, room.states, room.plans[0], room.weights, room.vectors,
                room.states[_PAST:], room.features, legal, logits,
            )  # fmt: skip
            moves_left = engine.moves_left(rules, root)
            selection.start(race, legal, logits, rules.players, moves_left, cut)
            deals = selection.next_round(race)
            if deals:
                for index in range(chain.shape[1]):
                    chain[redeals.BELIEFS, index] = room.vectors[BELIEFS, index]
                dealer.first_deal(constants, room.states, chain)
            while deals:
                played = spent = 0
                while played < deals and race.spent + spent < race.budget:
                    dealer.next_deal(constants, room.states, chain, 0)
                    for candidate in range(race.count):
                        if selection.is_racing(race, candidate):
                            action = race.actions[candidate]
                            worth, moves = playing.play_out(constants, room, action, race.longest)
                            results[race.deals + played, candidate] = worth
                            spent += moves
                    played += 1
                selection.finish_round(race, played, spent, results, weights)
                deals = selection.next_round(race)

        self.search = search


_kernels = per_game(_Kernels)
