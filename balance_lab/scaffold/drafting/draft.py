"""A draft: the guesses that were chosen, their alternatives, and what is in doubt."""

import math
import os
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from balance_lab.scaffold.drafting.controls import Controls
from balance_lab.scaffold.drafting.levels import Start
from balance_lab.scaffold.drafting.trial import PLAY_SECONDS, Report
from balance_lab.scaffold.drafting.weighing import TOGETHER, Weighed

SURVIVAL = 120  # seconds that stand in for a win, in a game that seems to have none
FIRST_VERDICT = 150  # real seconds that training is given, and as many for the table
PLAIN = 2.5  # the least score of a sign that is taken at its word
FEW_RUNS = 300  # of training
_TRAIN = "Raise training_runs in the plan, and run `balance_lab train`."
SIZES = (20, 30, 50, 100, 200, 300, 500, 1000, 2000)  # that a budget of runs is rounded down to


@dataclass(frozen=True)
class Draft:
    """All that the bot's text is made from. In each list the first is the one that is used."""

    starts: Sequence[Start]
    controls: Controls
    wins: Sequence[Weighed]  # but for the start of the next level, which the last level lacks
    losses: Sequence[Weighed]
    progress: Sequence[tuple[str, str]]
    state: Mapping[str, str]
    seed_all: bool
    onward: Weighed | None = None  # that start, if it was tried
    reports: Sequence[Report] = ()  # of the trial runs that were played to their end
    untried: str = ""  # why there are none
    failures: Sequence[str] = field(default_factory=list)  # of the trial runs that broke
    unplayed_levels: Sequence[str] = ()  # which the game seems to have, and the draft cannot start

    @property
    def start(self) -> Start:
        return self.starts[0]

    @property
    def survives(self) -> bool:
        """Whether lasting is all that there is to win."""
        return bool(self.losses) and not self.wins and not self.start.next_level

    @property
    def waits_for_a_win(self) -> bool:
        """Whether the sign of a loss is only that of an end, which a win may follow."""
        is_vague = bool(self.losses) and self.losses[0].sign.side == "over"
        return is_vague and bool(self.wins or self.start.next_level)

    @property
    def measures(self) -> list[tuple[str, str]]:
        """Of progress, each as a name and GDScript."""
        return [("time", f"run.time / {SURVIVAL}")] * self.survives + list(self.progress)

    def outcomes(self) -> list[tuple[str, float]]:
        """How each trial run would have ended under the draft, and when. "" is not at all."""
        found = []
        for row, report in enumerate(self.reports):
            won, lost = (side[0].times[row] if side else None for side in (self.wins, self.losses))
            if self.onward and won is None:
                won = self.onward.times[row]
            if self.survives and report.seconds >= SURVIVAL:
                won = SURVIVAL
            if won is not None and (lost is None or won <= lost + TOGETHER * self.waits_for_a_win):
                found.append(("won", won))
            else:
                found.append(("", report.seconds) if lost is None else ("lost", lost))
        return found

    def doubts(self) -> Iterator[str]:
        """Each says what to do about it."""
        ends = [end for end, _ in self.outcomes()]
        if self.untried:
            yield f"The draft has not been tried, as {self.untried}. Read a replay of it."
        if self.start.doubt:
            yield f"{self.start.doubt} Check setup()."
        if self.unplayed_levels:
            yield "The draft cannot choose among the game's levels. Do so in setup()."
        if self.survives:
            yield f"No win was found, so lasting {SURVIVAL} seconds counts as one. Write has_won()."
        for side, name, function in ((self.wins, "win", "won"), (self.losses, "loss", "lost")):
            check = f"Check has_{function}()."
            if not side and not (name == "win" and self.survives):
                yield f"No sign of a {name} was found. Write has_{function}()."
            elif side and side[0].flaw:
                yield f"The sign of a {name} may be a decoy: {side[0].flaw}. {check}"
            elif side and side[0].sign.score < PLAIN:
                yield f"The sign of a {name} has a name that may mean something else. {check}"
            elif side and self.reports and not side[0].seen:
                yield f"No trial run saw a {name}, so its sign is only a guess. {check}"
        if self.losses and self.losses[0].seen and not self.losses[0].flaw:
            score = self.losses[0].sign.score
            if any(one.sign.score > score and not one.seen for one in self.losses):
                yield "A likelier sign of a loss never came with this one. Check has_lost()."
        won_at = (zip(ends, one.times, strict=True) for one in (*self.wins[:1], self.onward) if one)
        if any(end == "lost" and time is not None for runs in won_at for end, time in runs):
            yield "A trial run saw a win after a loss, and it counts as lost. Check has_lost()."
        if ends and not any(ends):
            yield "The draft never saw a run end. Find out why with `balance_lab replay --run 0`."
        elif stalled := sum(
            one.ending != "time" for one, end in zip(self.reports, ends, strict=True) if not end
        ):
            yield f"{stalled} of {len(ends)} trial runs stalled. A move or an end may be missing."
        if ends and not any(one.moves for one in self.reports):
            yield "The draft found nothing that a player can do. Add the moves to CONTROLS."
        if (runs := self.settings().get("training_runs", FEW_RUNS)) < FEW_RUNS:
            yield f"Players that train on {runs} runs are little better than chance. {_TRAIN}"
        if "hold" in self.controls:
            yield "The players steer without seeing where things are. Add what they see to state()."

    def settings(self) -> dict[str, int]:
        """Limits for the plan, so that the first verdict takes some minutes on this machine."""
        ends = self.outcomes()
        if not ends:
            return {"max_time": PLAY_SECONDS}
        costs = [
            one.real_seconds * min((time + (one.started or 0)) / one.seconds, 1)
            for one, (_, time) in zip(self.reports, ends, strict=True)
        ]
        runs = FIRST_VERDICT * (os.cpu_count() or 1) / max(statistics.mean(costs), 0.001)
        longest = max((time for end, time in ends if end), default=0)
        if longest and any(one.ending == "time" for one in self.reports):
            longest = PLAY_SECONDS
        cells = 4 * max(len(self.start.levels), 1)
        return {
            "max_time": max(300 * math.ceil(4 * longest / 300), PLAY_SECONDS),
            "training_runs": _size(runs),
            "runs": min(_size(runs / cells), 300),
        }


def _size(runs: float) -> int:
    return max((one for one in SIZES if one <= runs), default=SIZES[0])
