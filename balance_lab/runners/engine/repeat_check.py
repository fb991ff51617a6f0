"""Checks that a run repeats, and names the likely cause when it does not."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from balance_lab.errors import RunError
from balance_lab.plan.targets import OF_THE_PLAYER
from balance_lab.runners.engine.pool import Pool
from balance_lab.runners.engine.records import Record, is_broken, outcome_part
from balance_lab.runners.engine.worker import Job

Suspects = Mapping[str, Sequence[tuple[str, int]]]

SLOW_SECONDS = 0.5
_MANY = 16
_QUICK_SECONDS = 5.0
# What a run can meet that its seed does not decide.
_SUSPECTS = {
    "randomize": re.compile(rb"^[^#\n]*\brandomize\s*\(", re.MULTILINE),
    "generator": re.compile(rb"^[^#\n]*\bRandomNumberGenerator\.new\b", re.MULTILINE),
    "clock": re.compile(rb"^[^#\n]*\bTime\.get_(?:ticks|\w+_from_system)", re.MULTILINE),
    "thread": re.compile(rb"^[^#\n]*\b(?:Thread\.new|WorkerThreadPool\.|load_threaded)", re.M),
    "counter": re.compile(rb"^[^#\n]*\bget_(?:\w+_frames|instance_id)\b", re.M),
}
_ADVICE = {
    "randomize": "randomize() throws the run's seed away. Godot 4 needs no such call; or seed "
    "that generator again from the bot",
    "generator": "a generator of the game's own may have no seed. Seed it from the bot, with "
    "run.seed_generators(holder) or run.stream_seed(name)",
    "clock": "the real clock differs each time. Add up delta instead",
    "thread": "threads do not end in the same order each time",
    "counter": "frame counts and instance ids go on rising from run to run",
}
_ISOLATE = 'Set `isolation = "process"` under [engine] to give each run a new process.'
_NO_SHORTCUTS = "Or a shortcut changed it. Set `shortcuts = false` under [engine] to take none."
_OPT_OUT = (
    "To play on regardless, set `repeat_check = false` under [engine]. The same command will then "
    "give different figures, and `replay` will not show the run that was counted."
)


class RepeatError(RunError):
    """A seed does not decide a run."""

    def __init__(self, message: str, causes: Sequence[str] = ()) -> None:
        super().__init__(message, hint="\n".join([*causes, _OPT_OUT]))
        self.causes = causes


def check_repeats(
    pool: Pool, jobs: Sequence[Job], suspects: Callable[[], Suspects], *, resets: bool
) -> tuple[dict[int, Record], bool]:
    """Plays one job after another and in a game just launched. Quick ones also go in other orders.

    Returns their records by index, and whether any could be compared.
    """
    began, last = time.monotonic(), len(jobs) - 1
    (launched,), played = pool.play_apart([[_at_launch(jobs[last])], [jobs[0], jobs[last]]])
    records = {0: played[0], last: played[1]}
    # A reset that is always wrong in the same way repeats perfectly, but differs from a launch.
    if "lost" not in played[1]:
        _compare_with_launch(pool, jobs[last], played[1], launched, suspects)
    is_compared = not (is_broken(played[1]) or is_broken(launched))
    if is_compared and are_slow(played):
        return records, True
    order = [last, last // 2, 0, last // 2]
    for row, record in zip(order, pool.play_apart([[jobs[row] for row in order]])[0], strict=True):
        if difference := _difference(records.setdefault(row, record), record):
            raise _diagnosis(pool, jobs[row], difference, suspects())
    # A bare win or loss agrees by chance half the time, so take more where they come cheap.
    bare = all(is_bare(record) for record in records.values())
    if bare and len(jobs) > len(records) and time.monotonic() - began < _QUICK_SECONDS:
        records |= _play_both_ways(pool, jobs, _MANY, suspects)
    sound = [row for row, record in records.items() if not is_broken(record)]
    if resets and sound and not is_compared:
        check_against_launch(pool, jobs[sound[0]], records[sound[0]], suspects)
    return records, bool(sound)


def are_slow(records: Iterable[Record]) -> bool:
    """Whether each run takes longer than a launch does."""
    return all(record.get("seconds", 0) > SLOW_SECONDS for record in records)


def spread(rows: Sequence[int], count: int) -> list[int]:
    """At most this many, from the first to the last."""
    chosen = (rows[step * (len(rows) - 1) // (count - 1)] for step in range(count))
    return list(dict.fromkeys(chosen))


def check_against_launch(
    pool: Pool, job: Job, record: Record, suspects: Callable[[], Suspects]
) -> None:
    """Plays a run again in a new process, with no reset before it and no shortcut."""
    ((launched,),) = pool.play_apart([[_at_launch(job)]])
    _compare_with_launch(pool, job, record, launched, suspects)


def _at_launch(job: Job) -> Job:
    return replace(job, at_launch=True, shortcuts=())


def _compare_with_launch(
    pool: Pool, job: Job, record: Record, launched: Record, suspects: Callable[[], Suspects]
) -> None:
    if is_broken(record) and not is_broken(launched):
        failure = record["failure"]
        raise RunError(
            f"a run breaks after a reset, but not in a game just launched: {failure['message']}",
            file=failure["file"],
            line=failure["line"],
            hint=_ISOLATE,
        )
    if difference := _difference(record, launched):
        raise _diagnosis(pool, job, difference, suspects())


def find_suspects(folder: Path, names: Collection[str]) -> Suspects:
    """The places in a project that could keep a run from repeating, by kind."""
    return {kind: places(folder, names, pattern) for kind, pattern in _SUSPECTS.items()}


def places(folder: Path, names: Iterable[str], pattern: re.Pattern[bytes]) -> list[tuple[str, int]]:
    found = []
    for name in sorted(names, key=lambda name: (name.startswith("addons/"), name)):
        if name.endswith(".gd"):
            content = (folder / name).read_bytes()
            found += [
                (f"res://{name}", content.count(b"\n", 0, match.start()) + 1)
                for match in pattern.finditer(content)
            ]
    return found


def listed(found: Sequence[tuple[str, int]]) -> str:
    return ", ".join(f"{file}:{line}" if line else file for file, line in found[:5])


def is_bare(record: Record) -> bool:
    measured = record.get("metrics", {}).keys() - set(OF_THE_PLAYER)
    return not is_broken(record) and not record.get("time") and not measured


def _play_both_ways(
    pool: Pool, jobs: Sequence[Job], count: int, suspects: Callable[[], Suspects]
) -> dict[int, Record]:
    rows = spread(range(len(jobs)), count)
    chosen = [jobs[row] for row in rows]
    forwards, backwards = pool.play_apart([chosen, chosen[::-1]])
    for job, first, second in zip(chosen, forwards, reversed(backwards), strict=True):
        if difference := _difference(first, second):
            raise _diagnosis(pool, job, difference, suspects())
    return dict(zip(rows, forwards, strict=True))


def _difference(first: Record, second: Record) -> str:
    if is_broken(first) or is_broken(second):
        return ""  # it is reported as broken, which says more
    one, other = _flat(first), _flat(second)
    for name in one | other:
        if one.get(name) != other.get(name):
            return f"{name} was {one.get(name)} and then {other.get(name)}"
    return ""


def _flat(record: Record) -> dict[str, object]:
    flat: dict[str, object] = {"timed_out": bool(record["status"])}
    for key, value in outcome_part(record).items():
        if isinstance(value, dict):
            flat |= {f"{key}.{name}": entry for name, entry in value.items()}
        else:
            flat[key] = value
    return flat


def _diagnosis(pool: Pool, job: Job, difference: str, suspects: Suspects) -> RunError:
    alone = [records[0] for records in pool.play_apart([[_at_launch(job)]] * 3)]
    if any(_difference(alone[0], other) for other in alone[1:]):
        causes = _causes(suspects, "randomize", "generator", "clock", "thread") or [
            "Look for what waits on real time, such as a video, or reads a file by a fixed path."
        ]
    else:
        causes = [
            "It does repeat in a new process, so it seems to depend on the runs before it, or on "
            f"something that a reset does not put back as at a launch. {_ISOLATE}",
            *([_NO_SHORTCUTS] if job.shortcuts else []),
            *_causes(suspects, "counter", "randomize", "generator", "clock"),
        ]
    return RepeatError(
        f"a run does not repeat: at level {job.setup['level']}, style {job.setup['style']}, "
        f"seed {job.seed}, {difference}",
        causes,
    )


def _causes(suspects: Suspects, *kinds: str) -> list[str]:
    return [
        f"Likely cause: {_ADVICE[kind]}. See {listed(suspects[kind])}"
        for kind in kinds
        if suspects[kind]
    ]
