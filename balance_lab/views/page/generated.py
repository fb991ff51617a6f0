"""The game's random content: `disttest`, `gen-level` and `gen-dungeon`."""

from dataclasses import dataclass

from balance_lab.studies.disttest.documents import DistributionResult, DisttestResult, FitTest
from balance_lab.studies.gen_dungeon.documents import Dungeon, GenDungeonResult
from balance_lab.studies.gen_level.documents import FittedField, GenLevelResult
from balance_lab.views.disttest import MAX_ROWS, STANDS_OUT
from balance_lab.views.page import common, fixes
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
from balance_lab.views.page.charts import Chart, Line, Point, Strips
from balance_lab.views.values import shown
from balance_lab.views.wording import count, number, percent

MAX_CURVES = 4


@dataclass
class Map(Block):
    dungeon: Dungeon


def disttest(result: DisttestResult) -> Content:
    content, section = Content(), Section.DRAWS
    text = "What the game draws, beside what it declares. "
    content.add(section, Prose(f"{text}A sound game fails on {percent(result['alpha'])} of seeds."))
    for index, one in enumerate(result["distributions"]):
        name, verdict = one["name"], one["verdict"]
        impossible = [
            f"{odd['outcome']} should never come up, and did {count(odd['count'], 'time')}."
            for test in one["tests"]
            for odd in test["impossible"]
        ]
        blocks = [*(Prose(line, "warning") for line in impossible), *_distribution(one)]
        content.add(section, Fold(name, blocks, badge(verdict), not index or verdict != "MATCHES"))
        if verdict == "DIFFERS":
            text = f"The draws of {name} are not what the game declares."
            content.find("bad", text, section, impossible)
        elif verdict != "MATCHES":
            content.find(tone_of(verdict), f"Too few draws were made to judge {name}.", section)
    if result["passed"]:
        content.find("good", "Every draw fits what the game declares.", section)
    return content


def _distribution(one: DistributionResult) -> list[Block]:
    origin = f"{one['draws']:,} draws of `{one['source']}`, "
    origin += f"declared by {', '.join(f'`{place}`' for place in one['read_from'])}."
    blocks: list[Block] = [Prose(origin, "note")]
    for test in one["tests"]:
        if test["of"] == "outcomes" or test["verdict"] != "MATCHES":
            blocks += _buckets(test)
    if pulls := one.get("pulls"):
        rows = [["mean", number(pulls["declared_mean"]), number(pulls["observed_mean"])]]
        rows += [
            [f"P{100 * row['quantile']:g}", number(row["declared"]), number(row["observed"])]
            for row in pulls["quantiles"]
        ]
        rows.append(["most", number(pulls["certain_at"]), number(pulls["longest"])])
        blocks.append(Table(("pulls to a hit", "declared", "drawn"), rows, ("declared", "drawn")))
    if one["verdict"] != "DIFFERS" and one.get("draws_needed", 0) > one["draws"]:
        text = f"One weight 10% off could go unseen. It takes `--draws {one['draws_needed']}`."
        blocks.append(Prose(text, "warning"))
    return blocks


def _buckets(test: FitTest) -> list[Block]:
    buckets, notes = test["buckets"], []
    if len(buckets) > MAX_ROWS:
        notes.append(f"These are the furthest off of {len(buckets):,}.")
        buckets = sorted(buckets, key=lambda bucket: -abs(bucket["residual"]))[:MAX_ROWS]
    rows: list[list[str | Badge]] = []
    for one in buckets:
        off = f"{one['residual']:+.1f}"
        rows.append(
            [
                common.listed(one["outcomes"], 4),
                f"{100 * one['share']:.4g}%",
                f"{100 * one['observed'] / max(test['n'], 1):.4g}%",
                Badge(off, "bad") if abs(one["residual"]) >= STANDS_OUT else off,
            ]
        )
    if "p_value" in test:
        figures = f"{test['chi_square']:.1f}, df {test['degrees_of_freedom']}"
        notes.append(f"Chi-square {figures}, p = {test['p_value']:.2g}.")
    heads = ("outcome" if test["of"] == "outcomes" else "pulls", "declared", "drawn", "off by (sd)")
    return [Table(heads, rows, heads[1:], grid=True), Prose(" ".join(notes), "note")]


