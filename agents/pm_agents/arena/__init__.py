"""Judging bots: who plays whom, on which deals, and how sure the result is."""
