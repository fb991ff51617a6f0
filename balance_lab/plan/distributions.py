"""The plan's [distribution.NAME] sections: what to draw from, and where the game declares it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from balance_lab.gamedata.extraction import Place
from balance_lab.gamedata.weighted_table import WEIGHT
from balance_lab.plan.document import Document

SOURCES = ("roll", "tag", "metric", "pulls")
LAWS = ("weights", "uniform", "mean", "chance")
_WITH_PITY = ("hit", "chance")
# A key means something only beside one of these.
_NEEDS = {
    "args": ("roll",),
    "pick": ("roll",),
    **dict.fromkeys(("level", "style", "input", "loadout"), ("tag", "metric", "pulls")),
    "weight": ("weights",),
    "names": ("weights", "uniform"),
    "mean": ("sd",),
    "sd": ("mean",),
    "rounding": ("mean",),
    "hit": ("weights", "uniform", "chance"),
    "pulls": _WITH_PITY,
    "out_of": ("chance", "soft_step"),
    "guarantee_at": _WITH_PITY,
    "soft_from": ("soft_step",),
    "soft_step": ("soft_from",),
}


@dataclass(frozen=True)
class Distribution:
    """One [distribution.NAME]. Its sources and laws are addresses or names, as written."""

    name: str
    source: str  # one of SOURCES
    law: str  # one of LAWS
    document: Document
    roll: str = ""
    args: Mapping[str, Any] = field(default_factory=dict)
    pick: str = ""
    tag: str = ""
    metric: str = ""
    pulls: str = ""
    level: str | int | None = None
    style: str | None = None
    input: str | None = None
    loadout: str | None = None
    weights: str = ""
    weight: str | int = WEIGHT
    names: str | int | None = None
    uniform: str | list[str] = ""
    mean: str = ""
    sd: str = ""
    rounding: str = "round"
    chance: str = ""
    out_of: float = 1
    hit: str | int | list[str | int] | None = None
    guarantee_at: str = ""
    soft_from: str = ""
    soft_step: str = ""
    draws: int | None = None

    def place(self, *key: str) -> Place:
        return self.document.place("distribution", self.name, *key)


def read_distributions(document: Document) -> dict[str, Distribution]:
    return {
        name: _read(document, name, table)
        for name, table in document.section("distribution").items()
    }


def _read(document: Document, name: str, table: Mapping[str, Any]) -> Distribution:
    at = ("distribution", name)
    for key, partners in _NEEDS.items():
        if key in table and not table.keys() & partners:
            raise document.error((*at, key), f"'{key}' needs {' or '.join(partners)} beside it")
    chosen = []
    for choices, purpose in ((SOURCES, "what to draw"), (LAWS, "what the game declares")):
        found = [key for key in choices if key in table]
        if len(found) != 1:
            message = f"distribution.{name} needs exactly one of {', '.join(choices)}"
            raise document.error(at, message, f"It says {purpose}.")
        chosen += found
    if pity := sorted(table.keys() & {"guarantee_at", "soft_from"}):
        if not table.keys() & _WITH_PITY:
            raise document.error((*at, pity[0]), "pity needs hit or chance beside it")
        if chosen[0] in ("tag", "metric"):
            raise document.error(
                (*at, pity[0]),
                "each run starts afresh, so one draw a run never meets pity",
                'Let a run pull until it hits and report the count: pulls = "METRIC".',
            )
    return Distribution(name, chosen[0], chosen[1], document, **table)
