"""`matchups`: each pick against each other, and against the field."""

from collections.abc import Sequence

from balance_lab.format import (
    band_text,
    capitalized,
    cell_name,
    counted,
    percent,
    sentence,
)
from balance_lab.studies.matchups.round_robin import Pairing, Score
from balance_lab.studies.matchups.study import MatchupCell, MatchupsResult
from balance_lab.views.blocks import (
    Badge,
    Block,
    Either,
    Fold,
    Heading,
    Inline,
    Prose,
    Section,
    Styled,
    Table,
    View,
)
from balance_lab.views.charts import Strip, Strips
from balance_lab.views.present import caveats, common

MAX_LISTED = 20
MAX_PICKS_IN_BRIEF = 16

_MARKS = {"INCONCLUSIVE": "?", "TOO_HIGH": "+", "TOO_LOW": "-"}
_MARK_KEY = Styled("↑ high, ↓ low, ? undecided.", plain="+ high, - low, ? undecided.")


def matchups(result: MatchupsResult) -> View:
    view = View(Section.MATCHUPS, f"{counted(result['runs'], 'run')} for each seating")
    view.add(Prose(common.RULES[result["verdict_rule"]]))
    for index, cell in enumerate(result["cells"]):
        name, verdict = cell_name(cell), cell["verdict"]
        blocks = [*_grid(cell, result["band"]), *_scores(cell, result), *_notes(cell, result)]
        view.add(
            Fold(capitalized(name), blocks, common.badge(verdict), not index or verdict != "OK")
        )
        if verdict != "OK":
            flags = (flag["message"] for flag in cell["flags"])
            lines = [sentence(one) for one in flags if not caveats.notices_in(one, result)]
            lines += filter(None, [caveats.unfinished_text(cell)])
            lines += (failure["message"] for failure in cell["failures"])
            lines += [
                f"{pair['pick']} scores {percent(pair['score'])} against {pair['against']}"
                for pair in cell["matchups"]
                if pair["verdict"] == "TOO_HIGH"
            ]
            state = "undecided" if verdict == "INCONCLUSIVE" else "uneven"
            view.find(common.tone_of(verdict), f"Matchups are {state} at {name}.", lines)
    if view.findings:
        sound = len(result["cells"]) - len(view.findings)
        view.conclude("bad", f"{sound} of {counted(len(result['cells']), 'cell')} OK.")
    else:
        view.conclude("good", text := "Every matchup is in band.")
        view.find("good", text, common.search_caveat(result))
    return view


def _grid(cell: MatchupCell, band: Sequence[float]) -> list[Block]:
    def entry(pair: Pairing | None) -> Inline:
        score = percent(pair["score"]) if pair and pair["score"] is not None else ""
        if pair is None or pair["verdict"] == "OK":
            return f"{score} "  # in line with those that have a mark
        made = common.badge(pair["verdict"])
        return Badge(score, made.style, score + _MARKS[pair["verdict"]], made.mark)

    picks = [row["pick"] for row in cell["picks"]]
    pairs = {(pair["pick"], pair["against"]): pair for pair in cell["matchups"]}
    rows = [[pick, *(entry(pairs.get((pick, other))) for other in picks)] for pick in picks]
    key = "The row's score against the column, over both seats, for a band of "
    blocks = [
        Table(["", *picks], rows, picks, "scroll"),
        common.note([key, band_text(band, "rate", short=True), ".\n", _MARK_KEY]),
    ]
    if len(picks) <= MAX_PICKS_IN_BRIEF:
        return blocks
    return [Either(blocks, [Prose("The matrix is too large to show here. --json has all of it.")])]


def _strip(name: str, score: Score, band: Sequence[float]) -> Strip:
    reading = {**score, "n": 1, "value": score["score"]}
    return common.strip(name, {**common.RATE, "band": band}, reading, "score")


def _scores(cell: MatchupCell, result: MatchupsResult) -> list[Block]:
    picks = sorted(cell["picks"], key=lambda row: -(row["score"] or row["ci_low"]))
    strips = [_strip(row["pick"], row, result["pick_band"]) for row in picks]
    strips.append(_strip("(the first seat)", cell["first_seat"], result["seat_band"]))
    blocks: list[Block] = [Heading("Against the field"), Strips(strips)]
    uneven: dict[frozenset[str], Strip] = {}
    for pair in sorted(cell["matchups"], key=lambda pair: -pair["ci_high"]):
        if pair["verdict"] != "OK":
            made = _strip(f"{pair['pick']} v {pair['against']}", pair, result["band"])
            for seat, tally in (("first", pair["seated_first"]), ("second", pair["seated_second"])):
                made.figures[seat] = f"{tally['wins']}-{tally['draws']}-{tally['losses']}"
            uneven.setdefault(frozenset((pair["pick"], pair["against"])), made)
    if uneven:
        most = f": the first {MAX_LISTED} of {len(uneven):,}" if len(uneven) > MAX_LISTED else ""
        key = Either(brief=[common.note("first, second: wins-draws-losses from that seat.")])
        listed = Strips(list(uneven.values())[:MAX_LISTED])
        blocks.append(Fold(f"Matchups that are not OK{most}", [listed, key]))
    return blocks


def _notes(cell: MatchupCell, result: MatchupsResult) -> list[Block]:
    draws = "No run reports the metric 'draw', so each is a win for one of the seats."
    if cell["draw_rate"] is not None:
        draws = f"Draws: {cell['draw_rate']:.1%} of runs, each scored as half a win."
    blocks: list[Block] = [Prose(draws)]
    blocks += caveats.warnings(
        (f"{one['flag']}: {one['message']}" for one in cell["flags"]), result
    )
    if lost := caveats.unfinished_text(cell):
        blocks.append(Prose(f"{lost}. The intervals count them either way.", "bad"))
    elif cell["verdict"] == "INCONCLUSIVE" and not cell["flags"]:
        runs = max(1000, 4 * result["runs"])
        blocks.append(Prose(f"More runs may decide it: try --runs {runs}."))
    return [*blocks, *caveats.fault_blocks(cell["failures"])]
