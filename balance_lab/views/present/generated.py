"""`gen-level` and `gen-dungeon`: the new content, how it played, and its file."""

from balance_lab.format import Fields, counted, percent, player_name
from balance_lab.studies.gen_dungeon.documents import Dungeon, GenDungeonResult
from balance_lab.studies.gen_level.documents import FittedField, GenLevelResult
from balance_lab.views.blocks import Code, Fold, Listing, Prose, Section, Table, View
from balance_lab.views.charts import Cards, Chart, Line, Map, Point, Strip, Strips
from balance_lab.views.present import caveats, common, fix
from balance_lab.views.present.common import unwritten, value_text

MAX_CURVES = 4
NEIGHBOURS = 6  # of a new row

_ADVICE = {
    "too_few_rooms": "Raise `size`, or lower `room_size` or `rooms`.",
    "too_many_rooms": "Raise `rooms`, or lower `rooms_max` in the layout's settings.",
    "no_layout": "Widen the budgets in the layout's settings.",
    "path_too_short": "Raise `size` or `rooms`, or lower `path_length`.",
    "path_too_long": "Lower `size`, or raise `path_length`.",
    "too_few_enemies": "Raise `rooms` or `fights`, or lower `enemies`.",
    "too_many_enemies": "Lower `rooms` or `fights`, or raise `enemies`.",
    "no_fight_on_route": "Raise `fights`.",
    "too_hard": "Lower `fights`, or name a stronger `loadout` or easier `encounters`.",
    "too_easy": "Raise `fights`, or name a weaker `loadout` or harder `encounters`.",
}


def _add_file(view: View, result: Fields) -> None:
    path = result["file"]["path"]
    view.add(Fold(path, [Code(result["file"]["diff"], is_diff=True)]))
    fate = unwritten("Nothing was written to", "Nothing was written. Add --write to save")
    view.conclude("good", ["Confirmed. ", "Wrote" if result["written"] else fate, f" {path}."])


def gen_level(result: GenLevelResult) -> View:
    name = f"{result['id']} in {result['catalog']}"
    view = View(Section.LEVELS, f"The new row {name}, by generator {result['generator_version']}")
    state = "is confirmed in band" if result["confirmed"] else "could not be brought into band"
    text = f"The new row {name} {state}{', and written' if result['written'] else ''}."
    view.find("note", text, map(fix.miss_line, result["misses"]))
    curves = [
        _fitted(result, one, value)
        for one in result["fields"]
        if isinstance(value := one["value"], int | float)
        and (one["curve"] in ("linear", "exponential") or value != one["proposed"])
    ]
    attempts = [
        f"Attempt {number}, on {', '.join(one['knobs'])}: {'' if one['confirmed'] else 'not '}"
        f"confirmed after {counted(one['runs'], 'run')}"
        for number, one in enumerate(result["attempts"], 1)
    ]
    fields = counted(len(result["fields"]), "field")
    fields += f". All else is copied from {result['template']}"
    view.add(Cards(curves[:MAX_CURVES], small=True), Fold(fields, [_fields(result)]))
    view.add(Listing(attempts))
    fix.add_confirmation(view, result)
    view.add(*caveats.warnings(result["notes"], result))
    if result["file"]:
        _add_file(view, result)
    elif result["confirmed"]:
        view.conclude("good", "Confirmed. Its table cannot take a row, so add it by hand.")
    else:
        view.conclude("bad", "It was not confirmed, so there is nothing to save.")
    return view


