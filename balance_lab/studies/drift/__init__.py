"""`drift`: how the mix of player types moves."""
