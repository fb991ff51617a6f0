"""The gate, calibration, and `diff`."""

from collections.abc import Callable
from typing import Any, cast

from balance_lab import format
from balance_lab.plan.cells import CAMPAIGN
from balance_lab.plan.targets import WIN_RATE
from balance_lab.studies.calibrate.study import CalibrateResult, MetricComparison
from balance_lab.studies.diff import words
from balance_lab.studies.diff.comparison import Comparison
from balance_lab.studies.diff.study import DiffResult
from balance_lab.studies.gate.calibration import WAIVED
from balance_lab.studies.gate.result import GateResult
from balance_lab.views.calibrate import CONCLUSIONS, bias_lines, difference, metric_name
from balance_lab.views.page import careers, choices, common, generated, matrix
from balance_lab.views.page.blocks import (
    Badge,
    Block,
    Code,
    Content,
    Fold,
    Heading,
    Listing,
    Prose,
    Section,
    Table,
    Tone,
    badge,
    tone_of,
)
from balance_lab.views.page.charts import Scale, Strip, Strips
from balance_lab.views.values import shown
from balance_lab.views.wording import count, number, percent

_STATUSES: dict[str, Tone] = {
    "passed": "good",
    "failed": "bad",
    "skipped": "plain",
    "not_run": "unsure",
}


def gate(result: GateResult) -> Content:
    content, played = Content(), Content()
    rows: list[list[str | Badge]] = [
        [
            one["name"],
            Badge(one["status"].replace("_", " "), _STATUSES[one["status"]]),
            one["summary"],
        ]
        for one in result["checks"]
    ]
    content.add(Section.GATE, Table(("check", "status", "what it found"), rows))
    campaign = [cell for cell in result["cells"] if cell["mode"] == CAMPAIGN]
    failed = [check for check in result["checks"] if check["status"] == "failed"]
    if result["passed"]:
        summaries = (check["summary"] for check in result["checks"])
        waivers = [f"Calibration is {one}" for one in summaries if one.startswith(WAIVED)]
        content.find("good", "The game passes the sign-off gate.", Section.GATE, waivers)
    matrix.find_levels(content, result["levels"], campaign)
    if not result["passed"]:
        lines = (f"{check['name']}: {check['summary']}" for check in failed)
        content.find("bad", "The game does not pass the sign-off gate.", Section.GATE, lines)
    for check in result["checks"]:
        if check["findings"]:
            content.add(Section.GATE, Heading(check["name"]), Listing(check["findings"]))
        if check["advice"]:
            content.find(
                "change", f"To pass the {check['name']} check:", Section.GATE, [check["advice"]]
            )
    if since := result.get("snapshot"):
        changes = [*map(common.edit_line, since["changed_values"]), *since["changed_files"]]
        changes += ["the model"] if since["model_changed"] else []
        if changes or since["regressions"]:
            content.add(Section.GATE, Heading("Since the snapshot"), Listing(changes))
            content.add(Section.GATE, *_moves(since))
    common.add_unfinished(content, Section.GATE, result["unfinished"])
    if result["cells"]:
        cells = sorted(result["cells"], key=lambda cell: cell["mode"] != CAMPAIGN)
        matrix.add_cells(played, result["levels"], cells, result["warnings"], result["alpha"])
        content.borrow(played)
        matrix.find_warnings(content, cells, result["warnings"])
    studies: dict[str, Callable[[Any], Content]] = {
        "calibration": calibrate,
        "career": careers.career,
        "population": careers.population,
        "matchups": choices.matchups,
        "disttest": generated.disttest,
    }
    for name, build in studies.items():
        if name in result:
            played = build(cast(Any, result)[name])
            content.borrow(played)
            content.findings += [one for one in played.findings if one.tone == "bad"]
    return content


def diff(result: DiffResult) -> Content:
    content = Content()
    old, new = (words.side_name(side) for side in (result["old"], result["new"]))
    content.add(Section.COMPARISONS, Prose(f"Old: {old}. New: {new}."), *_moves(result))
    text = f"Between two saved results, {words.comparison_line(result)}."
    lines = map(words.move_line, result["regressions"])
    content.find("good" if result["passed"] else "bad", text, Section.COMPARISONS, lines)
    return content


