"""Weighs the guesses at a game's end and its numbers against what the trial runs showed."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from balance_lab.scaffold.drafting.ends import Side, Sign
from balance_lab.scaffold.drafting.numbers import Number
from balance_lab.scaffold.drafting.trial import TOO_SOON, Report

MAX_STATE = 8
SEEN, DECOY = 3, 4.5  # what a sign's score gains by coming up, and loses by seeming no end
TOGETHER = 4.0  # seconds between signs of one and the same end


@dataclass(frozen=True)
class Weighed:
    """A sign, and what the trial runs made of it."""

    sign: Sign
    times: Sequence[float | None]  # when it first came up in each run
    flaw: str  # why it seems a decoy

    @property
    def seen(self) -> int:
        return sum(one is not None for one in self.times)

    @property
    def score(self) -> float:
        return self.sign.score + SEEN * bool(self.seen) - DECOY * bool(self.flaw)


def weigh(signs: Sequence[Sign], reports: Sequence[Report]) -> tuple[list[Weighed], list[Weighed]]:
    """Those of a win and those of a loss, the best first. What holds from the start is dropped."""
    times = {sign: [one.signs[at] for one in reports] for at, sign in enumerate(signs)}
    times = {
        sign: runs
        for sign, runs in times.items()
        if not any(one and one[0] <= TOO_SOON for one in runs)
    }
    weighed = []
    for sign, runs in times.items():
        flaw = ""
        if any(one.owners.get(sign.owner, 0) > 1 for one in reports):
            flaw = "there were several such nodes"
        for row, own in enumerate(runs):
            others = [
                (other, theirs[row][0] - own[0])
                for other, theirs in times.items()
                if own and theirs[row]
            ]
            if own and own[-1] - own[0] > TOGETHER:
                flaw = "it came up again and again"
            elif any(gap > TOGETHER and _outlasts(other, sign) for other, gap in others):
                flaw = "play went on after it"
        with_a_loss = [_comes_with("lost", row, own, times) for row, own in enumerate(runs) if own]
        if sign.side == "won" and with_a_loss and all(with_a_loss):
            flaw = "it came up only along with a loss"
        if sign.side == "over":  # where it came with a win, it has shown nothing of a loss
            runs = [
                () if _comes_with("won", row, own, times) else own for row, own in enumerate(runs)
            ]
        weighed.append(Weighed(sign, [one[0] if one else None for one in runs], flaw))
    weighed.sort(key=lambda one: -one.score)
    wins = [one for one in weighed if one.sign.side == "won"]
    return wins, [one for one in weighed if one not in wins]


def _outlasts(later: Sign, sign: Sign) -> bool:
    """Whether a run cannot have ended at the sign, given that this one came later."""
    return later.side != "won" if sign.side == "won" else later.score >= sign.score + 1


def _comes_with(
    side: Side, row: int, own: Sequence[float], times: dict[Sign, list[Sequence[float]]]
) -> bool:
    others = (runs[row] for sign, runs in times.items() if sign.side == side and runs[row])
    return bool(own) and any(abs(one[0] - own[0]) < TOGETHER for one in others)


def readings(numbers: Sequence[Number]) -> list[str]:
    """What the scout is to look at."""
    return list(
        dict.fromkeys(filter(None, (it for one in numbers for it in (one.read, one.limit))))
    )


def _spans(
    numbers: Sequence[Number], reports: Sequence[Report]
) -> dict[str, list[Sequence[float]]]:
    """The first, least and most of each reading in each run that had it."""
    spans = {
        read: [one.numbers[at] for one in reports] for at, read in enumerate(readings(numbers))
    }
    return {read: list(filter(None, runs)) for read, runs in spans.items()}


def _live(numbers: Sequence[Number], reports: Sequence[Report]) -> list[Number]:
    """Those that changed, of things that there is one of. With no runs, the likeliest."""
    if not reports:
        return [one for one in numbers if one.is_central or one.limit]
    spans = _spans(numbers, reports)
    return [
        one
        for one in numbers
        if all(report.owners.get(one.owner, 0) <= 1 for report in reports)
        if any(least < most for _, least, most in spans[one.read])
    ]


def state_of(numbers: Sequence[Number], reports: Sequence[Report]) -> dict[str, str]:
    state: dict[str, str] = {}
    for one in _live(numbers, reports):
        if len(state) < MAX_STATE:
            state.setdefault(one.name, one.read)  # several nodes may hold one object
    return state


def progress_of(numbers: Sequence[Number], reports: Sequence[Report]) -> list[tuple[str, str]]:
    """Each as a name and GDScript, the likeliest first."""
    spans, found = _spans(numbers, reports), []
    counts = [one for one in _live(numbers, reports) if one.step is not None]
    for one in sorted(counts, key=lambda one: (not one.limit, one.step)):
        reached = [most for first, _, most in spans.get(one.read, []) if most > first]
        limits = [most for *_, most in spans.get(one.limit, [])]
        if one.limit and (not reports or (reached and max(limits, default=0) >= max(reached))):
            found.append((one.name, f"{one.read} / maxf({one.limit}, 1.0)"))
        elif reached and (typical := statistics.median(reached)) > 0:
            found.append((one.name, f"1.0 - 0.5 ** ({one.read} / {float(f'{typical:.2g}')})"))
    return found
