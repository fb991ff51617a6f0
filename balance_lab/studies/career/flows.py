"""What runs brought in and took out of one currency, by cause."""

from collections.abc import Mapping
from typing import TypeAlias

from balance_lab.studies.career.amounts import Floats

# `bonus` is for a first clear. `reset_pay` and `wiped` are what a prestige reset gives and takes.
SOURCES = ("pay", "bonus", "sales", "reset_pay")
SINKS = ("upkeep", "shopping", "wiped")

Flow: TypeAlias = dict[str, Floats]  # without the causes that a game does not have


def total_of(flow: Mapping[str, Floats], causes: tuple[str, ...]) -> Floats:
    first, *others = (flow[cause] for cause in causes if cause in flow)
    return sum(others, first)
