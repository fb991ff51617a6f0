"""Generates a dungeon within budgets, and keeps it only if playing it confirms its win rates."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.address import resource_path
from balance_lab.lab.basis import Basis
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.cells import Cell, choose
from balance_lab.plan.dungeons import DungeonKind
from balance_lab.plan.targets import WIN_RATE, Target
from balance_lab.sampling.judging import is_miss
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import decide, signoff_looks
from balance_lab.stats.looks import SIGNOFF_LOOKS
from balance_lab.stats.verdicts import Band
from balance_lab.studies.gen_dungeon.builder import VERSION, Candidate, DungeonBuilder, Fight
from balance_lab.studies.gen_dungeon.documents import Dungeon, GenDungeonResult, Reason, RouteCell
from balance_lab.studies.gen_dungeon.dungeon_file import check_script, dungeon_text
from balance_lab.studies.gen_dungeon.map_layout import map_layouts
from balance_lab.studies.gen_dungeon.route import Route
from balance_lab.studies.gen_map.maker import checked_seed
from balance_lab.studies.new_file import add, check_can_add, new_file

SCREEN_RUNS = (60, 300)
SCREEN_ALPHA = 0.01
MARGIN = 0.02  # a candidate nearer than this to a band's edge is not worth a confirmation
CONFIRMATIONS = 5  # each is a chance to pass by luck, so they share alpha
PROBED_ENCOUNTERS = 8


@study
def generate_dungeon(
    lab: Lab,
    seed: str | int | None = None,
    *,
    kind: str | None = None,
    name: str | None = None,
    write: bool = False,
    rule: str | None = None,
) -> GenDungeonResult:
    """`seed` is the lab's by default. `kind` names a [dungeon.NAME], and `name` the new file."""
    lab, chosen = lab.judging(rule), _kind(lab, kind)
    seed = checked_seed(lab.seed if seed is None else seed, "dungeon")
    stem = name or re.sub(r"\W+", "_", f"{chosen.name}_{seed}".lower())[:60]
    with chosen.place("folder").blamed():
        folder = resource_path(chosen.folder).removeprefix("res://")
    path = resource_path(posixpath.join(folder, stem.removesuffix(".tres") + ".tres"))
    if write:  # a dungeon that is saved already can still be shown again
        check_can_add(lab, path, write=True)
    check_script(lab.project, chosen)
    basis = (
        Basis(lab, reads=lambda data: DungeonBuilder(data, chosen, seed).tables) if write else None
    )
    builder, referee = DungeonBuilder(lab.data, chosen, seed), _Referee(lab, chosen)
    drawn = dict.fromkeys(row.name for row in builder.encounters if row.weight)
    items = [row.name for row in builder.loot if row.weight or row.guaranteed]
    referee.routes((), "")[0].check_inputs(lab, list(drawn)[:PROBED_ENCOUNTERS], items)

    rejections: Counter[Reason] = Counter()
    dungeon = file = None
    with map_layouts(lab, chosen) as maps, lab.monitor.task("Generating", None) as advance:
        for attempt in range(chosen.attempts):
            made = builder.candidate(attempt, maps)
            cells = made if isinstance(made, str) else referee.judge(made)
            advance(1)
            if not isinstance(cells, str):
                assert isinstance(made, Candidate)
                dungeon = _dungeon(chosen, made, cells)
                file = new_file(path, dungeon_text(lab.project, path, builder, made))
                break
            rejections[cells] += 1
            if not referee.budgets:
                break
    if file and basis:
        add(lab, basis, file)
    attempts, cell = rejections.total() + bool(file), next(iter(referee.bands))
    return {
        **lab.play_header("gen-dungeon"),
        "name": chosen.name,
        "generator_version": VERSION,
        "dungeon_seed": seed,
        "session_id": cell.level,
        "loadout_id": cell.loadout_id,
        "confirmed": file is not None,
        "attempts": attempts,
        "rejection_rate": rejections.total() / attempts,
        "rejections": [{"reason": why, "count": n} for why, n in rejections.most_common()],
        "dungeon": dungeon,
        "defaults_used": defaults_used(lab),
        "file": file,
        "written": file is not None and write,
    }


