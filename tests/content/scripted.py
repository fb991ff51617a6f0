"""A runner in plain numpy, for games whose odds are known."""

import numpy as np

from balance_lab.runners.base import Outcomes
from balance_lab.runners.seeds import mix_many


class Scripted:
    """`play_one(data, setup, luck, columns)` gives whether each run is won, and its carry."""

    name = "kernel"

    def __init__(self, play_one):
        self._play_one = play_one

    def play(self, data, batch, on_progress=None):
        luck = (mix_many(batch.seeds, 0) & 0xFFFFFFFF) / 2**32
        won, carry = np.zeros(len(batch), bool), {}
        for number, setup in enumerate(batch.setups):
            rows = batch.setup_of_row == number
            won[rows], carry = self._play_one(data, setup, luck[rows], batch.columns)
        return Outcomes(np.zeros(len(batch), np.int8), won, None, None, {}, {}, carry, {})

    def out_of_reach(self, games, setups, evidence):
        return [False] * len(setups)

    def notices(self, data):
        return []

    def fingerprint(self, data):
        return ""

    def close(self):
        pass
