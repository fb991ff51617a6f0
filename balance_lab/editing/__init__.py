"""The commands that read and change a game's numbers, and play nothing."""
