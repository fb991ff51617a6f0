"""`gen-map`: the map, its measures and its file."""

from balance_lab.format import counted, percent
from balance_lab.studies.gen_map.documents import GenMapResult
from balance_lab.views.blocks import Prose, Section, View
from balance_lab.views.present.common import unwritten
from balance_lab.views.tiles import Look, Mark, TilePicture

# By the names of the add-on's tiles.
_ORNAMENTS = {
    **dict.fromkeys(("water", "sea"), "wave"),
    **dict.fromkeys(("floor", "square", "passage", "stepping stones"), "slab"),
    **dict.fromkeys(("moss", "hills"), "tuft"),
    **dict.fromkeys(("field", "bridge", "house", "shop"), "furrow"),
    **dict.fromkeys(("berries", "ore"), "find"),
    "tree": "tree",
    "mountain": "peak",
}


def gen_map(result: GenMapResult) -> View:
    title = f"The {result['kind']} map from the seed '{result['map_seed']}'"
    view = View(Section.GENERATED_MAPS, f"{title}, by generator {result['generator_version']}")
    metrics = result["metrics"]
    figures = (
        f"{percent(metrics['map_open_share'])} open, "
        f"{counted(int(metrics['map_path_length']), 'step')} to the nearest exit, "
        f"{counted(int(metrics['map_loops']), 'loop')}, "
        f"{counted(int(metrics['map_dead_ends']), 'dead end')}, "
        f"{counted(int(metrics['map_choke_points']), 'choke point')}."
    )
    view.find("note", f"{title} is connected and within its budgets.", [figures])
    view.add(picture(result), Prose(figures))
    if reasons := ", ".join(f"{one['count']} {one['reason']}" for one in result["rejections"]):
        view.add(Prose(f"Rejected before it: {reasons}."))
    if result["file"]:
        view.conclude("good", f"Wrote {result['file']['path']}.")
    else:
        text = "Nothing was written."
        view.conclude("good", unwritten(text, f"{text} Add --write to save it."))
    return view


def picture(result: GenMapResult) -> TilePicture:
    looks = {
        one["glyph"]: Look(
            one["name"], one["colour"], one["walkable"], _ORNAMENTS.get(one["name"], "")
        )
        for one in result["palette"]
    }
    places = {
        "S": [result["start"]],
        "X": result["exits"],
        "$": [one["cell"] for one in result["items"]],
        "e": [one["cell"] for one in result["enemies"]],
    }
    marks = [Mark(x, y, glyph) for glyph, own in places.items() for x, y in own]
    rows = result["tiles"]
    return TilePicture(f"{len(rows[0])} by {len(rows)} tiles", rows, looks, marks)
