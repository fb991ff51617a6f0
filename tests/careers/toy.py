"""A game whose data gives its chances, times and pay outright, so answers can be worked out."""

import json

import numpy as np

from balance_lab.runners.base import Failure, Outcomes, Status
from balance_lab.runners.seeds import mix_many, name_key

CHANCES = (0.9, 0.82, 0.74, 0.66)
GAME = {
    "levels": [
        {"id": n, "chance": chance, "seconds": 60, "pay": 40, "bonus": 20, "top": 0.5, "needs": 0}
        | {"wins": 1, "fault": 0.0}
        for n, chance in enumerate(CHANCES, 1)
    ],
    "shop": [
        {"id": "sword", "prices": [30, 40, 50], "ranks": 3, "after": 0, "edge": 0.0},
        {"id": "boots", "prices": [45, 55, 60], "ranks": 3, "after": 1, "edge": 0.0},
    ],
    "rules": {
        "start": 0,
        "replay_share": 0.8,
        "arena_scale": 1.0,
        "cash_use": 0.5,
        "fee": 0,
        "xp": [100, 200, 400],
    },
}
BINDINGS = """
[runner]
model = "toy"
[catalog.levels]
from = "game.json::levels"
[catalog.shop]
from = "game.json::shop"
[params]
from = "game.json::rules"
[platform]
ships = ["mobile"]
pauses = true
[matrix]
styles = ["afk", "average"]
default_bands = false
[mode.arena]
pay = "metric.currency * param.arena_scale"
"""
CAREER = """
[career]
start_balance = "param.start"
first_clear = "level.bonus"
replay_pay = "metric.currency * param.replay_share"
upkeep = "param.fee"
wins_to_clear = "level.wins"
requires = { grades = "level.needs" }
"""
SHOP = """
[career.shop.shop]
price = "item.prices[owned]"
ranks = "item.ranks"
requires = { cleared = "item.after" }
adds = { edge = "item.edge" }
"""
FILES = {"project.godot": "config_version=5\n", "game.json": json.dumps(GAME, indent=1)}
FAILURE = Failure("index 9 is out of range", "res://rules.gd", 12)


def every_level(field, value):
    return {f"levels[{n}].{field}": value for n in range(len(CHANCES))}


class ToyRunner:
    """A win pays the level's `pay`, and as much xp. `streak` is carried: wins in a row."""

    name = "kernel"

    def __init__(self):
        self.batches = []

    def play(self, data, batch, on_progress=None):
        self.batches.append(batch)

        def level(field):
            rows = [data.catalogs["levels"][setup.level] for setup in batch.setups]
            return np.array([row.children[field].value for row in rows])[batch.setup_of_row]

        def luck(purpose):
            return mix_many(batch.seeds, name_key(purpose)).view(np.uint64) / 2.0**64

        endless = np.array([setup.inputs.get("endless", False) for setup in batch.setups])
        edge = np.array([setup.inputs.get("edge", 0) for setup in batch.setups])
        won = luck("win") < level("chance") + batch.columns.get("edge", edge[batch.setup_of_row])
        broken, cash = luck("fault") < level("fault"), np.full(len(batch), 100.0)
        pay = level("pay") * won * 1.0
        metrics = {"currency": pay, "xp": pay, "cash_gained": cash}
        return Outcomes(
            (broken * Status.BROKEN).astype(np.int8),
            won & ~endless[batch.setup_of_row],
            won * (1 + (luck("grade") < level("top"))),
            level("seconds") * 1.0,
            metrics | {"cash_spent": cash * data.params["cash_use"].value},
            {},
            {"streak": (batch.columns.get("streak", 0) + 1) * won},
            dict.fromkeys(np.flatnonzero(broken).tolist(), FAILURE),
        )

    def out_of_reach(self, games, setups, evidence):
        return [False] * len(setups)

    def notices(self, data):
        return []

    def fingerprint(self, data):
        return "toy"
