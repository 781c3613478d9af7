"""Bots that are a policy: a bot file's network, or a user's own function or module."""

from abc import abstractmethod

from pm_agents.bots.bot import Bot, Decisions
from pm_agents.network import Network
from pm_agents.policies import Evaluator
from pm_env import Batch, InputError
from pm_env.core import Game
from pm_env.envs import Policy
from pm_env.jit import Actions, Generators, Rows


class PolicyBot(Bot):
    """Plays a policy's best move, or with a temperature, samples from it."""

    def __init__(self, name: str, temperature: float = 0.0, seed: int | None = None) -> None:
        super().__init__(name, seed)
        self.temperature = temperature
        self._last: tuple[Game, Evaluator] | None = None

    @abstractmethod
    def _policy_for(self, game: Game) -> tuple[Policy, Game]:
        """The policy, and the game that it was trained on."""

    def evaluator(self, game: Game) -> Evaluator:
        if (last := self._last) is None or last[0] is not game:
            policy, trained = self._policy_for(game)
            try:
                seen = game.as_played_by(trained)
            except InputError as error:
                raise InputError(f"{self.name} cannot play this game: {error}") from None
            last = self._last = game, Evaluator(self.name, policy, seen)
        return last[1]

    def network(self, game: Game) -> Network | None:
        policy = self._policy_for(game)[0]
        return policy if isinstance(policy, Network) else None

    def check(self, game: Game) -> None:
        self.evaluator(game)

    def choose(self, batch: Batch, rows: Rows, rngs: Generators) -> Actions:
        return self.evaluator(batch.game).ask(batch, rows).actions(rngs, self.temperature)

    def decide(self, batch: Batch, rows: Rows, rngs: Generators) -> Decisions:
        answer = self.evaluator(batch.game).ask(batch, rows)
        return Decisions(
            answer.actions(rngs, self.temperature), answer.chances(self.temperature or 1)
        )


class SinglePolicyBot(PolicyBot):
    """One policy, for one game."""

    trained_game: Game

    def __init__(
        self,
        name: str,
        policy: Policy,
        game: Game,
        temperature: float = 0.0,
        seed: int | None = None,
    ) -> None:
        super().__init__(name, temperature, seed)
        self.policy, self.trained_game = policy, game
        self.ignores_batching = isinstance(policy, Network)

    def _policy_for(self, game: Game) -> tuple[Policy, Game]:
        return self.policy, self.trained_game


class NetworkBot(SinglePolicyBot):
    def __init__(
        self, name: str, network: Network, temperature: float = 0.0, seed: int | None = None
    ) -> None:
        super().__init__(name, network, network.game, temperature, seed)
