"""What players choose between: `drift`, `matchups` and `ablate`."""

from collections.abc import Sequence

from balance_lab.format import cell_name
from balance_lab.plan.cells import CAMPAIGN
from balance_lab.studies.ablate.study import AblatedCell, AblateResult
from balance_lab.studies.drift.study import DriftResult
from balance_lab.studies.matchups.round_robin import Pairing, Score
from balance_lab.studies.matchups.study import MatchupCell, MatchupsResult
from balance_lab.views.ablate import points, telling_cell
from balance_lab.views.drift import choice
from balance_lab.views.page import common
from balance_lab.views.page.blocks import (
    Badge,
    Block,
    Cards,
    Content,
    Fold,
    Heading,
    Listing,
    Prose,
    Section,
    Table,
    badge,
    tone_of,
)
from balance_lab.views.page.charts import Chart, Line, Point, Scale, Strip, Strips, round_scale
from balance_lab.views.wording import count, percent

_ITEMS = {
    "NO_EFFECT": ("never moves the win rate", "never move the win rate"),
    "HURTS": ("lowers the win rate", "lower the win rate"),
    "MIXED": ("helps in some cells and hurts in others", "help in some cells and hurt in others"),
    "INCONCLUSIVE": ("has an undecided effect", "have undecided effects"),
}


def drift(result: DriftResult) -> Content:
    content, stops = Content(), result["points"]
    values = [str(stop["value"]) for stop in stops]
    types = list(result["initial"])

    def chart(title: str, lines: dict[str, list[float]]) -> Chart:
        made = [
            Line(name, [Point(at, share) for at, share in enumerate(shares)])
            for name, shares in lines.items()
        ]
        return Chart(title, "value", made, rates=True, names=values)

    shares = {name: [stop["final"][name] / 1000 for stop in stops] for name in types}
    moves = {
        "shift in shares": [stop["drift"] / 1000 for stop in stops],
        "strategies relabelled": [stop["label_drift"] / 1000 for stop in stops],
    }
    rows = [
        [
            value,
            name,
            percent(stop["final"][name] / 1000, 1)
            + (" (floor)" if name in stop["held_by_floor"] else ""),
            f"{stop['fitness'][name]:,}",
            "; ".join(f"{key}: {choice(one)}" for key, one in stop["best"][name]["inputs"].items()),
        ]
        for value, stop in zip(values, stops, strict=True)
        for name in types
    ]
    heads = ("value", "type", "share", "fitness", "best strategy")
    size = f"{count(result['strategies'], 'strategy', 'strategies')}, {result['runs']:,} runs each"
    last = f"Each type's share after {count(result['dynamics']['generations'], 'generation')}"
    warnings = [warning["message"] for warning in result["warnings"]]
    noise = f"Other seeds alone relabel {percent(result['label_noise'] / 1000, 1)} of strategies."
    content.add(
        Section.DRIFT,
        Prose(f"Which types of player thrive as `{result['address']}` changes. {size}."),
        Cards([chart(last, shares), chart("Drift", moves)]),
        *(Prose(common.sentence(warning), "warning") for warning in warnings),
        Fold("Each type's best strategy", [Table(heads, rows, heads[2:4])]),
        Prose(f"{noise} {result['note']}", "note"),
    )
    if warnings:
        text = f"Drift across `{result['address']}` gives {count(len(warnings), 'warning')}."
        content.find("note", text, Section.DRIFT, warnings)
    return content


