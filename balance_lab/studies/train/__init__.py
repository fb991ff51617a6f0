"""`train`: players that learn the choices of a game."""
