"""`replay`: one run, told."""
