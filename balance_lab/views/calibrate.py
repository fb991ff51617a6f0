"""The model beside the engine, and where they part."""

from rich.console import Console
from rich.text import Text

from balance_lab.format import cell_name
from balance_lab.sampling.unfinished import any_broke
from balance_lab.studies.calibrate.cells_file import WIN_RATE
from balance_lab.studies.calibrate.extraction_check import ExtractionCheck
from balance_lab.studies.calibrate.record import RECORD_FILE
from balance_lab.studies.calibrate.study import CalibrateResult, MetricComparison
from balance_lab.views.console import plain, table
from balance_lab.views.unfinished import show_unfinished
from balance_lab.views.wording import count, number, percent, what_if_lines

MAX_SHOWN = 5

_STYLES = {"PASS": "green", "INCONCLUSIVE": "yellow", "FAIL": "red"}
CONCLUSIONS = {
    "PASS": "the model plays as the game does, within the tolerances.",
    "FAIL": "the model does not play as the game does.",
    "INCONCLUSIVE": "these runs do not show that the model is within the tolerances.",
}


def show(result: CalibrateResult, console: Console) -> None:
    for line in what_if_lines(result):
        console.print(line)
    figures = ("model", "engine", "difference", "tolerance", "runs apart")
    for cell in result["cells"]:
        console.print(plain(f"{cell_name(cell)}: {count(cell['n'], 'run')}", "bold"))
        grid = table("", *figures, "verdict", right=figures)
        for metric in cell["metrics"]:
            grid.add_row(metric_name(metric["metric"]), *_figures(metric))
        console.print(grid)
        console.print()
    key = "A difference is the interval of model minus engine, for wins in points."
    console.print(plain(key, "dim"))

    for bias in bias_lines(result):
        console.print(plain(f"{bias}.", "red"))
    if not result["passed"] and not any_broke(result["unfinished"]):
        _show_divergence(result, console)
    _show_extraction(result["extraction"], console)
    show_unfinished(result["unfinished"], console)
    verdict = result["verdict"]
    console.print(plain(f"\n{verdict}: {CONCLUSIONS[verdict]}", f"bold {_STYLES[verdict]}"))
    recorded = f"Recorded in {RECORD_FILE}" if result["recorded"] else "Not recorded"
    console.print(
        plain(f"{recorded}. Seed {result['seed']}, Godot {result['godot_version']}", "dim")
    )


def metric_name(name: str) -> str:
    return "wins" if name == WIN_RATE else name


def bias_lines(result: CalibrateResult) -> list[str]:
    return [
        f"Over all cells the model is off in {metric_name(name)} by {difference(name, one['diff'])}"
        + (" points" if name == WIN_RATE else "")
        for one in result["pooled_bias"]
        if one["biased"] and (name := one["metric"])
    ]


def _figures(metric: MetricComparison) -> list[str | Text]:
    name = metric["metric"]
    means = (metric["model"], metric["engine"])
    low, high = (difference(name, end) for end in (metric["diff_ci_low"], metric["diff_ci_high"]))
    return [
        *(percent(mean, 1) if name == WIN_RATE else number(mean) for mean in means),
        f"{low} to {high}",
        difference(name, metric["tolerance"]).lstrip("+"),
        f"{metric['runs_differing']:,}",
        plain(metric["verdict"], _STYLES[metric["verdict"]]),
    ]


def difference(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    if name == WIN_RATE:
        return f"{value * 100:+.1f}"
    return "0" if abs(value) < 1e-9 else f"{'+' if value > 0 else ''}{number(value)}"


def _show_divergence(result: CalibrateResult, console: Console) -> None:
    """The first run to look at, for each metric that did not pass."""
    biased = {bias["metric"] for bias in result["pooled_bias"] if bias["biased"]}
    suspects = [
        (cell, metric)
        for cell in result["cells"]
        for metric in cell["metrics"]
        if "example" in metric and (metric["verdict"] != "PASS" or metric["metric"] in biased)
    ]
    shown = set()
    for cell, metric in sorted(suspects, key=lambda one: one[1]["verdict"] != "FAIL"):
        if metric["metric"] in shown:
            continue
        shown.add(metric["metric"])
        example = metric["example"]
        model, engine = (_outcome(metric["metric"], example[side]) for side in ("model", "engine"))
        name = metric_name(metric["metric"])
        console.print(plain(f"\nThe two differ in {name} at {cell_name(cell)}", "bold"))
        console.print(
            f"  Run {example['run']} (seed {example['seed']}): model {model}, engine {engine}"
        )
        for command in (example["replay_model"], example["replay_engine"]):
            console.print(plain(f"  {command}", "cyan"), soft_wrap=True)
        if len(shown) == 1 and cell["others_differing"]:
            others = sorted(cell["others_differing"].items(), key=lambda one: -one[1])
            listed = ", ".join(f"{other} ({runs:,})" for other, runs in others[:MAX_SHOWN])
            console.print(f"  Runs apart in other metrics: {listed}")


def _outcome(name: str, value: float | None) -> str:
    if value is None:
        return "no result"
    return ("lost", "won")[int(value)] if name == WIN_RATE else number(value)


def _show_extraction(check: ExtractionCheck, console: Console) -> None:
    checked = f"{count(check['values_checked'], 'value')} and "
    checked += count(check["formulas_checked"], "formula")
    wrong = len(check["mismatches"])
    console.print(f"\n{checked} checked against Godot's own: {wrong or 'none'} wrong.")
    for one in check["mismatches"][:MAX_SHOWN]:
        arguments = ", ".join(f"{name}={value}" for name, value in one["arguments"].items())
        subject = f"{one['address']}({arguments})" if arguments else one["address"]
        line = f"  {subject} was read as {one['extracted']!r}, and Godot gives {one['engine']!r}"
        console.print(plain(line, "red"))
    if unchecked := check["unchecked"]:
        console.print(plain(f"{len(unchecked):,} could not be checked:", "yellow"))
        for skipped in unchecked[:MAX_SHOWN]:
            console.print(f"  {skipped['address']}: {skipped['reason']}")
