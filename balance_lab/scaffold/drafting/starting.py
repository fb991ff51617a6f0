"""Chooses how the draft starts a run: by trying each way in Godot, or else from the files."""

from collections.abc import Sequence
from dataclasses import replace

from balance_lab.scaffold.catalogs import Levels
from balance_lab.scaffold.drafting import levels, menus
from balance_lab.scaffold.drafting.levels import Selector, Start
from balance_lab.scaffold.drafting.menus import Route
from balance_lab.scaffold.drafting.source import Source, assigned_to
from balance_lab.scaffold.drafting.trial import Trial

MAX_TRIED = 6
LONG_LOOK = "await run.wait(8.0)"


def with_scene(source: Source, route: Route) -> Route:
    """Where the menus were not followed to their end, the scene that most likely lies beyond."""
    if route.scene:
        return route
    return replace(route, scene=next(iter(menus.scenes_changed_to(source)), ""))


def read_starts(
    source: Source, route: Route, selectors: Sequence[Selector], listed: Levels
) -> list[Start]:
    """With no Godot, the likeliest first."""
    guessed = with_scene(source, route)
    starts: list[Start] = []
    for selector in selectors:
        in_menus = (one for one in source.scripts.values() if one is not selector.script)
        is_reset = any(assigned_to(one.tree, selector.member.value) for one in in_menus)
        own = replace(guessed, steps=()) if is_reset or not route.scene else guessed
        starts += levels.starts_of(source, selector, own)
    starts += levels.scene_start(listed, guessed)
    return [*starts, _plain_start(source, route)]


def walk_menus(source: Source, trial: Trial, main: str, names: Sequence[str]) -> Route:
    """Clicks what seems to start a game, until a screen is no menu. If that fails, no scene."""
    route, clicked = Route(main, (), ""), set()
    for _ in range(menus.MAX_CLICKS + 1):
        start = levels.through_menus(source, route)
        level = next(iter(start.levels), "default")
        seen = trial.look(start, level)
        if menus.is_menu(seen.scene) and not seen.things:  # a splash screen
            seen = trial.look(replace(start, lines=[*start.lines, LONG_LOOK]), level)
        if seen.started is None:
            break
        in_menu = menus.is_menu(seen.scene)
        things = [one for one in seen.clickables if (seen.scene, one.handle) not in clicked]
        choices = [] if route.choices else menus.levels_among(things, names, seen.scene)
        if choices and (in_menu or seen.scene == main):
            route = replace(route, steps=(*route.steps, None), choices=tuple(choices))
            clicked |= {(seen.scene, one.handle) for one in choices}
        elif going_on := menus.start_among(things, in_menu) or (in_menu and menus.any_pick(things)):
            route = replace(route, steps=(*route.steps, going_on.handle))
            clicked.add((seen.scene, going_on.handle))
        else:
            return replace(route, scene="" if in_menu else seen.scene)
    return replace(route, scene="")


def tried_starts(
    source: Source, trial: Trial, route: Route, selectors: Sequence[Selector], listed: Levels
) -> list[Start]:
    """The first that works, and then the others."""
    guessed = with_scene(source, route)
    direct = [one for it in selectors for one in levels.starts_of(source, it, guessed)]
    direct += levels.scene_start(listed, guessed)
    plain = _plain_start(source, route)
    if plain.levels:
        plain = _with_own_names(source, trial, plain, route, selectors)
    # The menus may offer only the levels that are unlocked.
    fuller = [one for one in direct if len(one.levels) > len(plain.levels)]
    starts = [*fuller[: MAX_TRIED - 1], plain, *direct]
    for start in starts[:MAX_TRIED]:
        names = list(start.levels)
        looks = (
            trial.look(start, name, start.check) for name in names[-1:] + names[:1] or ["default"]
        )
        if all(one.answer == "true" and not menus.is_menu(one.scene) for one in looks):
            return [start, *(one for one in starts if one is not start)]
    doubt = f"No way to start a run held up in a trial. {plain.doubt}".strip()
    return [replace(plain, doubt=doubt), *direct]


def _plain_start(source: Source, route: Route) -> Start:
    """Through the menus, or where they were not followed to their end, straight past them."""
    if route.scene:
        return levels.through_menus(source, route)
    if scene := with_scene(source, route).scene:
        start = levels.through_menus(source, Route(scene, (), scene))
        return replace(start, doubt=levels.SKIPS_MENUS)
    doubt = "No scene was found beyond the menus."
    return replace(levels.through_menus(source, route), doubt=doubt)


def _with_own_names(
    source: Source, trial: Trial, start: Start, route: Route, selectors: Sequence[Selector]
) -> Start:
    """Names each button's level as the game's table does. Each may lead to its own scene."""
    anywhere = levels.through_menus(source, replace(route, scene=""))
    selector = next((one for one in selectors if one.member.kind == "var"), None)
    variable = levels.variable_of(source, selector) if selector else ""
    looks = [trial.look(anywhere, name, variable or "null") for name in start.levels]
    if len({one.scene for one in looks}) > 1:
        start = replace(anywhere, lines=[*anywhere.lines, "await run.wait(0.5)"])
    known = {value.strip('"'): name for name, value in selector.values.items()} if selector else {}
    names = [known.get(one.answer, "") for one in looks]
    if "" in names or len(set(names)) < len(names):
        return start
    return replace(start, levels=dict(zip(names, start.levels.values(), strict=True)))
