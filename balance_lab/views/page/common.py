"""What several sections draw or say alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar, cast

from balance_lab.errors import BalanceLabError
from balance_lab.sampling.documents import MeasureKey, Reading
from balance_lab.views import tuning_words as words
from balance_lab.views.page.blocks import Block, Code, Content, Prose, Section, Span, badge
from balance_lab.views.page.charts import RATES, Strip
from balance_lab.views.unfinished import MAX_SHOWN
from balance_lab.views.values import shown
from balance_lab.views.wording import count

Row = TypeVar("Row")
Fields = Mapping[str, Any]

STRIP_KEY = Prose(
    "The box is the band to aim for, the dot is the result, and the line is its interval.", "note"
)
RULES = {
    "search": "By the search rule, OK means only that the interval touches the band.",
    "signoff": "By the sign-off rule, OK means that the whole interval lies inside the band.",
}


def caveat(result: Fields) -> list[str]:
    """What must be said beside good news from few runs."""
    rule = result.get("verdict_rule")
    return [f"This is no sign-off. {RULES['search']}"] if rule == "search" else []


def knob_name(knob: Fields) -> str:
    level = knob["level"]
    name: str = knob["name"]
    return name if level is None else f"{name.removesuffix(f'@{level}')} on level {level}"


def edit_line(edit: Fields) -> str:
    return f"`{edit['address']}`: {shown(edit['old'])} → {shown(edit['new'])}"


def grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def listed(names: Sequence[str], most: int = 6) -> str:
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")


def span(ends: Sequence[float | None]) -> Span:
    low, high = ends
    return low, high


def measure_name(measure: Fields) -> str:
    return words.measure_name(cast(MeasureKey, measure))


def strip(name: str, measure: Fields, reading: Fields) -> Strip:
    """A target's result is both its own measure and its own reading."""
    key = cast(MeasureKey, measure)
    return Strip(
        name,
        reading["value"],
        (reading["ci_low"], reading["ci_high"]) if reading["n"] else None,
        span(measure["band"]) if "band" in measure else None,
        words.amount(key, reading["value"]),
        words.interval(key, cast(Reading, reading)),
        words.band(key),
        badge(reading["verdict"], measure.get("hard", True)),
        RATES if measure["statistic"] == "rate" else None,
    )


def target_line(who: str, target: Fields) -> str:
    drawn = strip(who, target, target)
    told = f"{who}: {measure_name(target)} {drawn.value_text}"
    if target["verdict"] == "INCONCLUSIVE":
        told += f" ({drawn.interval_text})"
    return f"{told}, for a band of {drawn.band_text}"


def add_unfinished(content: Content, section: Section, entries: Sequence[Fields]) -> None:
    if not entries:
        return
    blocks: list[Block] = []
    for entry in entries[:MAX_SHOWN]:
        what = "broke" if entry["status"] == "broken" else "timed out"
        error = BalanceLabError(entry["message"], file=entry.get("file"), line=entry.get("line"))
        blocks.append(Prose(f"{count(entry['count'], 'run')} {what}: {error}", "warning"))
        blocks += [Code(entry["replay"])] if "replay" in entry else []
    if len(entries) > MAX_SHOWN:
        more = count(len(entries) - MAX_SHOWN, "more fault")
        blocks.append(Prose(f"The saved result lists {more}.", "note"))
    content.add(section, *blocks)
    runs = count(sum(entry["count"] for entry in entries), "run")
    broke = any(entry["status"] == "broken" for entry in entries)
    messages = dict.fromkeys(entry["message"] for entry in entries)
    content.find("bad" if broke else "unsure", f"{runs} did not finish.", section, messages)


def add_defaults(content: Content, section: Section, defaults: Sequence[str]) -> None:
    if defaults:
        text = f"{count(len(defaults), 'value')} came from the plan or model, not the game."
        content.add(section, Prose(f"{text} {listed(defaults, 50)}.", "warning"))
        content.find("unsure", text, section, defaults)
