"""`matchups`: every pick against every other."""
