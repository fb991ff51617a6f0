"""The public kit for writing models."""

from balance_lab.jit import kernel
from balance_lab.model.declare import (
    Formula,
    capacity,
    carried,
    formula,
    given,
    metric,
    optional,
    tag,
)
from balance_lab.model.lists import Pool, Table
from balance_lab.model.loot import Pity, Weighted
from balance_lab.model.memory import Data, Record
from balance_lab.model.player import Player
from balance_lab.model.run import Model, Run, note
from balance_lab.model.stream import Stream

__all__ = [
    "Data",
    "Formula",
    "Model",
    "Pity",
    "Player",
    "Pool",
    "Record",
    "Run",
    "Stream",
    "Table",
    "Weighted",
    "capacity",
    "carried",
    "formula",
    "given",
    "kernel",
    "metric",
    "note",
    "optional",
    "tag",
]
