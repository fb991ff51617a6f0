"""`mode`: one mode of the game."""
