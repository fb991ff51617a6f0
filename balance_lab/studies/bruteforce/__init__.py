"""`bruteforce`: a fix from a grid."""
