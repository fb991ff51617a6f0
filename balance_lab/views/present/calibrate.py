"""`calibrate`: the model beside the engine, and where they part."""

from balance_lab.format import (
    Fields,
    amount,
    capitalized,
    cell_name,
    counted,
    listed,
    measure_name,
    number,
    signed,
    signed_span,
)
from balance_lab.plan.targets import WIN_RATE
from balance_lab.studies.calibrate.extraction_check import ExtractionCheck
from balance_lab.studies.calibrate.record import RECORD_FILE
from balance_lab.studies.calibrate.study import CalibrateResult, MetricComparison
from balance_lab.views.blocks import Block, Code, Either, Fold, Listing, Prose, Section, View
from balance_lab.views.charts import Scale, Strip, Strips
from balance_lab.views.present import common

MAX_SHOWN = 5

_CONCLUSIONS = {
    "PASS": "the model plays as the game does, within the tolerances.",
    "FAIL": "the model does not play as the game does.",
    "INCONCLUSIVE": "these runs do not show that the model is within the tolerances.",
}


def calibrate(result: CalibrateResult) -> View:
    title = f"The model beside the game in Godot {result['godot_version']}"
    view = View(Section.CALIBRATION, title)
    key = "A difference is the interval of the model's figure minus the game's, for wins in points."
    view.add(common.note(key), common.drawing_key("It must lie inside the box: the tolerance."))
    biases = {one["metric"]: one for one in result["pooled_bias"] if one["biased"]}
    _add_cells(view, result, biases)
    problems = [
        f"{cell_name(cell)}: {measure_name(one)} {' in the model, '.join(_means(one))} in Godot"
        for cell in result["cells"]
        for one in cell["metrics"]
        if one["verdict"] != "PASS"
    ]
    for name, one in biases.items():
        off = signed(one["diff"], _statistic(one)) + (" points" if name == WIN_RATE else "")
        problems.append(f"Over all cells the model is off in {measure_name(one)} by {off}")
        view.add(Prose(f"{problems[-1]}.", "bad"))
    problems += _add_extraction(view, result["extraction"])

    verdict = result["verdict"]
    tone, conclusion = common.tone_of(verdict), _CONCLUSIONS[verdict]
    recorded = f"Recorded in {RECORD_FILE}." if result["recorded"] else "Not recorded."
    view.conclude(tone, f"{verdict}: {conclusion}", recorded)
    view.find(tone, capitalized(conclusion), problems)
    if verdict == "FAIL":
        advice = "Until then its figures may not hold. `--runner engine` plays the game itself."
        view.find("change", "Mend the model.", [advice])
    return view


def _add_cells(view: View, result: CalibrateResult, biases: Fields) -> None:
    """A terminal gives one run to look at for each metric, and none where runs broke."""
    suspects = [
        one
        for cell in result["cells"]
        for one in cell["metrics"]
        if "example" in one and (one["verdict"] != "PASS" or one["metric"] in biases)
    ]
    suspects.sort(key=lambda one: one["verdict"] != "FAIL")
    by_metric = common.grouped(suspects, lambda one: one["metric"])
    broke = any(entry["status"] == "broken" for entry in result["unfinished"])
    for index, cell in enumerate(result["cells"]):
        blocks: list[Block] = [Strips(list(map(_strip, cell["metrics"])))]
        for one in (one for one in cell["metrics"] if one in by_metric.get(one["metric"], [])):
            example = _example(cell, one)
            is_first = one is by_metric[one["metric"]][0] and not broke
            blocks += example if is_first else [Either(full=example)]
        title = f"{capitalized(cell_name(cell))}: {counted(cell['n'], 'run')}"
        is_open = not index or cell["verdict"] != "PASS"
        view.add(Fold(title, blocks, common.badge(cell["verdict"]), is_open))


def _statistic(metric: Fields) -> str:
    return "rate" if metric["metric"] == WIN_RATE else "mean"


def _means(metric: MetricComparison) -> list[str]:
    return [amount(mean, _statistic(metric)) for mean in (metric["model"], metric["engine"])]


def _strip(metric: MetricComparison) -> Strip:
    tolerance, model, engine = metric["tolerance"], metric["model"], metric["engine"]
    low, high = metric["diff_ci_low"], metric["diff_ci_high"]
    reach = 1.1 * max(2 * tolerance, abs(low or 0), abs(high or 0)) or 1
    difference = None if model is None or engine is None else model - engine
    return Strip(
        measure_name(metric),
        difference,
        None if difference is None else (low, high),
        (-tolerance, tolerance),
        {
            "model / game": " / ".join(_means(metric)),
            "difference": signed_span((low, high), _statistic(metric)),
            "tolerance": "±" + signed(tolerance, _statistic(metric)).lstrip("+"),
            "runs apart": f"{metric['runs_differing']:,}",
        },
        common.badge(metric["verdict"]),
        Scale(-reach, reach),
    )


def _example(cell: Fields, metric: MetricComparison) -> list[Block]:
    def outcome(value: float | None) -> str:
        if value is None:
            return "no result"
        return ("lost", "won")[int(value)] if metric["metric"] == WIN_RATE else number(value)

    run = metric["example"]
    text = f"The two differ in {measure_name(metric)} at run {run['run']} (seed {run['seed']}): "
    text += f"model {outcome(run['model'])}, engine {outcome(run['engine'])}."
    if others := sorted(cell["others_differing"].items(), key=lambda one: -one[1]):
        apart = listed((f"{name} ({runs:,})" for name, runs in others), MAX_SHOWN)
        text += f" Runs apart in other metrics: {apart}."
    return [Prose(text), Code(run["replay_model"]), Code(run["replay_engine"])]


def _add_extraction(view: View, check: ExtractionCheck) -> list[str]:
    """Gives a line for each value that was misread."""
    wrong = []
    for one in check["mismatches"]:
        arguments = ", ".join(f"{name}={value}" for name, value in one["arguments"].items())
        subject = f"{one['address']}({arguments})" if arguments else one["address"]
        read, given = one["extracted"], one["engine"]
        wrong.append(f"{subject} was read as {read!r}, and Godot gives {given!r}")
    values = counted(check["values_checked"], "value")
    formulas = counted(check["formulas_checked"], "formula")
    text = f"{values} and {formulas} checked against Godot's own: {len(wrong) or 'none'} wrong."
    view.add(Prose(text, "bad" if wrong else "body"), Listing(wrong, MAX_SHOWN))
    if unchecked := [f"{one['address']}: {one['reason']}" for one in check["unchecked"]]:
        title = Prose(f"{len(unchecked):,} could not be checked:", "warning")
        view.add(title, Listing(unchecked, MAX_SHOWN))
    return wrong
