"""`disttest`: a game's draws against what it declares."""
