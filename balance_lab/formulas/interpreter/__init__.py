"""Runs GDScript in Python, as far as it can be known without the engine."""
