"""Plays the real game in headless Godot, through the user's bot."""
