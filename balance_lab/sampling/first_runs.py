"""A look at a few runs before the engine plays for hours, to catch a misspelt name.

It only warns, since a run may leave out any metric or tag. The engine keeps these runs, so the
study that follows does not play them again.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from balance_lab.errors import suggest
from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.plan.targets import WIN_RATE
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Request, play_blocks
from balance_lab.sampling.judging import reported_metrics
from balance_lab.sampling.sample import Of
from balance_lab.sampling.tally import Tally

FIRST_RUNS = 12


def warn_of_unreported(
    lab: Lab, data: GameData, phase: Phase, requests: Sequence[Request[Of]], tag: str | None
) -> None:
    """Plays the first few of these runs in the engine, once for each name in a command."""
    if sum(len(request.runs) for request in requests) <= 2 * FIRST_RUNS:
        return
    wanted: dict[tuple[str, str], list[Request[Of]]] = {}
    for request in requests:
        metrics = sorted({target.metric for target in request.key.targets} - {WIN_RATE})
        for key in [("metric", metric) for metric in metrics] + ([("tag", tag)] if tag else []):
            if request.runs and key not in lab.log.done:
                wanted.setdefault(key, []).append(request)
    tally = Tally()

    def reported(kind: str) -> set[str]:
        return tally.tag_names if kind == "tag" else reported_metrics([tally])

    for (kind, name), where in wanted.items():
        lab.log.done.add((kind, name))
        if name not in reported(kind):
            for block in play_blocks(lab.preview(), data, _spread(where), phase):
                tally.add(block.outcomes, block.first_run)
        if tally.finished and name not in reported(kind):
            lab.remark(unreported(kind, name, reported(kind)))


def unreported(kind: str, name: str, known: Iterable[str]) -> str:
    message = (
        f"the bot has not reported the {kind} '{name}' in its first runs. If it never does, this "
        f"command will end in an error. {suggest(name, sorted(known))}"
    )
    return message.rstrip()


def _spread(requests: Sequence[Request[Of]]) -> list[Request[Of]]:
    count = min(len(requests), FIRST_RUNS)
    chosen = [requests[step * len(requests) // count] for step in range(count)]
    return [replace(request, runs=request.runs[: FIRST_RUNS // count]) for request in chosen]
