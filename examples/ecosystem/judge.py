"""What the training examples share: their game, and a match against a random player."""

import pm_env

# The mini preset is learned in seconds. Leave out `rules` for the full game.
GAME = {"game": "plus_minus", "players": 2, "rules": "mini"}


def report(act, matches=1000):
    """Print the win share of `act(observation, mask)`. An illegal action raises."""
    env, total = pm_env.make_single_seat(**GAME), 0.0
    for seed in range(matches):
        (observation, _), done = env.reset(seed=seed), False
        while not done:
            observation, reward, done, _, _ = env.step(act(observation, env.action_masks()))
        total += (reward + 1) / 2
    print(f"win share against random: {total / matches:.3f} of {matches} matches")
