"""Drafts a bot: guesses read from a game's files, checked in a few runs, and written out."""