def gen_level(result: GenLevelResult) -> Content:
    content, section = Content(), Section.LEVELS
    name = f"{result['id']} in {result['catalog']}"
    state = "is confirmed in band" if result["confirmed"] else "could not be brought into band"
    text = f"The new row {name} {state}{', and written' if result['written'] else ''}."
    misses = fixes.miss_lines(result["misses"])
    content.find("note", text, section, misses)
    heads = ("field", "curve", "proposed", "after tuning")
    rows = [
        [one["path"], one["curve"], shown(one["proposed"]), shown(one["value"])]
        for one in result["fields"]
    ]
    curves = [
        _fitted(result, one, value)
        for one in result["fields"]
        if isinstance(value := one["value"], int | float)
        and (one["curve"] in ("linear", "exponential") or value != one["proposed"])
    ]
    copied = f"All else is copied from {result['template']}."
    content.add(
        section,
        Prose(f"{text} {copied} Generator {result['generator_version']}."),
        Listing([*misses, *result["notes"]]),
        Cards(curves[:MAX_CURVES], small=True),
        Fold(count(len(rows), "field"), [Table(heads, rows, heads[2:])]),
    )
    if result["confirmation"]:
        content.add(section, *fixes.confirmed_cells(result["confirmation"]))
    return content


def _fitted(result: GenLevelResult, field: FittedField, value: float) -> Chart:
    place = sum(at < result["position"] for at in range(len(result["rows"])))
    names = [*result["rows"][:place], result["id"], *result["rows"][place:]]
    old = [Point(at + (at >= place), one) for at, one in enumerate(field["series"])]
    lines = [Line("existing", old), Line("new", [Point(place, value)])]
    return Chart(field["path"], result["catalog"], lines, names=names)


def gen_dungeon(result: GenDungeonResult) -> Content:
    content, section, dungeon = Content(), Section.DUNGEONS, result["dungeon"]
    origin = (
        f"From the seed “{result['dungeon_seed']}”, by generator {result['generator_version']}."
    )
    reasons = [
        f"{one['count']:,} {one['reason'].replace('_', ' ')}" for one in result["rejections"]
    ]
    rejected = (
        f"Rejected {percent(result['rejection_rate'])} of {count(result['attempts'], 'layout')}"
    )
    rejected += f": {', '.join(reasons)}." if reasons else "."
    content.add(section, Heading(result["name"]), Prose(f"{origin} {rejected}"))
    if dungeon is None:
        text = f"No layout of the dungeon {result['name']} was confirmed."
        content.add(section, Prose(text, "warning"))
        content.find("note", text, section, [rejected])
        return content
    size = (
        f"{count(len(dungeon['rooms']), 'room')}, {count(dungeon['enemies'], 'enemy', 'enemies')}, "
    )
    size += (
        f"{count(dungeon['items'], 'item')}, {count(dungeon['path_length'], 'step')} to the exit."
    )
    content.find("note", f"The dungeon {result['name']} is confirmed in band.", section, [size])
    strips = [
        common.strip(
            f"{cell['style']}, {cell['input_model']}",
            {"statistic": "rate", "band": cell["band"]},
            {
                **cell,
                "value": cell["win_rate"],
                "ci_low": cell["win_rate_ci_low"],
                "ci_high": cell["win_rate_ci_high"],
            },
        )
        for cell in dungeon["cells"]
    ]
    played = Strips(strips, ("get out", "interval", "band"))
    content.add(section, Map(dungeon), Prose(size), played, _rooms(dungeon))
    return content


def _rooms(dungeon: Dungeon) -> Table:
    route, rooms = dungeon["route"], dungeon["rooms"]
    ends = {dungeon["start_room"]: " (start)", dungeon["exit_room"]: " (exit)"}
    rows = [
        [
            f"Room {at}{ends.get(at, '' if at in route else ' (off the route)')}",
            rooms[at]["encounter"] or "-",
            ", ".join(rooms[at]["items"]) or "-",
        ]
        for at in dict.fromkeys([*route, *range(len(rooms))])
    ]
    return Table(("in the order of the route", "encounter", "items"), rows)
