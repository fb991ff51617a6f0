"""`gate`: the sign-off, with a file for each of its checks."""
