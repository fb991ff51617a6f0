"""The add-on, called in plain Godot as a game calls it."""

import itertools
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, stats

from tests.maps.checking import grid_of, misses, pieces, tiles_of

KINDS = ("rooms", "cave", "terrain", "wfc", "roads")
SMALL = {"width": 32, "height": 24}
ITEMS, ENEMIES = "res://tables/items.tres", "res://tables/cave_enemies.tres"
# Each is near enough to the usual map that some attempts miss it.
OPEN_SHARES = {
    "rooms": (0.3, 0.42),
    "cave": (0.25, 0.45),
    "terrain": (0.4, 0.6),
    "wfc": (0.45, 0.62),
    "roads": (0.66, 0.76),
}
SAMPLE = [
    "################",
    "################",
    "##....####...###",
    "##...........###",
    "##....####...###",
    "####.######.####",
    "####.####......#",
    "###...###......#",
    "###............#",
    "################",
]


@pytest.mark.parametrize("kind", KINDS)
def test_a_thousand_seeds_give_connected_maps_within_their_budgets(ask, kind):
    settings = {**SMALL, "exits": 2, "path_length_min": 12, "path_length_max": 34}
    settings["open_share_min"], settings["open_share_max"] = OPEN_SHARES[kind]
    (maps,) = ask(("maps", kind, settings, list(range(1000))))
    emitted = [one for one in maps if not one["error"]]
    assert [found for one in emitted if (found := misses(one, settings))] == []
    assert len({one["tiles"] for one in emitted}) >= 990
    assert all(sum(one["rejections"].values()) == one["attempt"] for one in emitted)
    assert {"open_share_min", "open_share_max"} <= {at for one in maps for at in one["rejections"]}


def golden_text(made):
    things = [*made["items"], *made["enemies"]]
    lines = ["".join(row) for row in tiles_of(made)]
    lines += [f"start {made['start']}, exits {made['exits']}"]
    return "\n".join(
        [*lines, *(f"{one['name']} {one['cell']} {one['stats']}" for one in things), ""]
    )


def test_golden_maps_pin_the_version(ask):
    """If one changes, raise VERSION in generator.gd, and add a folder for that version."""
    settings = {"version": 1, "items": ITEMS, "enemies": ENEMIES}
    orders = {kind: ("maps", kind, settings, ["mossy stair"]) for kind in KINDS}
    orders["sample"] = ("maps", "wfc", {**settings, **SMALL, "sample": SAMPLE}, [7])
    orders["chunk"] = ("chunks", {**settings, **SMALL}, [[-3, 2]])
    for name, (made,) in zip(orders, ask(*orders.values()), strict=True):
        file = Path(__file__).parent / "golden" / "v1" / f"{name}.txt"
        assert golden_text(made) == file.read_text()


def test_a_seed_is_text_or_a_number(ask):
    ((number, text, whole, other),) = ask(("maps", "cave", SMALL, [42, "42", 42.0, "42 "]))
    assert number == text == whole != other


@pytest.mark.parametrize("kind", KINDS)
def test_contents_move_no_wall_and_stand_on_free_ground(ask, kind):
    layers = [{}, {"items": ITEMS}, {"items": ITEMS, "enemies": ENEMIES}, {"enemies": ENEMIES}]
    made = ask(*(("maps", kind, SMALL | one, list(range(12))) for one in layers))
    for bare, with_items, with_both, with_enemies in zip(*made, strict=True):
        for other in (with_items, with_both, with_enemies):
            assert {**other, "items": [], "enemies": []} == bare
        assert with_items["items"] == with_both["items"] != []
        cells = [tuple(one["cell"]) for one in with_both["items"] + with_both["enemies"]]
        cells += map(tuple, [bare["start"], *bare["exits"]])
        assert len(set(cells)) == len(cells)
        assert all(bare["walkable"][y][x] == "." for x, y in cells)


