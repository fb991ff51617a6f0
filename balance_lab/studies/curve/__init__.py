"""`curve`: a formula over a range of its arguments."""
