"""What several presenters say alike."""

import json
from collections.abc import Callable, Iterable
from typing import TypeVar

from balance_lab.format import (
    Fields,
    amount,
    band_text,
    counted,
    game_name,
    interval_text,
    measure_name,
)
from balance_lab.gamedata.term_values import shortest_float32
from balance_lab.gamedata.value import Scalar
from balance_lab.plan.targets import OF_THE_PLAYER
from balance_lab.views.blocks import Badge, Block, Either, Inline, Prose, Styled, Tone
from balance_lab.views.charts import RATES, Strip, Strips

Row = TypeVar("Row")

MAX_WHAT_IFS = 12
ARROW = Styled(" → ", plain=" -> ")
STRIP_KEY = "The box is the band to aim for, the dot is the result, and the line is its interval."
RULES = {
    "search": "By the search rule, OK means only that the interval touches the band.",
    "signoff": "By the sign-off rule, OK means that the whole interval lies inside the band.",
    "sequential": "By the sequential rule, a cell plays until it is decided, and OK means that "
    "the whole interval lies inside the band.",
}
RATE = {"statistic": "rate"}  # as a measure

_GOOD = {"OK", "PASS", "MATCHES", "HELPS", "WON"}
_UNSURE = {"INCONCLUSIVE", "TOO_FEW_DRAWS", "NOT_WON_YET", "NO_EFFECT", "MOVES"}
_MARKS = {"good": "✓", "unsure": "?", "bad": "✕", "plain": ""}
_ARROWS = {"TOO_HARD": "↓", "TOO_LOW": "↓", "TOO_EASY": "↑", "TOO_HIGH": "↑"}


def grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def worth_showing(metrics: Fields) -> Fields:
    """A cell's or a run's, less those of interruptions where the player had none."""
    count = metrics.get("interruptions")
    if count is None or (count["max"] if isinstance(count, dict) else count):
        return metrics
    return {name: one for name, one in metrics.items() if name not in OF_THE_PLAYER}


def note(text: Inline) -> Prose:
    return Prose(text, "note")


def drawing_key(text: str = STRIP_KEY) -> Either:
    return Either(full=[note(text)])


def tone_of(verdict: str | None) -> Tone:
    if verdict is None:
        return "plain"
    return "good" if verdict in _GOOD else "unsure" if verdict in _UNSURE else "bad"


def in_words(verdict: str | None) -> Styled:
    text = "OK" if verdict == "OK" else (verdict or "no target").lower().replace("_", " ")
    return Styled(text, tone_of(verdict), verdict or "")


def badge(verdict: str | None, hard: bool = True) -> Badge:
    words, tone = in_words(verdict), tone_of(verdict)
    tone = "unsure" if tone == "bad" and not hard else tone
    text = words.text if hard else f"{words.text} (soft)"
    return Badge(text, tone, words.plain, _ARROWS.get(verdict or "", _MARKS[tone]))


def verdict_change(before: str | None, after: str | None) -> Inline:
    return [in_words(before), Styled(" becomes ", plain=ARROW.plain), in_words(after)]


def search_caveat(result: Fields) -> list[str]:
    """What must be said beside good news from few runs."""
    is_search = result.get("verdict_rule") == "search"
    return [f"This is no sign-off. {RULES['search']}"] if is_search else []


def value_text(value: Scalar | None, missing: str = "unknown") -> str:
    if isinstance(value, float):
        return repr(shortest_float32(value))
    return missing if value is None else json.dumps(value, ensure_ascii=False)


def edit_line(edit: Fields, missing: str = "unknown") -> Inline:
    old, new = (value_text(edit[side], missing) for side in ("old", "new"))
    return [Styled(edit["address"], "code"), f": {old}", ARROW, new]


def assignments(values: Iterable[tuple[str, Scalar | None]]) -> list[str]:
    return [f"{address} = {value_text(value)}" for address, value in values]


