"""Confirming a fix on seeds that no search has used, on every cell that it touches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from balance_lab.gamedata.value import Scalar
from balance_lab.lab.adapting import suited
from balance_lab.lab.lab import Lab
from balance_lab.sampling.cell_subject import cells_of
from balance_lab.sampling.documents import measure_key
from balance_lab.sampling.judging import Verdict, is_miss
from balance_lab.sampling.sample import Sample, touched
from balance_lab.sampling.stopping import decide, grow, sample_until_decided, signoff_looks
from balance_lab.sampling.subject import Subject, rule_at, scaled_sizes
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.looks import FIRST_SEQUENTIAL_LOOK, SequentialLooks
from balance_lab.studies.career.flags import Flag
from balance_lab.studies.career.study import career
from balance_lab.studies.subjects import judged_subjects
from balance_lab.studies.tune.documents import CheckedCell, CheckedTarget, Confirmation
from balance_lab.studies.tune.scoring import score

# A cell is untouched when every one of these runs ends exactly as before. After 300, a fix changes
# under 1% of its runs, with 95% confidence.
TOUCH_RUNS = (20, 300)
BASELINE_RUNS = 300
# From this look on, a cell whose estimate is outside its band has about one chance in twenty left.
FUTILE_LOOK = 3
ATTEMPT_SPACING = 100_000  # between the first replicates of two attempts: past any last look


class ConfirmationAttempt:
    """One attempt to confirm some edits against the lab's own game. It spends the lab's alpha.

    The chosen subjects must pass sign-off, and so must any other of their kind that the fix
    touches. A touched subject of another kind must be no worse off than it was.
    """

    def __init__(
        self, lab: Lab, chosen: Sequence[Subject], edits: Mapping[str, Scalar], number: int = 0
    ) -> None:
        focus = cells_of(chosen)
        self.lab, self.edits = suited(lab, lab.what_if(edits), focus), edits
        self.chosen = [one for one in chosen if one.is_judged]
        known = set(self.chosen)
        self.others = [one for one in judged_subjects(lab) if one not in known]
        self._required = {one.kind for one in self.chosen}
        subjects, first = [*self.chosen, *self.others], number * ATTEMPT_SPACING
        self.before = Sample(suited(lab, lab.data, focus), subjects, "confirm", first=first)
        self.after = Sample(self.lab, subjects, "confirm", edits, first=first)

    def play_chosen(
        self, give_up: Callable[[Sample[Subject]], bool] | None = None, *, by_level: bool = False
    ) -> bool:
        """False if it gave up, which it is asked after each look that has not passed them all.

        With `by_level`, a level plays on although another has failed.
        """
        gave_up = False

        def stops() -> bool:
            nonlocal gave_up
            gave_up = bool(give_up and not self.passes(self.chosen) and give_up(self.after))
            return gave_up

        self._decide(self.chosen, stops, by_level)
        return not gave_up

    def passes(self, subjects: Sequence[Subject]) -> bool:
        return all(self._verdict(one) == "OK" for one in subjects if one in self.chosen)

    def finish(self) -> Confirmation:
        """Plays whatever else the fix touches, and the game as it was."""
        lab, before, after = self.lab, self.before, self.after
        reached = []
        if lab.what_if(self.edits).project.patched_files != lab.data.project.patched_files:
            title = "Finding what else the fix touches"
            reached = touched(lab, self.others, [{}, self.edits], "confirm", TOUCH_RUNS, title)
        self._decide(reached, lambda: False)
        subjects = [*self.chosen, *reached]
        sizes, title = scaled_sizes(subjects, BASELINE_RUNS), "Playing the baseline"
        if lab.is_sequential:
            # Of another kind, the baseline matters only where the fix misses, which comes below.
            sizes |= {one: FIRST_SEQUENTIAL_LOOK for one in subjects if not self._is_required(one)}
            decide(before, {one: SequentialLooks(n) for one, n in sizes.items()}, ALPHA, title)
        else:
            grow(before, sizes, title)
        # Whether the fix broke a cell, or raised a warning, is fair to ask only of samples of one
        # size: more runs show more.
        warned = {subject.level for subject, _ in after.warnings() - before.warnings()}
        missed = [s for s in subjects if not self._is_required(s) and self._verdict(s) != "OK"]
        again = {s: after.sizes[s] for s in subjects if s in missed or s.level in warned}
        grow(before, again, "Playing more of the baseline")
        raised = after.warnings() - before.warnings()
        cells = [self._cell(subject, raised) for subject in subjects]
        holds = (c["verdict_after"] == "OK" if c["required"] else not c["broke"] for c in cells)
        passed = all(holds)
        flags = self._new_flags() if passed else []
        return Confirmation(
            passed=passed and not flags,
            new_flags=flags,
            runs=sum(after.sizes.values()),
            cells=cells,
            untouched=[one.label for one in self.others if one not in reached],
        )

    def _new_flags(self) -> list[Flag]:
        """The career flags that the gate would raise with the fix, and does not without it."""
        lab = self.lab
        if not (lab.plan.career and self.edits):
            return []
        flags = career(replace(lab, asked_overrides={**lab.overrides, **self.edits}))["flags"]
        known = set(map(_identity, career(lab)["flags"])) if flags else set()
        return [flag for flag in flags if _identity(flag) not in known]

    def _is_required(self, subject: Subject) -> bool:
        return subject.kind in self._required

    def _verdict(self, subject: Subject) -> Verdict | None:
        return self.after.verdict(subject, self.lab.signoff_rule, self._alpha(subject))

    def _alpha(self, subject: Subject) -> float:
        return signoff_looks(self.lab, subject.looks).alpha(self.lab.alpha)

    def _decide(
        self, subjects: Sequence[Subject], stops: Callable[[], bool], by_level: bool = False
    ) -> None:
        """No subject gets another look once the fix has failed."""
        required = [one for one in (*self.chosen, *subjects) if self._is_required(one)]

        def undecided(played: list[Subject]) -> list[Subject]:
            failed = {one.level for one in required if self._has_failed(one)}
            if stops() or (failed and not by_level):
                return []
            played = [one for one in played if one.level not in failed]
            return [one for one in played if self.after.may_be_decided(one, self._alpha(one))]

        rules = {one: signoff_looks(self.lab, one.looks) for one in subjects}
        sample_until_decided(self.after, rules, undecided, "Confirming")

    def _has_failed(self, subject: Subject) -> bool:
        verdict, late = self._verdict(subject), subject.looks.sizes[FUTILE_LOOK - 1]
        if verdict == "INCONCLUSIVE" and self.after.sizes[subject] >= late:
            return score(self.after, (), [subject]).margin < 0
        return is_miss(verdict)

    def _cell(self, subject: Subject, warnings: set[tuple[Subject, str]]) -> CheckedCell:
        before, after = self.before, self.after
        rule, alpha = rule_at(self.lab, {subject: before.sizes[subject]}), self._alpha(subject)
        same_size = before.sizes[subject] == after.sizes[subject]
        old_alpha = alpha if same_size else ALPHA
        targets: list[CheckedTarget] = [
            {
                **measure_key(target),
                "before": before.reading(subject, target, rule, old_alpha),
                "after": after.reading(subject, target, self.lab.signoff_rule, alpha),
            }
            for target in subject.targets
        ]
        return {
            **subject.fields,
            "required": self._is_required(subject),
            "broke": any(_broke(target, same_size) for target in targets if target["hard"]),
            "confidence": 1 - alpha,
            "verdict_before": before.verdict(subject, rule, old_alpha),
            "verdict_after": self._verdict(subject),
            "targets": targets,
            "new_warnings": sorted(code for warned, code in warnings if warned == subject),
        }


def confirm(lab: Lab, chosen: Sequence[Subject], edits: Mapping[str, Scalar]) -> Confirmation:
    """In one attempt, which takes the whole risk."""
    attempt = ConfirmationAttempt(lab, chosen, edits)
    attempt.play_chosen()
    return attempt.finish()


def _identity(flag: Flag) -> tuple[object, ...]:
    return tuple(map(flag.get, ("code", "style", "input_model", "item_id", "session_id", "mode")))


def _broke(target: CheckedTarget, same_size: bool) -> bool:
    """It is out of its band in a new way, no longer passes, or has no runs left to judge by."""
    before, after = target["before"], target["after"]
    is_lost = before["n"] > 0 and after["n"] == 0
    is_worse = is_miss(after["verdict"]) or (same_size and before["verdict"] == "OK")
    return is_lost or (is_worse and before["verdict"] != after["verdict"])
