"""Puts what a request played into the game's history."""

import json
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from balance_lab.gamedata.value import in_json
from balance_lab.jobs.command import Result
from balance_lab.jobs.request import Request
from balance_lab.lab.documents import values_read
from balance_lab.lab.lab import Lab
from balance_lab.plan.lines import KeyPath
from balance_lab.plan.validation import key_name
from balance_lab.results.history.store import Entry, History, PlayedWith
from balance_lab.views.blocks import parts_of
from balance_lab.views.present import present


def keep(result: Result, request: Request, lab: Lab, started: float) -> int:
    """The result's number. The lab must still hold the game as it was before any write."""
    overrides = result.get("overrides", {})
    values = values_read(lab.workspace.game(overrides))
    values |= {at: in_json(value) for at, value in overrides.items() if at not in values}
    played_with = PlayedWith(
        schema_version=1,
        values=values,
        settings=dict(_settings((), lab.plan.document.identity(without="experiment"))),
        options=_options(request, lab),
    )
    view = present(result)
    answer = view.conclusion[0] if view.conclusion else None
    tone: Any = answer.style if answer and answer.style in ("bad", "unsure", "good") else "plain"
    entry = Entry(
        number=0,
        command=result["command"],
        started=datetime.fromtimestamp(started, UTC).isoformat(timespec="seconds"),
        arguments=list(request.words()),
        headline="".join(part.text for part in parts_of(answer.text)) if answer else "",
        tone=tone,
        seed=result["seed"],
        runner=result["runner"],
        total_runs=result["total_runs"],
        what_ifs=len(overrides),
        notices=len(result.get("notices", ())),
    )
    return History(lab.plan.root).keep(result, entry, played_with, started)


def _settings(path: KeyPath, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _settings((*path, key), inner)
    elif isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
        for index, inner in enumerate(value):
            yield from _settings((*path, index), inner)
    else:
        yield key_name(path), json.dumps(value, ensure_ascii=False, default=str)


def _options(request: Request, lab: Lab) -> dict[str, Any]:
    """With addresses that mean the same from any working folder."""
    given = {"command": request.command, **request.arguments, "set": request.overrides}
    given |= {"seed": request.seed, "runner": request.runner}
    for key in ("knobs", "set"):
        texts = given.get(key) or ()
        given[key] = [lab.project.from_here(one) if "::" in one else one for one in texts] or None
    kept = {key: value for key, value in given.items() if value is not None and value is not False}
    options: dict[str, Any] = json.loads(json.dumps(kept, default=str))
    return options
