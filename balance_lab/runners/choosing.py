"""What a runner needs for `run.choose`, and what it logs of each choice.

`kernel/chooser.py` and `engine/harness/chooser.gd` are twins that play a `Policy`. Saved players
depend on that arithmetic, so it never changes. docs/players.md describes it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import BalanceLabError

MAX_OPTIONS = 1000
MAX_NUMBERS = 64  # of the state, and of one option
MAX_TERMS = 512
MAX_DECISIONS = 64  # names of decisions, in one run
MAX_CHOICES = 200_000  # in one run, which then counts as timed out
# A run logs this many choices of each decision, and then fewer and fewer of the later ones.
LOGGED_IN_FULL = 500
MAX_LOGGED = 100_000  # entries of one run
# So many of those are kept for each decision's first few choices, however late they come.
RESERVED, FIRST_FEW = 30_000, 10

ANY_DECISION = ""  # the rule for a decision that training never met
PROGRESS = "progress"
HINT = "hint"
# What the chooser works out from the hints of one choice: 0 to 1 across them, and 1 for the top.
SCALED_HINT, TOP_HINT = "(hint, scaled)", "(top hint)"
# The state where the bot gives none: choices so far, and how often in a row the last was picked.
COUNT, REPEATS = "(count)", "(repeats)"
CHOICE_NOTE = "(choice)"  # holds the place of a logged choice among a replay's notes
_MOST_TOLD = 12  # other options, in one line of a replay


class PlayersNeededError(BalanceLabError):
    """A run came to a choice, and its setup has no policy."""


@dataclass(frozen=True, eq=False)
class Rule:
    """How one decision is made. An option's score is the sum of its features' rows.

    A row is a weighted sum of the terms: 1, each number of the state once scaled, the units of
    a network if there is one, and `terms`.
    """

    state: Sequence[str]
    scaling: NDArray[np.float64]  # for each of those: lowest, highest, centre, 1 / spread
    # The network's layers. Each has a row of constants, then one for each of its inputs, and a
    # column for each of its outputs, which are never below 0. The first reads the scaled state.
    hidden: NDArray[np.float64]
    units: NDArray[np.float64]
    terms: NDArray[np.float64]  # i, k, a, b, c, p for |a z[i] + b z[k] + c| + p z[i] z[k]
    names: Mapping[str, NDArray[np.float64]]  # a row for each, which may leave off later terms
    numbers: Mapping[str, NDArray[np.float64]]  # the same, to be multiplied by the number
    gap: float  # of scores. An option that is this far from the best is a quarter as plausible
    odds: float  # of taking another option than the best, for each unit of plausibility
    banned: frozenset[str] = frozenset()  # never taken while there is anything else


@dataclass(frozen=True, eq=False)
class Policy:
    """One trained player, at one level and with one style's blunders."""

    rules: Mapping[str, Rule]
    logs: bool = False


class Entry(IntEnum):
    """What one entry of a log is, and what its value means."""

    DECISION = 0  # the index that was picked
    STATE = 1  # the number
    OPTION = 2  # its chance of being picked
    BEST_OPTION = 3  # the same, for one with the best score
    NUMBER = 4  # of the option before it. Zeros are left out


class LoggedChoice(NamedTuple):
    """One choice, by its options' names."""

    decision: str
    options: list[str]
    picked: int
    best: list[int]


@dataclass(frozen=True, eq=False)
class ChoiceLog:
    """The choices of one run, as flat columns of entries."""

    kinds: NDArray[np.int8]
    names: NDArray[np.int32]  # indexes into `texts`
    values: NDArray[np.float64]
    texts: Sequence[str]

    def choices(self) -> Iterator[LoggedChoice]:
        is_named = (self.kinds != Entry.STATE) & (self.kinds != Entry.NUMBER)
        kinds, names, values = (one[is_named] for one in (self.kinds, self.names, self.values))
        starts = np.flatnonzero(kinds == Entry.DECISION).tolist()
        for start, stop in zip(starts, [*starts[1:], len(kinds)], strict=False):
            decision, *options = (self.texts[name] for name in names[start:stop].tolist())
            best = np.flatnonzero(kinds[start + 1 : stop] == Entry.BEST_OPTION).tolist()
            yield LoggedChoice(decision, options, int(values[start]), best)


def with_choices(
    notes: Sequence[tuple[float, str]], log: ChoiceLog | None
) -> Iterator[tuple[float, str]]:
    """A replay's notes, with each choice told in its place."""
    choices = log.choices() if log else iter(())
    for time, text in notes:
        choice = next(choices, None) if text == CHOICE_NOTE else None
        yield time, _told(choice) if choice else text


def _told(choice: LoggedChoice) -> str:
    picked = choice.options[choice.picked]
    others = list(dict.fromkeys(name for name in choice.options if name != picked))
    text = f"{choice.decision}: takes {picked}"
    if others:
        more = f" and {len(others) - _MOST_TOLD} more" * (len(others) > _MOST_TOLD)
        text += f", not {', '.join(others[:_MOST_TOLD])}{more}"
    if choice.picked not in choice.best:
        text += f" (a blunder: it knows {choice.options[choice.best[0]]} as best)"
    return text
