"""balance_lab.toml: what to extract from a game, who plays it, and what counts as balanced."""
