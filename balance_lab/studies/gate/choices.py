"""The check that no option is worth more than the plan allows."""

from collections.abc import Sequence
from dataclasses import replace

from balance_lab.format import counted, signed_span
from balance_lab.lab.lab import Lab
from balance_lab.sampling.cell_result import target_result
from balance_lab.sampling.judging import Judgement
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import decide, signoff_looks
from balance_lab.sampling.unfinished import unfinished_cells
from balance_lab.stats.verdicts import alpha_at
from balance_lab.studies.choices.targets import option_subjects
from balance_lab.studies.choices.trial import Trial, with_adaptation
from balance_lab.studies.diff.comparison import KeptFigure, kept_figure
from balance_lab.studies.gate.result import GateResult, Ruling

MAX_ADAPTED = 8


def check_choices(lab: Lab, result: GateResult) -> Ruling:
    """An option that fails with the saved players is judged again once they adapt to its loss."""
    if not lab.plan.choices.target:
        return Ruling("skipped", "the plan has no [[choices.target]]")
    lab = replace(lab.scoped(), observer=None)
    trials = option_subjects(lab)
    if not trials:
        advice = "Name an option that the players have a choice about, or remove the target."
        return Ruling("failed", "[[choices.target]] covers no option that was offered", (), advice)
    saved, adapting = (replace(lab, alpha=one) for one in lab.alpha.split(1, 1))
    misses, result["figures"] = _judged(saved, trials)
    # Training cannot mend runs that do not finish.
    again = [one for one, (_, unfinished) in misses.items() if not unfinished][:MAX_ADAPTED]
    if again:
        misses = {one: miss for one, miss in misses.items() if one not in again}
        misses = _judged(*with_adaptation(adapting, again))[0] | misses
    result["unfinished"] += unfinished_cells(lab)
    size = counted(len(trials), "option")
    if not misses:
        return Ruling("passed", f"{size}, and none is worth more than its limit")
    findings = [_finding(one, *miss, one in again) for one, miss in misses.items()]
    advice = (
        "`balance_lab choices` ranks them, and `balance_lab tune --on choices` looks for a fix."
    )
    return Ruling("failed", f"{counted(len(findings), 'finding')} among {size}", findings, advice)


def _judged(
    lab: Lab, trials: Sequence[Trial]
) -> tuple[dict[Trial, tuple[Judgement, int]], list[KeptFigure]]:
    """The judgement and the unfinished pairs of each that does not pass, and every worth."""
    rules = {one: signoff_looks(lab, one.looks) for one in trials}
    sample, alpha = Sample(lab, trials), rules[trials[0]].alpha(lab.alpha)
    decide(sample, rules, alpha, "Banning options")
    misses, figures = {}, []
    for one in trials:
        found = sample.judge(one, lab.signoff_rule, alpha)[0]
        if found.verdict != "OK":
            misses[one] = found, sample.tallies[one].unfinished
        reading = target_result(found), found.n, alpha_at(max(found.n, 1), lab.signoff_rule, alpha)
        figures.append(kept_figure("choices", one.label, "worth", "rate", *reading))
    return misses, figures


def _finding(trial: Trial, found: Judgement, unfinished: int, adapted: bool) -> str:
    if unfinished:
        return f"{found.verdict}, {trial.label}: {counted(unfinished, 'pair')} did not finish"
    worth, *ends = found.interval
    return (
        f"{found.verdict}, {trial.label} is worth {100 * worth:.1f} points "
        f"({signed_span(ends, 'rate')}) to players that have {'not ' * (not adapted)}adapted to "
        f"its loss, against a limit of {100 * found.target.band[1]:g}"
    )
