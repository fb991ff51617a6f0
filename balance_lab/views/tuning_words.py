"""How the views of tuning studies write measures, readings and edits."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from balance_lab.lab.documents import MadeEdit, ValueChange
from balance_lab.sampling.documents import GroupKey, MeasureKey, Reading, Series
from balance_lab.studies.tune.documents import CheckedCell
from balance_lab.views.console import plain
from balance_lab.views.values import shown
from balance_lab.views.wording import count, number, percent, verdict_text


def measure_name(measure: MeasureKey) -> str:
    name = "wins" if measure["metric"] == "win_rate" else measure["metric"]
    name = f"P{measure['quantile'] * 100:g} {name}" if "quantile" in measure else name
    return f"{name} (soft)" if "band" in measure and not measure["hard"] else name


def sample_size(size: int, groups: Iterable[GroupKey]) -> str:
    """`size` is that of the largest group. Only a cell's is a count of runs."""
    nouns = {"career": "career", "population": "replicate"}
    found = {nouns.get(group["subject"], "run") for group in groups}
    if len(found) > 1:
        return f"up to {count(size, 'sample')} a row"
    (noun,) = found or {"run"}
    return f"{count(size, noun)} a {'cell' if noun == 'run' else 'row'}"


def series_name(series: Series) -> str:
    return f"{series['label']}: {measure_name(series)}"


def amount(measure: MeasureKey, value: float | None, decimals: int = 1) -> str:
    return percent(value, decimals) if measure["statistic"] == "rate" else number(value)


def signed(measure: MeasureKey, difference: float | None) -> str:
    """A rate's is in percentage points."""
    if difference is None:
        return "?"
    if measure["statistic"] == "rate":
        return f"{difference * 100:+.1f}"
    return f"{'+' if difference >= 0 else ''}{number(difference)}"


def interval(measure: MeasureKey, reading: Reading) -> str:
    return _span(measure, reading["ci_low"], reading["ci_high"], 1)


def interval_name(cells: Sequence[CheckedCell]) -> str:
    """With its confidence, where they all have the same."""
    confidences = {cell["confidence"] for cell in cells}
    return f"{confidences.pop() * 100:.4g}% interval" if len(confidences) == 1 else "interval"


def confidence_lines(cells: Sequence[CheckedCell]) -> list[str]:
    """What `interval_name` could not say."""
    by_subject = {cell["subject"]: cell["confidence"] for cell in cells}
    each = ", ".join(f"{share * 100:.4g}% for {name}" for name, share in by_subject.items())
    return [f"The intervals are {each}."] if len(set(by_subject.values())) > 1 else []


def band(measure: MeasureKey) -> str:
    if "band" not in measure:
        return ""
    low, high = measure["band"]
    is_whole = all(end is None or round(end * 100, 6) % 1 == 0 for end in (low, high))
    return _span(measure, low, high, 0 if is_whole else 1)


def _span(measure: MeasureKey, low: float | None, high: float | None, decimals: int) -> str:
    first, last = (amount(measure, end, decimals) for end in (low, high))
    if low is None or high is None:
        return "-" if low is high else f"{last} or less" if low is None else f"{first} or more"
    return f"{first.removesuffix('%')}{'-' if low >= 0 else ' to '}{last}"


def verdict_change(before: str | None, after: str | None) -> Text:
    if before == after:
        return verdict_text(after)
    return Text.assemble(verdict_text(before), " -> ", verdict_text(after))


def edit_line(edit: ValueChange | MadeEdit) -> str:
    return f"{edit['address']}: {shown(edit['old'])} -> {shown(edit['new'])}"


def some(names: Sequence[str], most: int = 4) -> str:
    more = f"; and {len(names) - most} more" if len(names) > most else ""
    return "; ".join(names[:most]) + more


def print_lines(lines: Iterable[str], console: Console, style: str = "") -> None:
    """Never folded, so that an address can be copied."""
    for line in lines:
        console.print(plain(line, style), soft_wrap=True)
