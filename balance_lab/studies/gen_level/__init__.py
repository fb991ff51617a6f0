"""`gen-level`: a catalog's next row, tuned into its bands."""
