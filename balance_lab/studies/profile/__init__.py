"""`profile`: where the time of one run in Godot goes."""
