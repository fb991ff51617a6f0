"""Playing a cell with some of its inputs replaced, for studies that cannot use a broken run."""

import dataclasses
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from balance_lab.errors import RunError
from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.runners.base import OnProgress, Outcomes, Setup
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Request, play_blocks

# A runner keeps a whole starting state for each setup of a batch.
SETUPS_AT_ONCE = 1024


def with_inputs(setup: Setup, inputs: Mapping[str, Any]) -> Setup:
    return dataclasses.replace(setup, inputs={**setup.inputs, **inputs})


def play_variants(
    lab: Lab,
    data: GameData,
    setups: Sequence[Setup],
    runs: range,
    phase: Phase,
    on_progress: OnProgress,
) -> Iterator[tuple[int, Outcomes]]:
    """Each setup's index with its outcomes, in order. Many runs come in several parts."""
    for first in range(0, len(setups), SETUPS_AT_ONCE):
        indices = range(first, min(first + SETUPS_AT_ONCE, len(setups)))
        requests = [Request(index, setups[index], runs) for index in indices]
        for index, _, outcomes in play_blocks(lab, data, requests, phase, on_progress):
            if outcomes.failures:
                raise _broken(setups[index], outcomes)
            yield index, outcomes


def _broken(setup: Setup, outcomes: Outcomes) -> RunError:
    failure = outcomes.failures[min(outcomes.failures)]
    inputs = json.dumps(setup.inputs, ensure_ascii=False)
    return RunError(
        f"a run broke: {failure.message}",
        file=failure.file,
        line=failure.line,
        hint=f"It was on level {setup.level}, as {setup.style} on {setup.input_model}, with the "
        f"inputs {inputs}.\n{failure.traceback}".rstrip(),
    )
