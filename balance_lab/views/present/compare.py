"""`compare`: the targets, the other measures that moved, and the verdicts that changed."""

from collections.abc import Sequence

from balance_lab.format import (
    amount,
    counted,
    listed,
    measure_name,
    sentence,
    signed,
    signed_span,
)
from balance_lab.plan.targets import WIN_RATE
from balance_lab.studies.compare.study import CompareResult, Difference
from balance_lab.views.blocks import (
    Either,
    Fold,
    Heading,
    Inline,
    Listing,
    Prose,
    Section,
    Table,
    View,
)
from balance_lab.views.charts import Strip, Strips, round_scale, signed_ticks
from balance_lab.views.present import common

MAX_CHANGES = 12
MAX_OTHERS, MAX_OTHERS_IN_BRIEF = 30, 10

Row = tuple[str, Difference]  # with the label of its cell


def compare(result: CompareResult) -> View:
    step = f"From {result['before']} to {result['after']}"
    size = common.sample_size(result["runs"], result["cells"])
    view = View(Section.COMPARISONS, f"{step}: {size} in each game")
    edits = list(map(common.edit_line, result["changes"]))
    view.add(Listing(edits, MAX_CHANGES, verbatim=True))
    moved = [cell for cell in result["cells"] if cell["runs_changed"]]
    _add_measures(view, [(cell["label"], one) for cell in moved for one in cell["measures"]])
    if same := len(result["cells"]) - len(moved):
        view.add(Prose(f"No run changed in {counted(same, 'cell')}."))
    view.add(*(Prose(text, "warning") for text in _warnings(result)))
    lost = {
        cell[
            "label"
        ]: f"{cell['unfinished_before']:,} before and {cell['unfinished_after']:,} after"
        for cell in result["cells"]
        if cell.get("unfinished_before") or cell.get("unfinished_after")
    }
    if lost:
        counts = [f"{label}: {text}" for label, text in lost.items()]
        view.add(Heading("Runs that did not finish, which rates count both ways"), Listing(counts))
    doubts = dict.fromkeys(lost, " (undecided, for the runs that did not finish)")
    lines = [
        [
            f"{one['label']}: ",
            common.verdict_change(one["before"], one["after"]),
            ""
            if one["significant"]
            else doubts.get(one["label"], " (the difference is within noise)"),
        ]
        for one in result["verdict_changes"]
    ]
    said = "no verdict changes"
    if lines:
        said = counted(len(lines), "verdict changes", "verdicts change")
        view.add(Heading("Verdicts that change"), Listing(lines))
    view.conclude("plain", sentence(said), common.RULES[result["verdict_rule"]])
    # One edit tells comparisons apart. Of several, one alone would mislead.
    details = [*(edits if len(edits) == 1 else []), *(lines or common.search_caveat(result))]
    view.find("note", f"{step}, {said}.", details)
    return view


def _warnings(result: CompareResult) -> list[str]:
    found = []
    cells = result["cells"]
    if result["changes"] and cells and not any(cell["runs_changed"] for cell in cells):
        found.append(
            "These runs may never read what was changed: look for code that overwrites it, or "
            "that takes a copy before it is loaded."
        )
    if result["runner"] == "kernel" and result["before"] != "today":
        found.append(
            "Today's model played both, so it shows only changes to what the plan reads. "
            "--runner engine shows changes to the game's code too."
        )
    for side, labels in (("before", result["only_before"]), ("after", result["only_after"])):
        if labels:
            found.append(f"Not compared, as they exist only {side}: {listed(labels, 20, '; ')}")
    return found


def _add_measures(view: View, rows: Sequence[Row]) -> None:
    main: list[Row] = []
    others: list[Row] = []
    for label, one in rows:
        if "band" in one or one["metric"] == WIN_RATE:
            main.append((label, one))
        elif one["significant"]:
            others.append((label, one))
    for name, own in common.grouped(main, lambda row: measure_name(row[1])).items():
        view.add(Heading(f"Change in {name}"), _strips(own))
    if others:
        others.sort(key=lambda row: -abs(row[1]["effect_size"] or 1e9))
        most = f": the largest of {len(others):,}" if len(others) > MAX_OTHERS_IN_BRIEF else ""
        named = [{"measure": f"{at}: {measure_name(one)}"} | _figures(one) for at, one in others]
        tables = ([Table.of(named[:rows])] for rows in (MAX_OTHERS, MAX_OTHERS_IN_BRIEF))
        view.add(Fold(f"Other measures that moved{most}", [Either(*tables)]))
    if rows:
        key = "* is more than noise, allowing for the number of tests. Rates change in points. "
        view.add(common.note(f"{key}An effect of 0.2 is small, and 0.8 large."))
        view.add(common.drawing_key("The dot is the change, and the line is its interval."))


def _figures(one: Difference) -> dict[str, Inline]:
    statistic, effect = one["statistic"], one["effect_size"]
    before, after = (amount(side["value"], statistic) for side in (one["before"], one["after"]))
    return {
        "change": signed(one["difference"], statistic) + ("*" if one["significant"] else " "),
        "95% interval": signed_span((one["diff_ci_low"], one["diff_ci_high"]), statistic),
        "before, after": [before, common.ARROW, after],
        "effect": "-" if effect is None else f"{effect:+.2f}",
        "pairs": f"{one['pairs']:,}",
    }


def _strips(rows: Sequence[Row]) -> Strips:
    ends = [end for _, one in rows for end in (one["diff_ci_low"], one["diff_ci_high"])]
    scale = round_scale([0, *ends, *(one["difference"] for _, one in rows)])
    strips = []
    for label, one in rows:
        change, span = one["difference"], (one["diff_ci_low"], one["diff_ci_high"])
        interval = None if span == (None, None) else span
        verdict = common.badge(one["after"]["verdict"], one.get("hard", True))
        strips.append(Strip(label, change, interval, (0, 0), _figures(one), verdict, scale))
    return Strips(strips, tick_text=signed_ticks(rows[0][1]["statistic"]))
