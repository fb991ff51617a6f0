"""One run's result as plain JSON values: checked on the way in, and made into columns at last."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, TypeAlias

import numpy as np

from balance_lab.errors import RunError, suggest
from balance_lab.plan.targets import OF_THE_PLAYER
from balance_lab.runners.base import Column, Failure, Outcomes, Status
from balance_lab.runners.choosing import PROGRESS, PlayersNeededError
from balance_lab.runners.engine.choice_codec import log_of
from balance_lab.runners.engine.process import failure_at
from balance_lab.runners.maps import ReportedMap, run_metrics

Record: TypeAlias = dict[str, Any]

_KEYS = ("won", "grade", "time", "metrics", "tags", "carry", "timed_out", PROGRESS)
_ON_THE_SIDE = (
    "errors",
    "habits",
    "written",
    "choices",
    "reads",
    "files",
    "seconds",
    "shortcuts",
    "next_draw",
)


def broken(failure: Failure) -> Record:
    return {"status": Status.BROKEN.value, "failure": asdict(failure)}


def is_broken(record: Record) -> bool:
    return bool(record["status"] == Status.BROKEN)


def outcome_part(record: Record) -> Record:
    """Without what was noticed on the side, which may depend on the runs before it."""
    return {key: value for key, value in record.items() if key not in _ON_THE_SIDE}


def script_failure(reported: Mapping[str, Any]) -> Failure:
    frames = reported["frames"]
    if not frames or frames[0][:2] != [reported["file"], reported["line"]]:
        kind = "script" if reported["file"].endswith(".gd") else "file"
        frames = [[reported["file"], reported["line"], kind], *frames]
    earlier = reported["earlier"] and f"Before that, Godot said: {reported['earlier']}"
    return failure_at(reported["message"], frames, earlier)


def record_of(result: Mapping[str, Any], bot: str) -> Record:
    """What the harness sent, as a record. A malformed outcome makes a broken run."""
    record: Record
    if result["failure"]:
        record = broken(script_failure(result["failure"]))
    elif result.get("untrained"):
        raise PlayersNeededError("the bot chooses, and there are no trained players", file=bot)
    elif "outcome" not in result:
        record = {"status": Status.TIMED_OUT.value}
    elif problem := _problem_with(result["outcome"]):
        record = broken(Failure(f"the bot's outcome {problem}", bot))
    elif result["outcome"].get("timed_out"):
        record = {"status": Status.TIMED_OUT.value}
    else:
        record = {"status": Status.FINISHED.value, **result["outcome"], "ticks": result["ticks"]}
        if "interruptions" in result:
            added = {name: result[name] for name in OF_THE_PLAYER}
            record["metrics"] = added | record.get("metrics", {})
        if PROGRESS in record:
            record["metrics"] = record.get("metrics", {}) | {PROGRESS: record.pop(PROGRESS)}
    if maps := result.get("maps"):  # of any run, as a broken map may be why it did not finish
        record["maps"] = maps
        if record["status"] == Status.FINISHED:
            measured = run_metrics([one["metrics"] for one in maps])
            record["metrics"] = record.get("metrics", {}) | measured
    if "choices" in result:  # it is empty where the policy keeps no log
        record["choices"] = result["choices"]
    if result.get("errors") and not is_broken(record):
        record["errors"] = result["errors"]
    if result.get("notes"):
        record["notes"] = result["notes"]
    return record


def _problem_with(outcome: Any) -> str:
    if not isinstance(outcome, dict):
        return f'must be a Dictionary such as {{"won": true}}, not {_shown(outcome)}'
    for key in outcome:
        if key not in _KEYS:
            return f"has the unknown key '{key}'. {suggest(key, _KEYS)} Numbers go in 'metrics'."
    if not outcome.get("timed_out") and not isinstance(outcome.get("won"), bool):
        return f"needs 'won' to be true or false, not {_shown(outcome.get('won'))}"
    grade, time = outcome.get("grade", 0), outcome.get("time", 0)
    if not _is_number(grade) or grade != int(grade) or not 0 <= grade < 2**31:
        return f"needs 'grade' to be a whole number from 0 up, not {_shown(grade)}"
    if not _is_number(time) or time < 0:
        return f"needs 'time' to be seconds from 0 up, not {_shown(time)}"
    if not _is_number(progress := outcome.get(PROGRESS, 0)) or not 0 <= progress <= 1:
        return f"needs '{PROGRESS}' to be from 0 to 1, not {_shown(progress)}. Use clampf()"
    for group, wanted, fits in (
        ("metrics", "a finite number", _is_number),
        ("tags", "text", lambda value: isinstance(value, str | int | float)),
        ("carry", "a finite number or an array of them", _is_numeric),
    ):
        if not isinstance(entries := outcome.get(group, {}), dict):
            return f"needs '{group}' to be a Dictionary, not {_shown(entries)}"
        for name, value in entries.items():
            if not fits(value):
                return f"needs '{name}' in '{group}' to be {wanted}, not {_shown(value)}"
    return ""


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _is_numeric(value: object) -> bool:
    return all(map(_is_number, value)) if isinstance(value, list) else _is_number(value)


def _shown(value: object) -> str:
    return "null" if value is None else repr(value)[:60]


def _void_untimed(records: Sequence[Record], bot: str) -> Sequence[Record]:
    """Where a bot keeps the time itself, a run that leaves it out did not last 0 seconds."""
    if not any("time" in record and not record["ticks"] for record in records):
        return records
    untimed = broken(Failure("the bot's outcome needs 'time', as its other runs give it", bot))
    return [
        untimed if record["status"] == Status.FINISHED and "time" not in record else record
        for record in records
    ]


def outcomes_of(records: Sequence[Record], bot: str) -> Outcomes:
    records = _void_untimed(records, bot)

    def names(group: str) -> list[str]:
        return sorted({name for record in records for name in record.get(group, ())})

    def entries(group: str, name: str, absent: object) -> list[Any]:
        return [record.get(group, {}).get(name, absent) for record in records]

    def column(key: str, absent: object, dtype: type) -> Column:
        return np.array([record.get(key, absent) for record in records], dtype)

    def reported(key: str) -> bool:
        return any(key in record for record in records)

    return Outcomes(
        status=column("status", 0, np.int8),
        won=column("won", False, np.bool_),
        grade=column("grade", 0, np.int64) if reported("grade") else None,
        time=column("time", 0.0, np.float64) if reported("time") else None,
        metrics={
            name: np.array(entries("metrics", name, math.nan), np.float64)
            for name in names("metrics")
        },
        tags={
            name: np.array([_tag_text(tag) for tag in entries("tags", name, "")], object)
            for name in names("tags")
        },
        carry={name: _carry_column(records, name, bot) for name in names("carry")},
        failures={
            row: Failure(**record["failure"])
            for row, record in enumerate(records)
            if is_broken(record)
        },
        chose=np.array(["choices" in record for record in records], np.bool_),
        choices={
            row: log_of(log) for row, one in enumerate(records) if (log := one.get("choices"))
        },
        maps={
            row: [ReportedMap(**one) for one in record["maps"]]
            for row, record in enumerate(records)
            if "maps" in record
        },
    )


def _tag_text(tag: object) -> str:
    return str(tag).lower() if isinstance(tag, bool) else str(tag)


def _carry_column(records: Sequence[Record], name: str, bot: str) -> Column:
    finished = [row for row, record in enumerate(records) if record["status"] == Status.FINISHED]
    values = [records[row].get("carry", {}).get(name) for row in finished]
    if None in values or len({np.shape(value) for value in values}) > 1:
        raise RunError(f"every run must carry '{name}', and at one length, if any does", file=bot)
    given = np.array(values)
    column = np.zeros((len(records), *given.shape[1:]), given.dtype)
    column[finished] = given
    return column
