"""`calibrate`: the model against the game."""