def what_if(result: Fields) -> list[str]:
    """Empty for a comparison, which says itself what it changed."""
    is_comparison = result["command"] == "compare"
    lines = [] if is_comparison else assignments(result.get("overrides", {}).items())
    if (more := len(lines) - MAX_WHAT_IFS) > 1:  # a group may have thousands
        lines[MAX_WHAT_IFS:] = [f"{more:,} more values change too, which --json lists"]
    return lines


def strategy(result: Fields) -> str:
    """Empty for a result of the first release, which does not say what played."""
    if players := result.get("trained_players"):
        who = counted(players["count"], "trained player")
        luck = " that adapted first. The intervals leave out the luck of that training"
        return f"These are over {who}{luck * players['adapted']}."
    if "fingerprint" not in result or result["command"] == "train":
        return ""
    whose = "bot" if result["runner"] == "engine" else "model"
    return f"The verdict holds for the {whose}'s own strategy."


def provenance(result: Fields) -> str:
    facts = [f"seed {result['seed']}"] if "seed" in result else []
    facts += [f"map seed '{result['map_seed']}'"] if "map_seed" in result else []
    facts += [f"{result['runner']} runner"] if "runner" in result else []
    return ", ".join(filter(None, [*facts, game_name(result)]))


def knob_name(knob: Fields) -> str:
    level = knob["level"]
    name: str = knob["name"] if level is None else knob["name"].removesuffix(f"@{level}")
    name += " multiplier" if "members" in knob else ""
    return name if level is None else f"{name} on level {level}"


def series_name(series: Fields) -> str:
    return f"{series['label']}: {measure_name(series)}"


def sample_size(size: int, groups: Iterable[Fields]) -> str:
    """`size` is that of the largest group. Only a cell's is a count of runs."""
    nouns = {"career": "careers a row", "population": "replicates a row"}
    nouns["choices"] = "pairs of runs an option"
    found = {nouns.get(group["subject"], "runs a cell") for group in groups} or {"runs a cell"}
    return f"{size:,} {found.pop()}" if len(found) == 1 else f"up to {size:,} samples a row"


def wins_of(played: Fields) -> Fields:
    """The win rate of a cell or a group, as a reading."""
    fields = {"value": "win_rate", "ci_low": "win_rate_ci_low", "ci_high": "win_rate_ci_high"}
    if played.get("all_alike"):
        return {"n": played["n"], "value": played["win_rate"], "ci_low": None, "ci_high": None}
    return {"n": played["n"], **{name: played[field] for name, field in fields.items()}}


def strip(
    name: str, measure: Fields, reading: Fields, head: str = "value", interval: str = "95% interval"
) -> Strip:
    """A target's result is both its own measure and its own reading."""
    statistic, band = measure["statistic"], measure.get("band")
    known = (reading["ci_low"], reading["ci_high"])
    ends = known if reading["n"] and known != (None, None) else None
    figures: dict[str, Inline] = {
        head: amount(reading["value"], statistic),
        interval: interval_text(ends, statistic) if ends else "-",
        "band": band_text(band, statistic, short=True) if band else "",
    }
    verdict = badge(reading.get("verdict"), measure.get("hard", True))
    scale = RATES if statistic == "rate" else None
    return Strip(name, reading["value"], ends, band, figures, verdict, scale)


def by_measure(rows: Iterable[tuple[str, Strip]], titled: bool = True) -> list[Block]:
    """From strips, each with the name of its measure."""
    groups = grouped(rows, lambda row: row[0])
    return [Strips([one for _, one in own], name * titled) for name, own in groups.items()]


def target_line(who: str, target: Fields) -> str:
    value, interval, band = strip(who, target, target).figures.values()
    doubt = ""
    if target["verdict"] == "INCONCLUSIVE":
        doubt = f" (from {counted(target['n'], 'value')})" if interval == "-" else f" ({interval})"
    return f"{who}: {measure_name(target)} {value}{doubt}, for a band of {band}"


def unwritten(on_a_page: str, in_a_terminal: str) -> Styled:
    """Of a change that is not saved yet. Only a terminal's reader can type --write."""
    return Styled(on_a_page, plain=in_a_terminal)
