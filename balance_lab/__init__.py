"""Tells a Godot 4 developer whether their game is balanced."""
