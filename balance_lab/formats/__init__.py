"""Text to values with spans: Godot resource text, GDScript, JSON and CSV."""
