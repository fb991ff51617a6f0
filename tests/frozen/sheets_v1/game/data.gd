const FOES = {"rat": {"hp": 3, "crit": 0.125}, "wolf": {"hp": 22, "crit": 0.5}}
