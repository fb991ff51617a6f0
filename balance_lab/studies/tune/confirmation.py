"""Confirming a fix on seeds that no search has used, on every cell that it touches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.runners.base import OnProgress
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.judging import Verdict
from balance_lab.sampling.sample import Bench, Sample, Sizes, group_key, is_miss, measure_key
from balance_lab.sampling.subject import Group
from balance_lab.stats.interval import ALPHA
from balance_lab.studies.subjects import judged_subjects
from balance_lab.studies.tune.documents import CheckedCell, CheckedTarget, Confirmation
from balance_lab.studies.tune.scoring import score

# A cell is untouched when every one of these runs ends exactly as before. After 300, a fix changes
# under 1% of its runs, with 95% confidence.
TOUCH_EFFORTS = (20, 300)
BEFORE_EFFORT = 300
# From this look on, a group whose estimate is outside its band has about one chance in twenty left.
FUTILE_LOOK = 3


class Attempt(NamedTuple):
    """Attempts have seeds of their own, and share the risk of a false pass between them."""

    first_replicate: int = 0
    share: float = 1.0


ONLY_ATTEMPT = Attempt()
ATTEMPTS = (Attempt(0, 0.5), Attempt(100_000, 0.25), Attempt(200_000, 0.25))


def touched(
    bench: Bench,
    groups: Iterable[Group],
    games: Sequence[GameData],
    phase: Phase,
    efforts: Sequence[int],
    on_progress: OnProgress | None = None,
) -> list[Group]:
    """The groups where some run does not end the same in all these games."""
    groups = same = list(groups)
    samples = [Sample(bench, groups, phase) for _ in games]
    for effort in efforts:
        for sample, data in zip(samples, games, strict=True):
            sample.play_to(data, bench.scaled(same, effort), on_progress)
        same = [group for group in same if len({one.digests[group] for one in samples}) == 1]
    return [group for group in groups if group not in same]


class ConfirmationAttempt:
    """One attempt to confirm `fixed`, against the lab's own game.

    The chosen groups must pass sign-off, and so must any other of their subjects that the fix
    touches. A touched group of another subject must be no worse off than it was.
    """

    def __init__(
        self,
        lab: Lab,
        bench: Bench,
        chosen: Sequence[Group],
        fixed: GameData,
        attempt: Attempt = ONLY_ATTEMPT,
    ) -> None:
        self.lab, self.bench, self.fixed, self.share = lab, bench, fixed, attempt.share
        self.chosen = [group for group in chosen if bench.is_judged(group)]
        known = bench.add(judged_subjects(lab))
        self.others = [g for g in known if bench.is_judged(g) and g not in self.chosen]
        groups = [*self.chosen, *self.others]
        self.before = Sample(bench, groups, "confirm", attempt.first_replicate)
        self.after = Sample(bench, groups, "confirm", attempt.first_replicate)

    def play_chosen(self, give_up: Callable[[Sample], bool] | None = None) -> bool:
        """False if it gave up, which it is asked after each look that has not passed them all."""
        for _ in self._looks(self.chosen):
            passed = all(self._verdict(group) == "OK" for group in self.chosen)
            if give_up and not passed and give_up(self.after):
                return False
        return True

    def finish(self) -> Confirmation:
        """Plays whatever else the fix touches, and the game as it was."""
        lab, bench, before, after = self.lab, self.bench, self.before, self.after
        reached = []
        if self.others and self.fixed.project.patched_files != lab.data.project.patched_files:
            with lab.monitor.task("Finding what else the fix touches") as advance:
                games = [lab.data, self.fixed]
                reached = touched(bench, self.others, games, "confirm", TOUCH_EFFORTS, advance)
        for _ in self._looks(reached):
            pass
        groups = [*self.chosen, *reached]
        self._play(
            "Playing the game as it is", before, lab.data, bench.scaled(groups, BEFORE_EFFORT)
        )
        # Whether the fix broke a cell, or raised a warning, is fair to ask only of samples of one
        # size: more runs show more.
        warned = {group.level for group, _ in after.warnings() - before.warnings()}
        missed = [g for g in groups if not self._is_required(g) and self._verdict(g) != "OK"]
        again = {g: after.tallies[g].n for g in groups if g in missed or g.level in warned}
        self._play("Playing more of the game as it is", before, lab.data, again)
        raised = after.warnings() - before.warnings()
        cells = [self._cell(group, raised) for group in groups]
        return Confirmation(
            passed=all(
                c["verdict_after"] == "OK" if c["required"] else not c["broke"] for c in cells
            ),
            runs=sum(tally.n for tally in after.tallies.values()),
            cells=cells,
            untouched=[group.label for group in self.others if group not in reached],
        )

    def _is_required(self, group: Group) -> bool:
        return any(group.subject == one.subject for one in self.chosen)

    def _alpha(self, group: Group) -> float:
        return self.bench.subjects[group].looks.alpha * self.share

    def _verdict(self, group: Group) -> Verdict | None:
        return self.after.verdict(group, "signoff", self._alpha(group))

    def _looks(self, groups: Sequence[Group]) -> Iterator[None]:
        """Only undecided groups get the next look, and none does once the fix has failed."""
        sizes = {group: list(self.bench.subjects[group].looks.sizes) for group in groups}
        while sizes:
            look = {group: left.pop(0) for group, left in sizes.items()}
            self._play(f"Confirming at {max(look.values()):,}", self.after, self.fixed, look)
            yield
            if any(self._has_failed(g) for g in (*self.chosen, *groups) if self._is_required(g)):
                return
            sizes = {g: n for g, n in sizes.items() if n and self._verdict(g) == "INCONCLUSIVE"}

    def _has_failed(self, group: Group) -> bool:
        verdict, looks = self._verdict(group), self.bench.subjects[group].looks.sizes
        if verdict == "INCONCLUSIVE" and self.after.tallies[group].n in looks[FUTILE_LOOK - 1 :]:
            return score(self.after, (), [group]).margin < 0
        return is_miss(verdict)

    def _play(self, title: str, sample: Sample, data: GameData, sizes: Sizes) -> None:
        if total := sum(max(0, size - sample.tallies[group].n) for group, size in sizes.items()):
            with self.lab.monitor.task(title, total) as advance:
                sample.play_to(data, sizes, advance)

    def _cell(self, group: Group, warnings: set[tuple[Group, str]]) -> CheckedCell:
        before, after = self.before, self.after
        rule, alpha = self.bench.rule({group: before.tallies[group].n}), self._alpha(group)
        same_size = before.tallies[group].n == after.tallies[group].n
        old_alpha = alpha if same_size else ALPHA
        targets: list[CheckedTarget] = [
            {
                **measure_key(target),
                "before": before.reading(group, target, rule, old_alpha),
                "after": after.reading(group, target, "signoff", alpha),
            }
            for target in self.bench.targets[group]
        ]
        return {
            **group_key(group),
            "required": self._is_required(group),
            "broke": any(_broke(target, same_size) for target in targets if target["hard"]),
            "confidence": 1 - alpha,
            "verdict_before": before.verdict(group, rule, old_alpha),
            "verdict_after": self._verdict(group),
            "targets": targets,
            "new_warnings": sorted(code for warned, code in warnings if warned == group),
        }


def confirm(lab: Lab, bench: Bench, chosen: Sequence[Group], fixed: GameData) -> Confirmation:
    """In one attempt, which takes the whole risk."""
    trial = ConfirmationAttempt(lab, bench, chosen, fixed)
    trial.play_chosen()
    return trial.finish()


def _broke(target: CheckedTarget, same_size: bool) -> bool:
    """It is out of its band in a new way, no longer passes, or has no runs left to judge by."""
    before, after = target["before"], target["after"]
    is_lost = before["n"] > 0 and after["n"] == 0
    is_worse = is_miss(after["verdict"]) or (same_size and before["verdict"] == "OK")
    return is_lost or (is_worse and before["verdict"] != after["verdict"])
