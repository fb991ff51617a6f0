"""`recommend`: what a saved sweep says of each knob."""