class _Referee:
    """The judge of candidates: it plays a quick screen, then a confirmation on fresh seeds."""

    def __init__(self, lab: Lab, kind: DungeonKind) -> None:
        self._lab, self._kind = lab, kind
        self.bands = _bands(lab, kind)
        self.budgets = lab.alpha.split(*[1] * CONFIRMATIONS)  # those that are left
        self._screened: dict[tuple[object, ...], Reason | None] = {}

    def judge(self, made: Candidate) -> list[RouteCell] | Reason:
        """Only the order of its fights and finds matters, so each order is tried once."""
        order = tuple((one.encounter, one.found) for one in made.fights)
        if order not in self._screened:
            self._screened[order] = self._screen(made)
        if reason := self._screened[order]:
            return reason
        self._screened[order] = "unconfirmed"
        routes = self.routes(made.fights, f"dungeon {made.attempt}")
        sample = Sample(self._lab, routes, "confirm")
        looks, rule = signoff_looks(self._lab, SIGNOFF_LOOKS), self._lab.signoff_rule
        alpha = looks.alpha(self.budgets.pop())
        for route in routes:
            decide(sample, {route: looks}, alpha, "Confirming")
            if sample.verdict(route, rule, alpha) != "OK":
                return "unconfirmed"
        return [route.result(sample.tallies[route], rule, alpha) for route in routes]

    def _screen(self, made: Candidate) -> Reason | None:
        sample = Sample(self._lab, self.routes(made.fights, "dungeon"), "search")
        for runs in SCREEN_RUNS:
            for route, tally in sample.tallies.items():
                sample.play_to({route: runs})
                low, high = route.targets[0].band
                margin = min(MARGIN, (high - low) / 4)
                verdict = sample.verdict(route, "signoff", SCREEN_ALPHA)
                if runs == SCREEN_RUNS[-1] or is_miss(verdict):
                    if low > 0 and tally.wins / runs < low + margin:
                        return "too_hard"
                    if high < 1 and tally.wins / runs > high - margin:
                        return "too_easy"
        return None

    def routes(self, fights: Iterable[Fight], seeds: str) -> list[Route]:
        return [
            Route(
                kind="dungeon",
                label=seeds,
                targets=[Target(WIN_RATE, "rate", band)],
                cell=cell,
                dungeon=self._kind,
                fights=tuple(fights),
            )
            for cell, band in self.bands.items()
        ]


def _kind(lab: Lab, name: str | None) -> DungeonKind:
    kinds = lab.plan.dungeons
    if not kinds:
        raise BalanceLabError(
            "the plan has no [dungeon.NAME]",
            hint='The smallest one is:\n[dungeon.crypt]\nlevel = 1\nencounters = "encounters"',
        )
    if name is None and len(kinds) > 1:
        raise BalanceLabError("say which dungeon, with --kind", hint=suggest("", kinds))
    return kinds[choose("dungeon", name or kinds, kinds)[0]]


def _bands(lab: Lab, kind: DungeonKind) -> Mapping[Cell, Band]:
    """The section's own bands, or else those that the level has for one fight."""
    with kind.place("win_rate").blamed():
        own = {choose("style", style, lab.plan.styles)[0]: b for style, b in kind.win_rate.items()}
    with kind.place("level").blamed():
        cells = lab.plan.cells(lab.data, kind.level, own, None, kind.loadout)
    if len({(cell.level, cell.loadout_id) for cell in cells}) > 1:
        hint = f'For example, level = "{cells[0].level}".'
        raise kind.place().error("say which level and loadout the fights are played with", hint)
    if own:
        return {cell: (float(own[cell.style][0]), float(own[cell.style][1])) for cell in cells}
    bands = {
        cell: target.band
        for cell in cells
        for target in lab.plan.targets_for(cell)
        if target.metric == WIN_RATE and target.hard
    }
    if not bands:
        hint = "Add, for example, win_rate = { average = [0.6, 0.9] }."
        raise kind.place().error("there is no band to confirm a dungeon against", hint)
    return bands


def _dungeon(kind: DungeonKind, made: Candidate, cells: list[RouteCell]) -> Dungeon:
    rooms: list[Any] = [
        {
            **rect._asdict(),
            "encounter": row.name if row else None,
            "enemies": row.enemies if row else 0,
            "items": [item.name for room, item in made.items if room == number],
        }
        for number, (rect, row) in enumerate(zip(made.layout.rooms, made.encounters, strict=True))
    ]
    corridors: list[Any] = [rect._asdict() for rect in made.layout.corridors]
    dungeon = Dungeon(
        attempt=made.attempt,
        width=made.size[0],
        height=made.size[1],
        rooms=rooms,
        corridors=corridors,
        start_room=made.main_path.route[0],
        exit_room=made.main_path.route[-1],
        route=made.main_path.route,
        path=[list(tile) for tile in made.main_path.path],
        path_length=len(made.main_path.path) - 1,
        enemies=made.enemies,
        items=len(made.items),
        cells=cells,
    )
    if kind.layout:
        dungeon["layout"] = kind.layout
    if kind.route == "explore":
        dungeon["explored"] = made.played
    if made.uses_items:
        dungeon["items_used"] = True
    return dungeon