def _fields(result: GenLevelResult) -> Table:
    """Beside the rows that are nearest to the new one."""
    stop = min(int(result["position"]) + NEIGHBOURS // 2, len(result["rows"]))
    near = range(max(stop - NEIGHBOURS, 0), stop)
    rows = [
        [
            field["path"],
            *("" if (value := field["series"][at]) is None else f"{value:g}" for at in near),
            field["curve"],
            value_text(field["proposed"]),
            "" if field["value"] == field["proposed"] else value_text(field["value"]),
        ]
        for field in result["fields"]
    ]
    names = [result["rows"][at] for at in near]
    heads = ["field", *names, "curve", "proposed", "tuned"]
    nearest = sorted(near, key=lambda at: abs(at - result["position"]))
    priority = [*range(len(heads))[-3:], *(1 + near.index(at) for at in nearest)]
    return Table(heads, rows, [*names, *heads[-2:]], "scroll", priority=priority)


def _fitted(result: GenLevelResult, field: FittedField, value: float) -> Chart:
    place = sum(at < result["position"] for at in range(len(result["rows"])))
    names = [*result["rows"][:place], result["id"], *result["rows"][place:]]
    old = [Point(at + (at >= place), one) for at, one in enumerate(field["series"])]
    lines = [Line("existing", old), Line("new", [Point(place, value)])]
    return Chart(field["path"], result["catalog"], lines, names=names)


def gen_dungeon(result: GenDungeonResult) -> View:
    name, dungeon, rejections = result["name"], result["dungeon"], result["rejections"]
    origin = f"from the seed '{result['dungeon_seed']}', by generator {result['generator_version']}"
    view = View(Section.DUNGEONS, f"The dungeon {name}, {origin}")
    reasons = ", ".join(f"{one['count']:,} {one['reason'].replace('_', ' ')}" for one in rejections)
    rejected = f"Rejected {sum(one['count'] for one in rejections):,} of "
    rejected += f"{counted(result['attempts'], 'layout')} ({percent(result['rejection_rate'])})"
    rejected += f": {reasons}." if reasons else "."
    view.add(Prose(rejected))
    if dungeon is None:
        view.find("note", f"No layout of the dungeon {name} was confirmed.", [rejected])
        advice = _ADVICE.get(rejections[0]["reason"], "Try another seed.")
        view.conclude("bad", "No dungeon was confirmed, so there is nothing to save.", advice)
        return view
    rooms, items = counted(len(dungeon["rooms"]), "room"), counted(dungeon["items"], "item")
    enemies = counted(dungeon["enemies"], "enemy", "enemies")
    size = f"{rooms}, {enemies}, {items}, {counted(dungeon['path_length'], 'step')} to the exit."
    view.find("note", f"The dungeon {name} is confirmed in band.", [size])
    view.add(Map(dungeon), Prose(size), Strips(list(map(_escapes, dungeon["cells"]))))
    where = "Every room was" if "explored" in dungeon else "Only the rooms on the route were"
    how = "with the items found there" if dungeon.get("items_used") else "without the items"
    view.add(common.note(f"{where} played, and {how}."))
    view.add(_rooms(dungeon))
    _add_file(view, result)
    return view


def _escapes(cell: Fields) -> Strip:
    reading = {**common.wins_of(cell), "verdict": cell["verdict"]}
    measure = {**common.RATE, "band": cell["band"]}
    made = common.strip(player_name(cell), measure, reading, "get out", "interval")
    late = f" ({cell['timed_out']:,} timed out)" if cell["timed_out"] else ""
    made.figures["runs"] = f"{cell['n']:,}{late}"
    lost = (
        f"{one['room']}: {(one['entered'] - one['won']) / cell['n']:.0%}" for one in cell["rooms"]
    )
    made.note = f"lost in room {', '.join(lost)}"
    return made


def _rooms(dungeon: Dungeon) -> Table:
    route, rooms = dungeon.get("explored", dungeon["route"]), dungeon["rooms"]
    ends = {dungeon["start_room"]: " (start, S)", dungeon["exit_room"]: " (exit, X)"}
    rows = [
        [
            f"Room {at}{ends.get(at, '' if at in route else ' (off the route)')}",
            rooms[at]["encounter"] or "-",
            ", ".join(rooms[at]["items"]) or "-",
        ]
        for at in dict.fromkeys([*route, *range(len(rooms))])
    ]
    return Table(("in the order of the route", "encounter", "items"), rows)
