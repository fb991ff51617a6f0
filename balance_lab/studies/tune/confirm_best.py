"""From a search's winners to a verdict. A winner that a curve gave may be replaced on the way."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from balance_lab.lab.lab import Lab
from balance_lab.learning.players import Players
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.subject import Subject
from balance_lab.studies.knobs.knob import Knob, Number, Point, assignments
from balance_lab.studies.tune.aiming import Aim
from balance_lab.studies.tune.confirmation import ConfirmationAttempt
from balance_lab.studies.tune.documents import Candidate, Confirmation
from balance_lab.studies.tune.scoring import FULL_MARGIN, Score, score
from balance_lab.studies.tune.search import Search

HOPELESS_MARGIN = -1.0  # further out than this on the search's own seeds, nothing is confirmed
ATTEMPT_WEIGHTS = (8, 1, 1)  # of alpha, after a search by a curve: most fixes need only the first


class Winner(NamedTuple):
    """The candidate that one search ended on."""

    search: Search
    point: Point
    aim: Aim | None = None  # where a curve found it

    @property
    def score(self) -> Score:
        return self.search.last_score(self.point)


class Decision(NamedTuple):
    """How the confirmation of a search's winners ended."""

    winners: list[Winner]  # the last that were considered
    confirmation: Confirmation | None
    abandoned: list[Candidate]
    players: Players | None = None  # that had adapted to them


def settings_of(winners: Iterable[Winner]) -> dict[Knob, Number]:
    return {k: v for one in winners for k, v in zip(one.search.knobs, one.point, strict=True)}


def values_of(winners: Iterable[Winner]) -> dict[str, Number]:
    return {at: v for one in winners for at, v in assignments(one.search.knobs, one.point).items()}


def confirm_best(lab: Lab, subjects: Sequence[Subject], winners: Sequence[Winner]) -> Decision:
    """How many attempts there may be is settled before the first, so their risks add up.

    Of several winners, each for one level, those that pass are kept even if others do not.
    """
    kept = [one for one in winners if one.score.margin > HOPELESS_MARGIN]
    if len(kept) < len(winners) and not values_of(kept):
        return Decision(list(winners), None, [])
    abandoned: list[Candidate] = []

    def aim_again(sample: Sample[Subject]) -> bool:
        """Whether the runs so far put a winner near an edge, and point to a better one."""
        count = len(abandoned)
        for index, (search, point, aim) in enumerate(kept):
            if not aim or not all(sample.sizes.get(one) for one in search.subjects):
                continue
            seen, runs = (
                score(sample, (), search.subjects),
                max(sample.sizes[one] for one in search.subjects),
            )
            if seen.margin < FULL_MARGIN and (better := aim.better_than(point, runs, seen)):
                abandoned.append(search.described(point, runs, seen.margin))
                kept[index] = Winner(search, better, aim)
        return len(abandoned) > count

    def attempt_of(fixes: Sequence[Winner], number: int) -> ConfirmationAttempt:
        levels = {one.search.subjects[0].level for one in fixes}
        own = [one for one in subjects if len(winners) == 1 or one.level in levels]
        return ConfirmationAttempt(
            replace(lab, alpha=budgets[number]), own, values_of(fixes), number
        )

    can_aim_again = any(one.aim for one in kept)
    budgets = lab.alpha.split(*ATTEMPT_WEIGHTS) if can_aim_again else [lab.alpha]
    for number in range(len(budgets)):
        attempt = attempt_of(kept, number)
        give_up = aim_again if number < len(budgets) - 1 else None
        if attempt.play_chosen(give_up, by_level=len(kept) > 1):
            break
    passed = [one for one in kept if attempt.passes(one.search.subjects)]
    if len(passed) < len(kept) and values_of(passed):
        # On the same seeds, so it is no second chance: it checks that they pass without the rest.
        kept, attempt = passed, attempt_of(passed, number)
        attempt.play_chosen()
    return Decision(kept, attempt.finish(), abandoned, attempt.lab.players)
