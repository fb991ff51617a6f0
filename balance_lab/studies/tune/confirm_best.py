"""From a search's winners to a verdict. The winner of a short search may be replaced on the way."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from balance_lab.lab.lab import Lab
from balance_lab.learning.players import Players
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.subject import Subject
from balance_lab.studies.knobs.knob import Knob, Number, Point, assignments
from balance_lab.studies.tune.confirmation import ConfirmationAttempt
from balance_lab.studies.tune.documents import Candidate, Confirmation
from balance_lab.studies.tune.local_fit import Aim, Observation, aim
from balance_lab.studies.tune.scoring import FULL_MARGIN, score
from balance_lab.studies.tune.search import TOP_RUNG, Search

HOPELESS_MARGIN = -1.0  # further out than this on the search's own seeds, nothing is confirmed
ATTEMPT_WEIGHTS = (2, 1, 1)  # of alpha, after a short search: most fixes need only the first

Winner = tuple[Search, Point]


class Decision(NamedTuple):
    """How the confirmation of a search's winners ended."""

    values: dict[str, Number]  # the last that were considered, by address
    confirmation: Confirmation | None
    abandoned: list[Candidate]
    settings: dict[Knob, Number]  # that gave `values`
    players: Players | None = None  # that had adapted to them


def settings_of(winners: Iterable[Winner]) -> dict[Knob, Number]:
    return {k: value for one, point in winners for k, value in zip(one.knobs, point, strict=True)}


def values_of(winners: Iterable[Winner]) -> dict[str, Number]:
    return {at: v for one, point in winners for at, v in assignments(one.knobs, point).items()}


def confirm_best(lab: Lab, subjects: Sequence[Subject], winners: Sequence[Winner]) -> Decision:
    """How many attempts there may be is settled before the first, so their risks add up."""
    short = [search for search, _ in winners if search.ran_out and not search.front]
    aims = {
        search: aim(search, point)
        if search in short
        else Aim(point, search.last_score(point).margin)
        for search, point in winners
    }
    values = values_of(winners)
    if any(one.margin <= HOPELESS_MARGIN for one in aims.values()):
        return Decision(values, None, [], settings_of(winners))
    if not short:
        attempt = ConfirmationAttempt(lab, subjects, values)
        attempt.play_chosen()
        return Decision(values, attempt.finish(), [], settings_of(winners), attempt.lab.players)
    points = {search: one.point for search, one in aims.items()}
    observations: dict[Search, list[Observation]] = {search: [] for search in short}
    abandoned: list[Candidate] = []

    def aim_again(sample: Sample[Subject]) -> bool:
        """Whether the runs so far put a winner near an edge, and point to a better one."""
        count = len(abandoned)
        for search in short:
            point, played = points[search], [s for s in search.subjects if sample.sizes[s]]
            if (margin := score(sample, (), played).margin) >= FULL_MARGIN:
                continue
            latest = Observation(point, TOP_RUNG, score(sample, (), search.subjects))
            seen = [*observations[search], latest]
            better = aim(search, point, seen, margin)
            if better.margin > 0 and all(better.point != one.point for one in seen):
                runs = max(sample.sizes[subject] for subject in played)
                abandoned.append(search.described(point, runs, margin))
                points[search], observations[search] = better.point, seen
        return len(abandoned) > count

    for number, alpha in enumerate(lab.alpha.split(*ATTEMPT_WEIGHTS)):
        values = values_of(points.items())
        attempt = ConfirmationAttempt(replace(lab, alpha=alpha), subjects, values, number)
        is_last = number == len(ATTEMPT_WEIGHTS) - 1
        if attempt.play_chosen() if is_last else attempt.play_chosen(aim_again):
            break
    return Decision(
        values, attempt.finish(), abandoned, settings_of(points.items()), attempt.lab.players
    )
