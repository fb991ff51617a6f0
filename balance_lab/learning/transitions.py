"""Other states that each pick could as well have led to, so that its luck can be averaged out.

What a pick does to a number is mostly simple, and the same in many states: a strike takes 2 to 4
from the foe, whatever the hero's health. So it is learned from far fewer runs than its worth is.
"""

import numpy as np

from balance_lab.learning.basis import Floats
from balance_lab.learning.experience import Indexes
from balance_lab.learning.tree import leaves

DRAWS = 6


def other_outcomes(
    state: Floats, picks: Floats, steps: Indexes, random: np.random.Generator
) -> Floats:
    """`DRAWS` copies of `state`, in which the row that follows each of `steps` is drawn afresh.

    `picks` has the features of the option that was taken in each state.
    """
    before, after = state[steps], state[steps + 1]
    known = np.hstack([before, picks[steps]])
    asked, drawn = np.tile(known, (DRAWS, 1)), []
    for old, new in zip(before.T, after.T, strict=True):
        # A number is either set or added to. It is drawn given the draws of those before it.
        ways, olds, news = (new, new - old), np.tile(old, DRAWS), np.zeros(len(asked))
        strata = random.permuted(np.tile(np.arange(DRAWS)[:, None], len(old)), axis=0)
        quantiles = ((strata + random.random(len(old))) / DRAWS).ravel()
        resolution = np.diff(np.unique(new)).min(initial=np.inf)
        for rows, queries, way in leaves(known, ways, asked, resolution):
            places = (quantiles[queries] * len(rows)).astype(np.intp)
            news[queries] = np.sort(ways[way][rows])[places] + way * olds[queries]
        known, asked = np.column_stack([known, new - old]), np.column_stack([asked, news - olds])
        drawn.append(news)
    outcomes = np.column_stack(drawn).reshape(DRAWS, *after.shape)
    # Past what was ever seen the run would have ended, and these steps are those where it did not.
    is_seen = ((outcomes >= after.min(0)) & (outcomes <= after.max(0))).all(2, keepdims=True)
    states = np.tile(state, (DRAWS, 1, 1))
    states[:, steps + 1] = np.where(is_seen, outcomes, after)
    return states
