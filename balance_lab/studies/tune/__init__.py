"""`tune`: the search for a fix, and its confirmation."""
