"""Playing and following a match in a terminal."""
