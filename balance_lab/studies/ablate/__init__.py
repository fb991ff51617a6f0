"""`ablate`: what each item of a loadout is worth."""
