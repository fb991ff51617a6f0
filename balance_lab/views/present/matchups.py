"""`matchups`: each pick against each other, and against the field."""

from collections.abc import Sequence

from balance_lab.format import (
    band_text,
    capitalized,
    cell_name,
    counted,
    interval_text,
    percent,
    sentence,
)
from balance_lab.studies.matchups.round_robin import Mean, Pairing, Score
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
_MANY_SEATS = (
    "With {seats} seats, a score is how often one pick ends ahead of another at its table, with a "
    "tie as half. A fair share of the wins is {fair}."
)
_RATING_KEY = "A lead of 100 in rating is a score of 64%."
_RATE_KEY = (
    "The pick rate is that of players who choose as well as can be, without seeing the other's "
    "pick. A wide range means that the runs do not settle it, as when picks are even."
)
MISFIT = 0.1  # of a score, past which the ratings are said to hide a counter


def matchups(result: MatchupsResult) -> View:
    view = View(Section.MATCHUPS, f"{counted(result['runs'], 'run')} for each seating")
    view.add(Prose(common.RULES[result["verdict_rule"]]))
    if (seats := len(result["seats"])) > 2:
        view.add(Prose(_MANY_SEATS.format(seats=seats, fair=percent(1 / seats))))
    sound, remarks = sum(cell["verdict"] == "OK" for cell in result["cells"]), []
    for index, cell in enumerate(result["cells"]):
        styles = " v ".join(result.get("seat_styles", [cell["style"]]))
        name, verdict = cell_name({**cell, "style": styles}), cell["verdict"]
        blocks = [*_grid(cell, result["band"]), *_scores(cell, result), *_metagame(cell)]
        blocks += [*_styles(cell), *_notes(cell, result)]
        if never := [row["pick"] for row in cell.get("equilibrium", ()) if row["never_picked"]]:
            remarks.append(f"Players who pick well never choose {', '.join(never)} at {name}.")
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
        view.conclude("bad", f"{sound} of {counted(len(result['cells']), 'cell')} OK.")
    else:
        whose = f" of {result['pick']}" if "pick" in result else ""
        view.conclude("good", text := f"Every matchup{whose} is in band.")
        view.find("good", text, common.search_caveat(result))
    for remark in remarks:
        view.find("note", remark)
    return view


def _grid(cell: MatchupCell, band: Sequence[float]) -> list[Block]:
    def entry(pair: Pairing | None) -> Inline:
        score = percent(pair["score"]) if pair and pair["score"] is not None else ""
        if pair is None or pair["verdict"] == "OK":
            return f"{score} "  # in line with those that have a mark
        made = common.badge(pair["verdict"])
        return Badge(score, made.style, score + _MARKS[pair["verdict"]], made.mark)

    judged = [row["pick"] for row in cell["picks"]]
    picks = list(dict.fromkeys([*judged, *(pair["against"] for pair in cell["matchups"])]))
    pairs = {(pair["pick"], pair["against"]): pair for pair in cell["matchups"]}
    rows = [[pick, *(entry(pairs.get((pick, other))) for other in picks)] for pick in judged]
    key = "The row's score against the column, over all seats, for a band of "
    blocks = [
        Table(["", *picks], rows, picks, "scroll"),
        common.note([key, band_text(band, "rate", short=True), ".\n", _MARK_KEY]),
    ]
    if len(judged) <= MAX_PICKS_IN_BRIEF:
        return blocks
    return [Either(blocks, [Prose("The matrix is too large to show here. --json has all of it.")])]


def _mean_text(mean: Mean) -> str:
    return f"{percent(mean['score'])} ({interval_text((mean['ci_low'], mean['ci_high']), 'rate')})"


def _metagame(cell: MatchupCell) -> list[Block]:
    def points(value: float | None) -> str:
        return "no bound" if value is None else f"{round(value):+,}"

    records: dict[str, dict[str, str]] = {
        row["pick"]: {"pick": row["pick"]} for row in cell["picks"]
    }
    for standing in cell["picks"]:
        if "win_share" in standing:
            records[standing["pick"]]["share of wins"] = _mean_text(standing["win_share"])
    for one in cell.get("ratings", ()):
        ends = (
            "-" if one["ci_low"] is None else f"{points(one['ci_low'])} to {points(one['ci_high'])}"
        )
        records[one["pick"]] |= {"rating": points(one["rating"]), "95% interval": ends}
    for rate in cell.get("equilibrium", ()):
        ends = interval_text((rate["ci_low"], rate["ci_high"]), "rate")
        records[rate["pick"]] |= {
            "pick rate": percent(rate["rate"]),
            "could be": "never picked" if rate["never_picked"] else ends,
        }
    keys = [_RATING_KEY] if "ratings" in cell else []
    if (misfit := cell.get("rating_misfit", 0)) > MISFIT:
        keys.append(
            f"Ratings cannot show counters: here they miss a matchup by {misfit * 100:.0f} points."
        )
    keys += [_RATE_KEY] if "equilibrium" in cell else []
    ranked = sorted(cell["picks"], key=lambda row: -(row["score"] or row["ci_low"]))
    table = Table.of([records[row["pick"]] for row in ranked])
    if len(table.heads) == 1:
        return []
    return [Heading("Strength of each pick"), table, *[common.note(" ".join(keys))] * bool(keys)]


def _styles(cell: MatchupCell) -> list[Block]:
    if not (styles := cell.get("styles")):
        return []
    rows = [["(any pick)", *map(_mean_text, styles)]]
    for by_style in zip(*(one["picks"] for one in styles), strict=True):
        rows.append([by_style[0]["pick"], *map(_mean_text, by_style)])
    heads = [one["seat_style"] for one in styles]
    key = "Each style's score on that pick, against the other styles on any, with its 95% interval."
    return [Heading("Style against style"), Table(["pick", *heads], rows, heads), common.note(key)]


def _strip(name: str, score: Score, band: Sequence[float]) -> Strip:
    reading = {**score, "n": 1, "value": score["score"]}
    return common.strip(name, {**common.RATE, "band": band}, reading, "score")


def _scores(cell: MatchupCell, result: MatchupsResult) -> list[Block]:
    picks = sorted(cell["picks"], key=lambda row: -(row["score"] or row["ci_low"]))
    strips = [_strip(row["pick"], row, result["pick_band"]) for row in picks]
    strips.append(_strip("(the first seat)", cell["first_seat"], result["seat_band"]))
    for later in cell.get("later_seats", ()):
        strips.append(_strip(f"(the seat {later['seat']})", later, result["seat_band"]))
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
    if len(result["seats"]) > 2:
        draws = f"Draws, where all seats tie: {percent(cell['draw_rate'], 1)} of runs."
    elif cell["draw_rate"] is not None:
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
