"""`choices`: what each option of a decision is worth."""