def matchups(result: MatchupsResult) -> Content:
    content, section = Content(), Section.MATCHUPS
    size = f"{result['runs']:,} runs for each seating. A draw scores half a win."
    content.add(section, Prose(f"{size} {common.RULES[result['verdict_rule']]}"))
    for index, cell in enumerate(result["cells"]):
        name, verdict = cell_name(cell), cell["verdict"]
        flags = [common.sentence(flag["message"]) for flag in cell["flags"]]
        if cell["broken"] or cell["timed_out"]:
            flags.append(f"{cell['broken']:,} runs broke and {cell['timed_out']:,} timed out.")
        flags += [failure["message"] for failure in cell["failures"]]
        picks = sorted(cell["picks"], key=lambda row: -(row["score"] or row["ci_low"]))
        strips = [_score(row["pick"], row, result["pick_band"]) for row in picks]
        strips.append(_score("(the first seat)", cell["first_seat"], result["seat_band"]))
        low, high = result["band"]
        key = "The row's score against the column, over both seats, for a band of "
        blocks: list[Block] = [
            *(Prose(flag, "warning") for flag in flags),
            _grid(cell),
            Prose(f"{key}{100 * low:g}-{100 * high:g}%. ↑ high, ↓ low, ? undecided.", "note"),
            Heading("Against the field"),
            Strips(strips, ("score", "95% interval", "band")),
        ]
        is_open = not index or verdict != "OK"
        content.add(section, Fold(common.sentence(name)[:-1], blocks, badge(verdict), is_open))
        uneven = [
            f"{pair['pick']} scores {percent(pair['score'])} against {pair['against']}"
            for pair in cell["matchups"]
            if pair["verdict"] == "TOO_HIGH"
        ]
        if verdict != "OK":
            state = "undecided" if verdict == "INCONCLUSIVE" else "uneven"
            text = f"Matchups are {state} at {name}."
            content.find(tone_of(verdict), text, section, [*flags, *uneven])
    if not content.findings:
        content.find("good", "Every matchup is in band.", section, common.caveat(result))
    return content


def _score(name: str, score: Score, band: Sequence[float]) -> Strip:
    reading = {**score, "n": 1, "value": score["score"]}
    return common.strip(name, {"statistic": "rate", "band": band}, reading)


def _grid(cell: MatchupCell) -> Table:
    def entry(pair: Pairing | None) -> str | Badge:
        if pair is None or pair["verdict"] == "OK":
            return percent(pair["score"]) if pair else ""
        made = badge(pair["verdict"])
        return Badge(percent(pair["score"]), made.tone, made.arrow)

    picks = [row["pick"] for row in cell["picks"]]
    pairs = {(pair["pick"], pair["against"]): pair for pair in cell["matchups"]}
    rows = [[pick, *(entry(pairs.get((pick, other))) for other in picks)] for pick in picks]
    return Table(["", *picks], rows, picks, grid=True)


def ablate(result: AblateResult) -> Content:
    content, tolerance = Content(), result["tolerance"]
    telling = [(item, telling_cell(item)) for item in result["items"]]
    ends = [end for _, cell in telling for end in (cell["diff_ci_low"], cell["diff_ci_high"])]
    scale = round_scale([-tolerance, tolerance, *ends])
    text = "The points of win rate that each item adds, in the cell where it matters most. "
    text += f"An interval inside the box, {100 * tolerance:g} points either way, is no effect."
    content.add(Section.ITEMS, Prose(text))
    for name, rows in common.grouped(telling, lambda row: row[0]["list"]).items():
        strips = [
            _effect(item["item"], item["verdict"], cell, tolerance, scale) for item, cell in rows
        ]
        heads = ("points", "interval", "no effect")
        drawn = Strips(strips, heads, lambda value: f"{100 * value:+.4g}" if value else "0")
        content.add(Section.ITEMS, Heading(name), drawn)
    reasons = [
        f"{one['item']} is undecided: {one['reason']}." for one in result["items"] if one["reason"]
    ]
    content.add(Section.ITEMS, Listing(reasons))
    for verdict, wording in _ITEMS.items():
        if names := [item["item"] for item in result["items"] if item["verdict"] == verdict]:
            subject = f"{'The item' if len(names) == 1 else 'The items'} {common.listed(names)}"
            content.find("note", f"{subject} {wording[len(names) > 1]}.", Section.ITEMS)
    if not content.findings:
        content.find("good", "Every item tested helps.", Section.ITEMS)
    return content


def _effect(name: str, verdict: str, cell: AblatedCell, tolerance: float, scale: Scale) -> Strip:
    low, high = cell["diff_ci_low"], cell["diff_ci_high"]
    texts = (points(cell["diff"]), f"{points(low)} to {points(high)}")
    where = cell_name({**cell, "mode": CAMPAIGN})
    band = (-tolerance, tolerance)
    limit = f"±{100 * tolerance:g}"
    return Strip(
        name, cell["diff"], (low, high), band, *texts, limit, badge(verdict), scale, note=where
    )
