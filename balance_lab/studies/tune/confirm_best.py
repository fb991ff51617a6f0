"""From a search's winners to a verdict. The winner of a short search may be replaced on the way."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from balance_lab.lab.lab import Lab
from balance_lab.sampling.sample import Bench, Sample
from balance_lab.sampling.subject import Group
from balance_lab.studies.knobs.knob import Number, Point, assignments
from balance_lab.studies.tune.confirmation import ATTEMPTS, ConfirmationAttempt, confirm
from balance_lab.studies.tune.documents import Candidate, Confirmation
from balance_lab.studies.tune.local_fit import Aim, Observation, aim
from balance_lab.studies.tune.scoring import FULL_MARGIN, score
from balance_lab.studies.tune.search import FINAL, Search

HOPELESS_MARGIN = -1.0  # further out than this on the search's own seeds, nothing is confirmed

Winner = tuple[Search, Point]


class Decision(NamedTuple):
    values: dict[str, Number]  # the last that were considered, by address
    confirmation: Confirmation | None
    abandoned: list[Candidate]


def values_of(winners: Iterable[Winner]) -> dict[str, Number]:
    return {at: v for one, point in winners for at, v in assignments(one.knobs, point).items()}


def confirm_best(
    lab: Lab, bench: Bench, groups: Sequence[Group], winners: Sequence[Winner]
) -> Decision:
    """How many attempts there may be is settled before the first, so their risks add up."""
    short = [search for search, _ in winners if search.ran_out and not search.front]
    aims = {
        search: aim(search, point)
        if search in short
        else Aim(point, search.last_score(point).margin)
        for search, point in winners
    }
    if any(one.margin <= HOPELESS_MARGIN for one in aims.values()):
        return Decision(values_of(winners), None, [])
    if not short:
        values = values_of(winners)
        return Decision(values, confirm(lab, bench, groups, lab.what_if(values)), [])
    points = {search: one.point for search, one in aims.items()}
    observations: dict[Search, list[Observation]] = {search: [] for search in short}
    abandoned: list[Candidate] = []

    def aim_again(sample: Sample) -> bool:
        """Whether the runs so far put a winner near an edge, and point to a better one."""
        count = len(abandoned)
        for search in short:
            point, played = points[search], [g for g in search.groups if sample.tallies[g].n]
            margin = score(sample, (), played).margin
            seen = [
                *observations[search],
                Observation(point, FINAL, score(sample, (), search.groups)),
            ]
            if margin >= FULL_MARGIN:
                continue
            better = aim(search, point, seen, margin)
            if better.margin > 0 and all(better.point != one.point for one in seen):
                runs = max(sample.tallies[group].n for group in played)
                abandoned.append(search.described(point, runs, margin))
                points[search], observations[search] = better.point, seen
        return len(abandoned) > count

    for attempt in ATTEMPTS:
        values = values_of(points.items())
        trial = ConfirmationAttempt(lab, bench, groups, lab.what_if(values), attempt)
        if trial.play_chosen(None if attempt == ATTEMPTS[-1] else aim_again):
            break
    return Decision(values, trial.finish(), abandoned)
