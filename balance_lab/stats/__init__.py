"""Intervals, verdicts and tests. Nothing here knows of games."""
