"""The sections of the plan that need no more checking than their schemas give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from balance_lab.notices import Code


@dataclass(frozen=True)
class EngineSettings:
    """The [engine] section: how Godot plays the runs."""

    fps: int = 60
    max_time: float = 3600.0  # seconds of play, after which a run has timed out
    hang_timeout: float = 60.0  # real seconds without a tick, after which a run hangs
    isolation: str = "reset"  # or "process": a new Godot for every run
    repeat_check: bool = True
    shortcuts: bool | Sequence[str] = True  # all, none, or those named
    store_runs: bool = True
    ignore_errors: tuple[str, ...] = ()  # scripts whose errors void no run
    exclude: tuple[str, ...] = ()  # files and folders that are neither copied nor hashed
    seed_all: bool = False  # whether generators that would seed themselves follow the run's seed


@dataclass(frozen=True)
class GateSettings:
    """The [gate] section: what the gate lets pass."""

    allow_defaults: tuple[str, ...] = ()  # patterns of addresses
    calibration_waiver: str = ""
    strict: bool = False  # whether a notice fails the gate
    allow_notices: tuple[Code, ...] = ()


@dataclass(frozen=True)
class Mode:
    """One [mode.KEY]: a way to play the levels."""

    levels: tuple[str, ...] = ()  # none means all
    wins: bool = True
    inputs: Mapping[str, Any] = field(default_factory=dict)
    pay: str | None = None
    requires: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class KnobSettings:
    """One [knob.NAME]: a value that a search may change."""

    address: str
    range: tuple[float, float] | None = None
    step: float | None = None
    level: tuple[str, ...] = ()
