"""From a search's winners to a verdict. The winner of a short search may be replaced on the way."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from balance_lab.studies.lab import Lab
from balance_lab.studies.tuning.aiming import Aim, Sighting, aim
from balance_lab.studies.tuning.bench import Bench, Sample
from balance_lab.studies.tuning.confirming import ATTEMPTS, Trial, confirm
from balance_lab.studies.tuning.documents import Candidate, Confirmation, Number
from balance_lab.studies.tuning.knob import Point, assignments
from balance_lab.studies.tuning.scoring import FULL_MARGIN, score
from balance_lab.studies.tuning.search import FINAL, Search
from balance_lab.studies.tuning.subject import Group

HOPELESS_MARGIN = -1.0  # further out than this on the search's own seeds, nothing is confirmed

Winner = tuple[Search, Point]


class Decision(NamedTuple):
    values: dict[str, Number]  # the last that were considered, by address
    confirmation: Confirmation | None
    abandoned: list[Candidate]


def values_of(winners: Iterable[Winner]) -> dict[str, Number]:
    return {at: v for one, point in winners for at, v in assignments(one.knobs, point).items()}


def decide(lab: Lab, bench: Bench, groups: Sequence[Group], winners: Sequence[Winner]) -> Decision:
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
    sightings: dict[Search, list[Sighting]] = {search: [] for search in short}
    abandoned: list[Candidate] = []

    def aim_again(sample: Sample) -> bool:
        """Whether the runs so far put a winner near an edge, and point to a better one."""
        count = len(abandoned)
        for search in short:
            point, played = points[search], [g for g in search.groups if sample.tallies[g].n]
            margin = score(sample, (), played).margin
            seen = [*sightings[search], Sighting(point, FINAL, score(sample, (), search.groups))]
            if margin >= FULL_MARGIN:
                continue
            better = aim(search, point, seen, margin)
            if better.margin > 0 and all(better.point != one.point for one in seen):
                runs = max(sample.tallies[group].n for group in played)
                abandoned.append(search.described(point, runs, margin))
                points[search], sightings[search] = better.point, seen
        return len(abandoned) > count

    for attempt in ATTEMPTS:
        values = values_of(points.items())
        trial = Trial(lab, bench, groups, lab.what_if(values), attempt)
        if trial.play_chosen(None if attempt == ATTEMPTS[-1] else aim_again):
            break
    return Decision(values, trial.finish(), abandoned)
