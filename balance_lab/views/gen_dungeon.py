"""The terminal view of `gen-dungeon`."""

from typing import TYPE_CHECKING

from rich.console import Console

from balance_lab.views.console import plain, symbol, table
from balance_lab.views.framing import show_heading, show_limits
from balance_lab.views.new_file import show_new_file

if TYPE_CHECKING:
    from balance_lab.studies.gen_dungeon.documents import Dungeon, GenDungeonResult

_ADVICE = {
    "too_few_rooms": "Raise `size`, or lower `room_size` or `rooms`.",
    "path_too_short": "Raise `size` or `rooms`, or lower `path_length`.",
    "path_too_long": "Lower `size`, or raise `path_length`.",
    "too_few_enemies": "Raise `rooms` or `fights`, or lower `enemies`.",
    "too_many_enemies": "Lower `rooms` or `fights`, or raise `enemies`.",
    "no_fight_on_route": "Raise `fights`.",
    "too_hard": "Lower `fights`, or name a stronger `loadout` or easier `encounters`.",
    "too_easy": "Raise `fights`, or name a weaker `loadout` or harder `encounters`.",
}


def show(result: "GenDungeonResult", console: Console) -> None:
    heading = f"{result['name']}, from the seed '{result['dungeon_seed']}'"
    show_heading(f"{heading}, by generator {result['generator_version']}", result, console)
    if dungeon := result["dungeon"]:
        _show_map(dungeon, console)
        _show_rooms(dungeon, console)
        _show_cells(dungeon, console)
    rejected = sum(one["count"] for one in result["rejections"])
    console.print(f"Rejected {rejected} of {result['attempts']} ({result['rejection_rate']:.0%})")
    for one in result["rejections"]:
        console.print(f"{one['count']:>6}  {one['reason'].replace('_', ' ')}")
    console.print()
    if result["file"]:
        show_new_file(result["file"], result["written"], console)
    else:
        console.print(plain("No dungeon was confirmed, so there is nothing to save.", "bold red"))
        console.print(_ADVICE.get(result["rejections"][0]["reason"], "Try another seed."))
    show_limits(result["defaults_used"], console)


def _show_map(dungeon: "Dungeon", console: Console) -> None:
    if dungeon["width"] > console.width:
        console.print(plain("The map is wider than this terminal.", "dim"))
        return
    grid = [[" "] * dungeon["width"] for _ in range(dungeon["height"])]
    for area in (*dungeon["corridors"], *dungeon["rooms"]):
        for row in grid[area["y"] : area["y"] + area["height"]]:
            row[area["x"] : area["x"] + area["width"]] = symbol(console, "░", ".") * area["width"]
    for x, y in dungeon["path"]:
        grid[y][x] = symbol(console, "█", "#")
    for number, room in enumerate(dungeon["rooms"]):
        grid[room["y"]][room["x"] : room["x"] + len(str(number))] = str(number)
    for (x, y), mark in ((dungeon["path"][0], "S"), (dungeon["path"][-1], "X")):
        grid[y][x] = mark
    console.print("\n".join("".join(row).rstrip() for row in grid))


def _show_rooms(dungeon: "Dungeon", console: Console) -> None:
    made = table("room", "on the route", "encounter", "items", right=("room",))
    route = dungeon["route"]
    for number in dict.fromkeys([*route, *range(len(dungeon["rooms"]))]):
        room = dungeon["rooms"][number]
        step = {route[0]: "start (S)", route[-1]: "exit (X)"}.get(number, "yes" * (number in route))
        made.add_row(str(number), step, room["encounter"] or "", ", ".join(room["items"]))
    console.print(made)
    console.print(
        f"\n{len(dungeon['rooms'])} rooms, {dungeon['enemies']} enemies, {dungeon['items']} items, "
        f"{dungeon['path_length']} steps to the exit\n"
    )


def _show_cells(dungeon: "Dungeon", console: Console) -> None:
    numbers = ("runs", "get out", "interval", "band")
    made = table("style", "input", *numbers, "verdict", "lost in room", right=numbers)
    for cell in dungeon["cells"]:
        losses = (
            f"{one['room']}: {(one['entered'] - one['won']) / cell['n']:.0%}"
            for one in cell["rooms"]
        )
        made.add_row(
            cell["style"],
            cell["input_model"],
            f"{cell['n']:,}" + (f" ({cell['timed_out']} timed out)" if cell["timed_out"] else ""),
            f"{cell['win_rate']:.1%}",
            f"{100 * cell['win_rate_ci_low']:.1f}-{cell['win_rate_ci_high']:.1%}",
            f"{100 * cell['band'][0]:g}-{100 * cell['band'][1]:g}%",
            plain(cell["verdict"], "green"),
            ", ".join(losses),
        )
    console.print(made)
    console.print("Only the fights on the route were played, and without the items.\n")
