"""`serve`: a local page for designers, and the server that the editor dock talks to."""
