"""`replay`: the run's timeline, then how it ended."""

from balance_lab.format import capitalized, cell_name, clock, counted, number
from balance_lab.studies.replay.study import ReplayResult
from balance_lab.views.blocks import Block, Code, Listing, Prose, Section, Styled, Table, Tone, View
from balance_lab.views.present.caveats import located
from balance_lab.views.present.common import note, worth_showing
from balance_lab.views.present.maps import picture

FACTS_ACROSS = 3

_ENDINGS = {
    "won": "Won",
    "lost": "Lost",
    "timed_out": "Timed out: it reached the limit of ticks or steps",
    "broken": "Broke",
}
_HOW_TO_NOTE = {"kernel": 'note("...") in the model', "engine": 'run.note(time, "...") in the bot'}


def replay(result: ReplayResult) -> View:
    view = View(Section.REPLAYS, f"{capitalized(cell_name(result))}: run {result['run']}")
    if picked := result.get("picked"):
        rank = f"{picked['rank']} {picked.get('metric', '')}".strip()
        view.title += f", the {rank} of {counted(picked['among'], 'finished run')}"
    ending = _ENDINGS[result["status"]]
    ending += f" at {clock(result['time'], 1)}" if "time" in result else ""
    ending += f", with grade {result['grade']}" if "grade" in result else ""
    tone: Tone = "good" if result["status"] == "won" else "bad"
    maps = [picture(f"Map {at}", one) for at, one in enumerate(result.get("maps", ()), 1)]
    view.add(*maps, _timeline(result), Prose(f"{ending}.", tone))
    if failure := result.get("failure"):
        view.add(Listing([located(failure)], verbatim=True))
        view.add(*([Code(failure["traceback"])] if failure["traceback"] else []))
    metrics = worth_showing(result["metrics"])
    tags = result["tags"]
    if result["status"] == "won":  # a model gives every tag some value
        tags = {name: one for name, one in tags.items() if not name.startswith("loss_")}
    facts = {**tags, **{name: number(one) for name, one in metrics.items()}}
    pairs = [(Styled(f"{name} ", "note"), value) for name, value in facts.items()]
    height = -(-len(pairs) // FACTS_ACROSS)
    view.add(Table((), [pairs[row::height] for row in range(height)]))
    return view


def _timeline(result: ReplayResult) -> Block:
    notes = result["timeline"]
    if not notes:
        how = _HOW_TO_NOTE.get(result["runner"], "a note")
        return note(f"This run made no notes. Each {how} adds a line here.")
    has_clock = any(one["time"] for one in notes)
    rows, previous = [], None
    for index, one in enumerate(notes, 1):
        when = clock(one["time"] or 0, 1) if has_clock else str(index)
        rows.append((Styled("" if when == previous else when, "note"), one["text"]))
        previous = when
    return Table((), rows)