def _moves(comparison: Comparison) -> list[Block]:
    blocks: list[Block] = [Prose(common.sentence(words.comparison_line(comparison)))]
    rows: list[list[str | Badge]] = [
        [
            format.cell_name(move),
            move["measure"],
            *(format.figure(value, move["statistic"]) for value in (move["old"], move["new"])),
            words.change(move),
            badge(move["new_verdict"]),
        ]
        for move in comparison["regressions"]
    ]
    heads = ("cell", "measure", "old", "new", "change", "verdict now")
    blocks.append(Table(heads, rows, heads[2:5]))
    lines = [f"Missing: {format.cell_name(cell)}" for cell in comparison["missing_cells"]]
    lines += [f"New: {format.cell_name(cell)}" for cell in comparison["new_cells"]]
    return [*blocks, Listing(lines)]


def calibrate(result: CalibrateResult) -> Content:
    content, verdict = Content(), result["verdict"]
    conclusion = common.sentence(CONCLUSIONS[verdict])
    content.add(
        Section.CALIBRATION,
        Prose(f"{conclusion} The game was played in Godot {result['godot_version']}."),
        Prose(
            "The box is the tolerance. The line is the interval of the model's figure minus the "
            "game's, which must lie inside it. Win rates differ in points.",
            "note",
        ),
    )
    problems = []
    for index, cell in enumerate(result["cells"]):
        name = format.cell_name(cell)
        heads = ("model / game", "difference", "tolerance")
        blocks: list[Block] = [Strips([_strip(metric) for metric in cell["metrics"]], heads)]
        for metric in cell["metrics"]:
            if metric["verdict"] == "PASS":
                continue
            label, (model, engine) = metric_name(metric["metric"]), _means(metric)
            problems.append(f"{name}: {label} {model} in the model, {engine} in Godot")
            if example := metric.get("example"):
                blocks += [
                    Prose(f"To see them differ in {label}, replay run {example['run']}:", "note"),
                    Code(example["replay_model"]),
                    Code(example["replay_engine"]),
                ]
        title = f"{common.sentence(name)[:-1]}: {count(cell['n'], 'run')}"
        is_open = not index or cell["verdict"] != "PASS"
        content.add(Section.CALIBRATION, Fold(title, blocks, badge(cell["verdict"]), is_open))
    check = result["extraction"]
    faults = bias_lines(result)
    faults += [
        f"{one['address']} was read as {shown(one['extracted'])}, "
        f"and Godot gives {shown(one['engine'])}"
        for one in check["mismatches"]
    ]
    checked = f"{count(check['values_checked'], 'value')} and "
    checked += f"{count(check['formulas_checked'], 'formula')} checked against Godot's own"
    content.add(
        Section.CALIBRATION,
        *(Prose(f"{fault}.", "warning") for fault in faults),
        Prose(f"{checked}: {len(check['mismatches']) or 'none'} wrong."),
        Listing([f"Not checked: {one['address']}: {one['reason']}" for one in check["unchecked"]]),
    )
    content.find(tone_of(verdict), conclusion, Section.CALIBRATION, [*problems, *faults])
    if verdict == "FAIL":
        advice = "Until then its figures may not hold. `--runner engine` plays the game itself."
        content.find("change", "Mend the model.", Section.CALIBRATION, [advice])
    common.add_unfinished(content, Section.CALIBRATION, result["unfinished"])
    return content


def _means(metric: MetricComparison) -> list[str]:
    means = (metric["model"], metric["engine"])
    return [percent(mean, 1) if metric["metric"] == WIN_RATE else number(mean) for mean in means]


def _strip(metric: MetricComparison) -> Strip:
    name, tolerance = metric["metric"], metric["tolerance"]
    model, engine = metric["model"], metric["engine"]
    low, high = metric["diff_ci_low"], metric["diff_ci_high"]
    reach = 1.1 * max(2 * tolerance, abs(low or 0), abs(high or 0)) or 1
    known = model is not None and engine is not None
    return Strip(
        metric_name(name),
        (model or 0) - (engine or 0) if known else None,
        (low, high) if known else None,
        (-tolerance, tolerance),
        " / ".join(_means(metric)),
        f"{difference(name, low)} to {difference(name, high)}",
        "±" + difference(name, tolerance).lstrip("+"),
        badge(metric["verdict"]),
        Scale(-reach, reach),
    )
