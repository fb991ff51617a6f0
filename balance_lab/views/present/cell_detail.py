"""What lies behind the win rates: times, grades, pay, causes of loss and resource flow."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from balance_lab.format import Fields, clock, counted, number, percent
from balance_lab.sampling.loss_rates import StageLosses, deadliest_first, loss_rates
from balance_lab.sampling.notable_runs import PICKS
from balance_lab.views.blocks import Block, Fold, Table
from balance_lab.views.charts import Bars, Cards
from balance_lab.views.present.common import note, worth_showing

MAX_GRADE_COLUMNS = 6
MAX_BARS = 6
MAX_OPEN_LEVELS = 6

Cells = Sequence[Fields]
Groups = Mapping[str, Cells]  # by the name of each one's row
Namer = Callable[[Fields], str]


def summary(levels: Groups, name: Namer) -> list[Block]:
    """Several levels get a row each, over all their cells. One level gets a row for each cell."""
    if len(levels) != 1:
        tables = _tables(levels, commonest=2)
        pooling = "Each row pools a level's cells. " if tables else ""
        return [*tables, note(f"{pooling}--level ID shows each cell's detail.")]
    (cells,) = levels.values()
    rows = {name(cell): [cell] for cell in cells}
    more = [*_table("Means", rows, _means), *_table("For replay --run", rows, _notable_runs)]
    return [*_tables(rows, commonest=2), *more]


def by_level(levels: Groups, name: Namer) -> list[Block]:
    """For each level, bars over all its players and tables of each."""
    folds: list[Block] = []
    has_bars = False
    for title, cells in levels.items():
        blocks = _tables({name(cell): [cell] for cell in cells}, commonest=1)
        if bars := [*_grade_bars(cells), *_cause_bars(cells)]:
            has_bars = True
            blocks = [Cards(bars, small=True), *([Fold("By player", blocks)] if blocks else [])]
        is_open = len(levels) <= MAX_OPEN_LEVELS or any(c.get("verdict") != "OK" for c in cells)
        folds += [Fold(title, blocks, open=is_open)] if blocks else []
    key = note("The bars pool all of a level's players, so weaker ones lead the losses.")
    return [key, *folds] if has_bars else folds


def of_cell(cell: Fields, name: str) -> list[Block]:
    bars = [*_grade_bars([cell]), *_cause_bars([cell])]
    return [*([Cards(bars, small=True)] if bars else []), *_tables({name: [cell]}, commonest=2)]


def _tables(rows: Groups, commonest: int) -> list[Block]:
    every = [cell for cells in rows.values() for cell in cells]
    grades = sorted(_grades(every), key=int)
    has_stages = any(_stages(cells, tag) for cells in rows.values() for tag in _tags(cells))
    key = [
        note("The deadliest are by the share that is lost of the runs that got there.")
    ] * has_stages
    return [
        *_table("Wins by trained player", rows, _by_player),
        *_table("Runs", rows, lambda cells: _runs(cells, grades)),
        *_table("Losses", rows, lambda cells: _losses(cells, _tags(every), commonest), ["lost"]),
        *key,
        *_table("Resources a run", rows, _resources),
    ]


def _table(
    title: str, rows: Groups, fill: Callable[[Cells], dict[str, str]], figures: Sequence[str] = ()
) -> list[Block]:
    """With each column that `fill` gives for any row."""
    filled = {name: fill(cells) for name, cells in rows.items()}
    heads = list(dict.fromkeys(head for row in filled.values() for head in row))
    texts = [[name, *(row.get(head, "-") for head in heads)] for name, row in filled.items()]
    return [Table([title, *heads], texts, figures or heads, "split")] if heads else []


def _finished(cell: Fields) -> int:
    return int(cell["n"] - cell["broken"] - cell["timed_out"])


def _lost(cell: Fields) -> int:
    return int(_finished(cell) - cell["wins"])


def _mean(weighted: Iterable[tuple[float | None, float]]) -> float | None:
    known = [(value, weight) for value, weight in weighted if value is not None and weight]
    total = sum(weight for _, weight in known)
    return sum(value * weight for value, weight in known) / total if known else None


def _grades(cells: Cells) -> Counter[str]:
    return sum((Counter(cell.get("grade_hist", {})) for cell in cells), Counter())


def _tags(cells: Cells) -> list[str]:
    return sorted({tag for cell in cells for tag in cell.get("losses_by", {})})


def _causes(cells: Cells, tag: str) -> Counter[str]:
    return sum((Counter(cell.get("losses_by", {}).get(tag, {})) for cell in cells), Counter())


def _stages(cells: Cells, tag: str) -> list[StageLosses]:
    wins = sum(cell["wins"] for cell in cells)
    return loss_rates(tag, _causes(cells, tag), wins, sum(map(_lost, cells)))


def _of_those(stage: StageLosses) -> str:
    return f"{percent(stage['rate'])} of {stage['reached']:,}"


def _runs(cells: Cells, all_grades: Sequence[str]) -> dict[str, str]:
    row, grades = {}, _grades(cells)
    if (time := _mean((cell.get("time_avg"), _finished(cell)) for cell in cells)) is not None:
        row["mean time"] = clock(time, 1 if time < 60 else 0)
    if any("currency_per_minute" in cell for cell in cells):
        pay = [
            (c.get("currency_per_minute", 0), _finished(c) * c.get("time_avg", 0)) for c in cells
        ]
        row["pay a minute"] = number(_mean(pay))
    if len(all_grades) > MAX_GRADE_COLUMNS:
        row["mean grade"] = number(_mean((int(grade), n) for grade, n in grades.items()))
    elif grades and all_grades != ["0"]:
        row |= {f"grade {one}": percent(grades[one] / grades.total()) for one in all_grades}
    return row


def _losses(cells: Cells, tags: Sequence[str], commonest: int) -> dict[str, str]:
    lost = sum(map(_lost, cells))
    row = {"lost": f"{lost:,}"} if tags else {}
    for tag in tags:
        if stages := deadliest_first(_stages(cells, tag))[:commonest]:
            rates = (f"{one['stage']} ({_of_those(one)})" for one in stages)
            row[f"deadliest {tag.removeprefix('loss_')}"] = ", ".join(rates)
            continue
        causes = _causes(cells, tag).most_common(commonest)
        shares = (f"{name} ({percent(n / lost)})" for name, n in causes)
        row[f"by {tag.removeprefix('loss_')}"] = ", ".join(shares)
    return row


def _resources(cells: Cells) -> dict[str, str]:
    row = {}
    for resource in sorted({name for cell in cells for name in cell.get("resources", {})}):
        flows = [(cell, cell.get("resources", {}).get(resource, {})) for cell in cells]
        for part, head, write, weight in (
            ("gained", "gained", number, _finished),
            ("spent", "spent", number, _finished),
            ("empty_in_losses", "out at a loss", percent, _lost),
        ):
            if any(part in flow for _, flow in flows):
                mean = _mean((flow.get(part) or 0, weight(cell)) for cell, flow in flows)
                row[f"{resource}\n{head}"] = write(mean)
    return row


def _means(cells: Cells) -> dict[str, str]:
    metrics, resources = cells[0]["metrics"], cells[0].get("resources", {})
    in_flow = {f"{name}_{part}" for name in resources for part in ("gained", "spent", "empty")}
    return {
        name: number(one["mean"])
        + (f" (of {one['n']:,})" if one["n"] < _finished(cells[0]) else "")
        for name, one in sorted(worth_showing(metrics).items())
        if name not in in_flow
    }


def _notable_runs(cells: Cells) -> dict[str, str]:
    runs = cells[0].get("notable_runs")
    return {rank: str(runs[rank]) for rank in PICKS} if runs else {}


def _grade_bars(cells: Cells) -> list[Bars]:
    grades = _grades(cells)
    ordered = sorted(grades, key=int, reverse=True)
    size = -(-len(ordered) // (2 * MAX_BARS)) or 1  # a score with many values is shown in ranges
    rows = []
    for start in range(0, len(ordered), size):
        some = ordered[start : start + size]
        share = sum(grades[grade] for grade in some) / grades.total()
        name = some[0] if len(some) == 1 else f"{some[-1]} to {some[0]}"
        rows.append((name, share, percent(share)))
    return [Bars("Runs by grade", rows)] if rows else []


def _cause_bars(cells: Cells) -> list[Bars]:
    lost, made = sum(map(_lost, cells)), []
    for tag in _tags(cells):
        if stages := _stages(cells, tag):
            worst = deadliest_first(stages)[: 2 * MAX_BARS]
            bars = [(one["stage"], one["rate"], _of_those(one)) for one in stages if one in worst]
            made.append(
                Bars(f"Lost at each {tag.removeprefix('loss_')}, of those who got there", bars)
            )
            continue
        causes = _causes(cells, tag)
        rows = causes.most_common(MAX_BARS)
        if others := len(causes) - len(rows):
            rows.append((counted(others, "other"), causes.total() - sum(n for _, n in rows)))
        title = f"{counted(lost, 'loss', 'losses')} by {tag.removeprefix('loss_')}"
        if rows:
            made.append(Bars(title, [(name, n / lost, percent(n / lost)) for name, n in rows]))
    return made


def _by_player(cells: Cells) -> dict[str, str]:
    runs, wins = Counter[int](), Counter[int]()
    for one in (one for cell in cells for one in cell.get("by_player", [])):
        runs[one["player"]] += one["n"]
        wins[one["player"]] += round(one["n"] * one["win_rate"])
    rates = {f"player {number}": wins[number] / runs[number] for number in sorted(runs)}
    if len(rates) < 2:
        return {}
    apart = 100 * (max(rates.values()) - min(rates.values()))
    return {name: percent(rate) for name, rate in rates.items()} | {
        "range": counted(round(apart), "point")
    }
