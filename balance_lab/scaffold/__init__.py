"""`init`: what it finds in a game, and the files that it writes."""
