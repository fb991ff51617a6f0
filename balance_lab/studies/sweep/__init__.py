"""`sweep`: the same cells at many values."""
