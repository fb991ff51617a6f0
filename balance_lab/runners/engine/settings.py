"""The plan's `[engine]` section."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EngineSettings:
    fps: int = 60
    max_time: float = 3600.0  # seconds of play, after which a run has timed out
    hang_timeout: float = 60.0  # real seconds without a tick, after which a run hangs
    isolation: str = "reset"  # or "process": a new Godot for every run
    repeat_check: bool = True
    store_runs: bool = True
    ignore_errors: tuple[str, ...] = ()  # scripts whose errors void no run
    exclude: tuple[str, ...] = ()  # files and folders that are neither copied nor hashed
