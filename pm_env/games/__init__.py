"""The games, alike inside. `pm_env.registry` lists them."""