def test_tables_keep_their_weights_guarantees_pity_and_ranges(ask):
    rows = [{"name": "key", "guaranteed": True}, {"name": "coin", "weight": 3}, {"name": "gem"}]
    rare = {"name": "crown", "weight": 0.01, "pity": 9}
    tiny = {"width": 16, "height": 16, "path_length_min": 2, "enemies": ENEMIES}
    plain, pitied = ask(
        *(
            ("maps", "rooms", tiny | {"items": {"rows": own}}, list(range(300)))
            for own in (rows, [*rows, rare])
        )
    )
    assert {[it["name"] for it in one["items"]].count("key") for one in plain} == {1}
    assert {len(one["items"]) for one in plain} == {3, 4, 5, 6}
    drawn = Counter(it["name"] for one in plain for it in one["items"])
    assert stats.binomtest(drawn["coin"], drawn["coin"] + drawn["gem"], 0.75).pvalue > 0.001
    draws = [it["name"] for one in pitied for it in one["items"] if it["name"] != "key"]
    assert max(np.diff(np.flatnonzero(np.array(["crown", *draws]) == "crown"))) == 9
    rats = {it["stats"]["hp"] for one in plain for it in one["enemies"] if it["name"] == "rat"}
    assert rats == {3, 4, 5, 6}


def test_chunks_join_without_seams(ask):
    small, whole = ask(
        ("chunks", {**SMALL, "least_region": 1}, [[x, y] for y in (-2, -1) for x in (-2, -1)]),
        ("chunks", {"width": 64, "height": 48, "least_region": 1}, [[-1, -1]]),
    )
    joined = np.block([list(map(tiles_of, small[:2])), list(map(tiles_of, small[2:]))])
    # They differ only where a bridge, a pass or a clearing joins ground.
    pairs = {frozenset(two) for two in zip(joined.flat, tiles_of(whole[0]).flat, strict=True)}
    assert {pair for pair in pairs if len(pair) > 1} <= set(
        map(frozenset, ("=~", "=w", "T,", "^n"))
    )
    assert (joined == tiles_of(whole[0])).mean() > 0.95 and len(set(joined.flat)) > 6
    (world,) = ask(("chunks", SMALL, [[x, y] for y in range(6) for x in range(6)]))
    grids = [grid_of(one["walkable"]) for one in world]
    assert pieces(np.block([grids[at : at + 6] for at in range(0, 36, 6)])) == 1


def test_layers_compose_into_one_connected_world(ask):
    kinds = {"grass": "roads", "forest": "cave", "sand": "rooms", "desert": "wfc"}
    kinds |= dict.fromkeys(("hills", "ore", "berries", "bridge"), "terrain")
    world = {"width": 8, "height": 8, "feature_size": 6, "path_length_min": 3, "least_region": 1}
    (made,) = ask(("layers", world, kinds))
    is_land = grid_of(made["world"]["walkable"]).ravel()
    assert [not one["error"] for one in made["inner"]] == list(is_land)
    assert len({tuple(one["glyphs"]) for one in made["inner"] if not one["error"]}) >= 4
    assert len({one["tiles"] for one in made["inner"]}) == is_land.sum() + 1
    grids = [grid_of(one["walkable"] or ["#" * 32] * 24) for one in made["inner"]]
    assert pieces(np.block([grids[at : at + 8] for at in range(0, 64, 8)])) == 1
    assert made["deepest"]["items"] and pieces(grid_of(made["deepest"]["walkable"])) == 1


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_learned_map_has_only_the_samples_patterns(ask, size):
    def patterns(rows):
        windows = sliding_window_view(grid_of(rows), (size, size)).reshape(-1, size * size)
        return set(map(tuple, windows))

    settings = {"width": 20, "height": 16, "sample": SAMPLE, "pattern_size": size}
    settings["open_share_min"] = 0.4
    (maps,) = ask(("maps", "wfc", settings, list(range(6))))
    assert all(patterns(one["walkable"]) <= patterns(SAMPLE) for one in maps)
    assert all(pieces(grid_of(one["walkable"])) == 1 for one in maps)


def test_named_rules_hold_and_some_need_backtracking(ask):
    # Three floors, of which no two alike may touch. Propagation alone does not see the traps.
    rules = {".": ",_", ",": "._", "_": ".,", "#": "#"}
    tiles = [{"name": at, "rows": [at], "right": [*to], "below": [*to]} for at, to in rules.items()]
    settings = {"width": 16, "height": 12, "pieces": tiles, "walled": False, "open_share_max": 1}
    settings["attempts"] = 1
    with_it, without = ask(
        *(("maps", "wfc", settings | {"backtracks": most}, list(range(30))) for most in (300, 0))
    )
    assert sum(bool(one["error"]) for one in with_it) < sum(bool(one["error"]) for one in without)
    for grid in (tiles_of(one) for one in with_it if not one["error"]):
        assert (grid[1:] != grid[:-1]).all() and (grid[:, 1:] != grid[:, :-1]).all()


