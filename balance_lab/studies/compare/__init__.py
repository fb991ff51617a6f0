"""`compare`: two versions of a game."""
