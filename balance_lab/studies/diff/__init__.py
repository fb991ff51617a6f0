"""`diff`: a real change between two saved results, told from luck."""
