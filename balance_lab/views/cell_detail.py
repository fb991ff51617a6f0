"""What lies behind the win rates: times, grades, pay, causes of loss and resource flow.

Several levels get a row each, over all their cells. One level gets a row for each cell.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from rich.cells import cell_len
from rich.console import Console

from balance_lab.sampling.cell_result import CellResult
from balance_lab.sampling.notable_runs import PICKS, Pick
from balance_lab.views.console import plain, table
from balance_lab.views.wording import GAP, clock, number, percent, player_namer

MAX_GRADE_COLUMNS = 6
MAX_MEAN_COLUMNS = 6
COLUMNS_A_TABLE = 4

Cells = Sequence[CellResult]
Columns = dict[str, Callable[[Cells], str]]


def show_detail(cells: Cells, console: Console) -> None:
    rows: dict[str, list[CellResult]] = {}
    one_level = len({cell["session_id"] for cell in cells}) == 1
    name = player_namer(cells)
    for cell in cells:
        rows.setdefault(name(cell) if one_level else f"Level {cell['session_id']}", []).append(cell)

    def show(title: str, columns: Columns, at_a_time: int, *, figures: bool = True) -> None:
        heads = list(columns)
        for start in range(0, len(heads), at_a_time):
            part = heads[start : start + at_a_time]
            shown = table("" if start else title, *part, right=tuple(part) if figures else ())
            for label, group in rows.items():
                shown.add_row(label, *(columns[head](group) for head in part))
            console.print()
            console.print(shown)

    runs, resources = run_columns(cells), resource_columns(cells)
    show("Runs", runs, MAX_GRADE_COLUMNS + 3)
    losses = loss_columns(cells, commonest=2)
    if _width(rows, losses) > console.width:
        losses = loss_columns(cells, commonest=1)
    show("Losses", losses, COLUMNS_A_TABLE, figures=False)
    show("Resources a run", resources, 6)
    if one_level:
        means = _metric_columns(cells)
        show("Means", means, _most_that_fit(rows, means, console.width))
        if any("notable_runs" in cell for cell in cells):
            show("For replay --run", {rank: _run_number(rank) for rank in PICKS}, len(PICKS))
    else:
        pooling = "Each row pools a level's cells. " if runs or losses or resources else ""
        console.print(plain(f"\n{pooling}--level ID shows each cell's detail.", "dim"))


def _width(rows: Mapping[str, Cells], columns: Columns) -> int:
    texts = [[head, *map(text, rows.values())] for head, text in columns.items()]
    return max(map(cell_len, rows)) + sum(GAP + max(map(cell_len, column)) for column in texts)


def _most_that_fit(rows: Mapping[str, Cells], columns: Columns, room: int) -> int:
    """How many columns to put in each table, so that no heading is split."""
    items = list(columns.items())
    for size in range(MAX_MEAN_COLUMNS, 1, -1):
        parts = (dict(items[at : at + size]) for at in range(0, len(items), size))
        if all(_width(rows, part) <= room for part in parts):
            return size
    return 1


def _run_number(rank: Pick) -> Callable[[Cells], str]:
    return lambda group: str(runs[rank]) if (runs := group[0].get("notable_runs")) else "-"


def _finished(cell: CellResult) -> int:
    return cell["n"] - cell["broken"] - cell["timed_out"]


def lost_runs(cell: CellResult) -> int:
    return _finished(cell) - cell["wins"]


def _mean(weighted: Iterable[tuple[float | None, float]]) -> float | None:
    known = [(value, weight) for value, weight in weighted if value is not None and weight]
    total = sum(weight for _, weight in known)
    return sum(value * weight for value, weight in known) / total if known else None


def pooled(counts: Iterable[Mapping[str, int]]) -> Counter[str]:
    return sum(map(Counter, counts), Counter())


def run_columns(cells: Cells) -> Columns:
    def time(group: Cells) -> str:
        seconds = _mean((cell.get("time_avg"), _finished(cell)) for cell in group)
        return "-" if seconds is None else clock(seconds, 1 if seconds < 60 else 0)

    def pay(group: Cells) -> str:
        seconds = [_finished(cell) * cell.get("time_avg", 0) for cell in group]
        rates = [cell.get("currency_per_minute", 0) for cell in group]
        return number(_mean(zip(rates, seconds, strict=True)))

    def grades(group: Cells) -> Counter[str]:
        return pooled(cell.get("grade_hist", {}) for cell in group)

    def share_of(grade: str) -> Callable[[Cells], str]:
        return lambda group: percent(_mean((g == grade, n) for g, n in grades(group).items()))

    columns: Columns = {}
    if any("time_avg" in cell for cell in cells):
        columns["mean time"] = time
    if any("currency_per_minute" in cell for cell in cells):
        columns["pay a minute"] = pay
    seen = sorted(grades(cells), key=int)
    if len(seen) > MAX_GRADE_COLUMNS:
        columns["mean grade"] = lambda group: number(
            _mean((int(grade), n) for grade, n in grades(group).items())
        )
    elif seen != ["0"]:
        columns |= {f"grade {grade}": share_of(grade) for grade in seen}
    return columns


def loss_columns(cells: Cells, commonest: int) -> Columns:
    tags = sorted({tag for cell in cells for tag in cell.get("losses_by", {})})

    def shares(tag: str) -> Callable[[Cells], str]:
        def text(group: Cells) -> str:
            counts = pooled(cell.get("losses_by", {}).get(tag, {}) for cell in group)
            losses = sum(map(lost_runs, group))
            return ", ".join(
                f"{name} ({percent(n / losses)})" for name, n in counts.most_common(commonest)
            )

        return text

    columns: Columns = {"lost": lambda group: f"{sum(map(lost_runs, group)):,}"} if tags else {}
    return columns | {f"by {tag.removeprefix('loss_')}": shares(tag) for tag in tags}


def resource_columns(cells: Cells) -> Columns:
    def flow(resource: str, part: str) -> Callable[[Cells], str]:
        def of(cell: CellResult) -> float:
            parts: Mapping[str, object] = cell.get("resources", {}).get(resource, {})
            value = parts.get(part)
            return value if isinstance(value, float) else 0.0

        if part == "empty_in_losses":
            return lambda group: percent(_mean((of(cell), lost_runs(cell)) for cell in group))
        return lambda group: number(_mean((of(cell), _finished(cell)) for cell in group))

    heads = {"gained": "gained", "spent": "spent", "empty_in_losses": "out at a loss"}
    found = {
        (resource, part)
        for cell in cells
        for resource, parts in cell.get("resources", {}).items()
        for part in parts
    }
    return {
        f"{resource}\n{head}": flow(resource, part)
        for resource in sorted({resource for resource, _ in found})
        for part, head in heads.items()
        if (resource, part) in found
    }


def _metric_columns(cells: Cells) -> Columns:
    def mean(name: str) -> Callable[[Cells], str]:
        return lambda group: number(
            group[0]["metrics"][name]["mean"] if name in group[0]["metrics"] else None
        )

    resources = {resource for cell in cells for resource in cell.get("resources", {})}
    in_flow = {f"{name}_{part}" for name in resources for part in ("gained", "spent", "empty")}
    names = sorted({name for cell in cells for name in cell["metrics"]} - in_flow)
    return {name: mean(name) for name in names}
