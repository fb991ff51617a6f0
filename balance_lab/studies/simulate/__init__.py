"""`simulate`: the matrix against its bands."""
