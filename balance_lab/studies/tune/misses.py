"""Why nothing fits: the hard targets that the best candidate misses, and what they clash with."""

from collections import Counter
from typing import cast

from balance_lab.sampling.documents import series_of
from balance_lab.studies.knobs.knob import Point
from balance_lab.studies.tune.documents import Miss
from balance_lab.studies.tune.search import Search

MAX_CONFLICTS = 3


def misses_of(search: Search, best: Point) -> list[Miss]:
    hard = search.hard_targets
    scores = [search.last_score(point) for point in search.scores]
    mine, found = search.last_score(best), []
    for index, (subject, target) in enumerate(hard):
        if mine.margins[index] >= 0:
            continue
        met = [score for score in scores if score.margins[index] >= 0]
        clashes = Counter(at for one in met for at, margin in enumerate(one.margins) if margin < 0)
        miss = {
            **series_of(subject.fields, target),
            "value": mine.values[index],
            "points": -mine.margins[index],
            "nearest": max(scores, key=lambda score: score.margins[index]).values[index],
            "conflicts_with": [
                f"{hard[at][0].label}: {hard[at][1].metric}"
                for at, count in clashes.most_common(MAX_CONFLICTS)
                if 2 * count > len(met)
            ],
        }
        found.append(cast(Miss, miss))
    return sorted(found, key=lambda miss: -miss["points"])