def test_each_kinds_own_settings_do_what_they_say(ask):
    def mean(measure, kind, **settings):
        return np.mean([measure(one) for one in ask(("maps", kind, settings, [1, 2, 3, 4]))[0]])

    def holes(one):
        return ndimage.label(~grid_of(one["walkable"]), np.ones((3, 3)))[1] - 1

    def narrow(one):
        grid = grid_of(one["walkable"])
        return (grid & ~ndimage.binary_opening(grid, np.ones((3, 3)))).sum()

    assert mean(holes, "rooms", loop_chance=0) < 1 < 4 < mean(holes, "rooms", loop_chance=1)
    assert mean(narrow, "rooms", corridor_width=3) == 0 < mean(narrow, "rooms")
    assert mean(lambda one: len(one["areas"]), "rooms", rooms_min=7, rooms_max=7) == 7
    ground = [
        mean(lambda one: grid_of(one["walkable"]).sum(), "cave", join_regions=on, open_share_min=0)
        for on in (False, True)
    ]
    assert ground[0] < ground[1]
    finds = mean(lambda one: np.isin(tiles_of(one), [*"bo"]).sum(), "terrain", resource_density=0.2)
    places = mean(lambda one: np.isin(tiles_of(one), [*".n"]).sum(), "terrain", resource_density=0)
    assert finds / places == pytest.approx(0.2, abs=0.03)
    for town in ask(("maps", "roads", {}, [1, 2, 3]))[0]:
        tiles = tiles_of(town)
        assert pieces(np.isin(tiles, [*".:_=+"])) == 1 and (tiles == "+").sum() > 15


def test_the_smallest_and_oddest_sizes_give_a_map_or_an_error(ask):
    sizes = list(itertools.product((8, 9, 12, 60), (8, 13, 40)))
    loose = {"open_share_min": 0, "open_share_max": 1, "path_length_min": 1, "attempts": 3}
    loose |= {"path_length_max": 999, "exits": 1}
    orders = [(kind, {**loose, "width": x, "height": y}) for kind in KINDS for x, y in sizes]
    answers = ask(*(("maps", kind, settings, [1, 2, 3]) for kind, settings in orders))
    for (_, settings), maps in zip(orders, answers, strict=True):
        assert all(
            one["walkable"] == [] if one["error"] else not misses(one, settings) for one in maps
        )


def test_settings_that_no_map_can_meet_give_an_error_that_names_them(ask):
    piece, pitied = {"name": "a", "rows": ["."]}, {"rows": [{"name": "mimic", "pity": 3}]}
    cases = [
        ("cave", {"open_share_min": 0.85}, "20 missed open_share_min = 0.85"),
        ("cave", {"open_share_min": 0.95}, "above open_share_max"),
        ("cave", {"path_length_min": 5000}, "path_length_min is 5000, more than"),
        ("cave", {"path_length_min": 400}, "missed path_length_min = 400"),
        ("cave", {"width": 100000}, "width is 100000, and must be from 8 to 512"),
        ("cave", {"version": 2}, "this add-on makes version 1"),
        ("cave", {"items": {"rows": [{"name": "a"}], "clearance": 900}}, "do not fit"),
        ("cave", {"items": {}}, "no row of its table has a weight"),
        ("cave", {"items": {"rows": [{"name": "a", "weight": -1}]}}, "a: weight is -1"),
        ("cave", dict.fromkeys(("items", "enemies"), pitied), "both named 'mimic'"),
        ("rooms", {"rooms_min": 90}, "rooms_min is 90, and only"),
        ("terrain", {"sea_level": 0.9}, "below mountain_level"),
        ("roads", {"exits": 5}, "four roads out"),
        ("wfc", {"width": 30}, "multiples of 4"),
        ("wfc", {"pieces": [piece]}, "cannot fill"),
        ("wfc", {"pieces": [piece | {"right": ["b"]}]}, "'b', which is no piece"),
        ("wfc", {"pieces": [piece | {"rows": ["?"]}]}, "a glyph that none"),
        ("wfc", {"sample": ["..", ".."]}, "tiles that are not"),
    ]
    answers = ask(*(("maps", kind, SMALL | settings, [1]) for kind, settings, _ in cases))
    for (_, _, words), (made,) in zip(cases, answers, strict=True):
        assert words in made["error"] and made["walkable"] == made["items"] == []
