"""The ways to play a game. Each turns a batch of rows into outcomes."""
