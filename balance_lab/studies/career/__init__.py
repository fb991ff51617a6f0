"""`career`: whole progressions from a fresh save, which advance in lockstep."""
