"""The matchup matrix in a terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from balance_lab.studies.matchups.round_robin import Pairing, Score, Tally
from balance_lab.studies.matchups.study import MatchupCell, MatchupsResult
from balance_lab.views.console import plain, table
from balance_lab.views.framing import RULES, show_heading, show_limits
from balance_lab.views.wording import count, verdict_style, verdict_text

_MARKS = {"OK": " ", "INCONCLUSIVE": "?", "TOO_HIGH": "+", "TOO_LOW": "-"}
_MAX_LISTED = 20


def show(result: MatchupsResult, console: Console) -> None:
    show_heading(f"{count(result['runs'], 'run')} for each seating", result, console)
    console.print(RULES[result["verdict_rule"]], end="\n\n")
    for cell in result["cells"]:
        names = [f"Level {cell['session_id']}", cell["style"], cell["input_model"]]
        names += [name for name in [cell["loadout_id"]] if name != "default"]
        console.print(
            Text.assemble(plain(", ".join(names) + ": ", "bold"), verdict_text(cell["verdict"]))
        )
        _show_matrix(cell, console)
        _show_picks(result, cell, console)
        _show_uneven_pairs(result, cell, console)
        _show_notes(result, cell, console)
        console.print()
    show_limits(result["defaults_used"], console)


def _show_matrix(cell: MatchupCell, console: Console) -> None:
    picks = [row["pick"] for row in cell["picks"]]
    longest = max(map(len, picks))
    if longest + 4 + 8 * len(picks) > console.width:
        console.print("The matrix is too wide for this terminal. --json has all of it.")
        return
    by_name = longest + sum(max(len(pick), 5) + 3 for pick in picks) <= console.width
    heads = picks if by_name else [str(number) for number in range(1, len(picks) + 1)]
    pairs = {(pair["pick"], pair["against"]): pair for pair in cell["matchups"]}
    grid = table("", *heads, right=tuple(heads))
    for head, pick in zip(heads, picks, strict=True):
        entries = [_entry(pairs.get((pick, other))) for other in picks]
        grid.add_row(plain(pick if by_name else f"{head} {pick}"), *entries)
    console.print(grid)
    console.print(
        "The row's score against the column, over both seats. + high, - low, ? undecided.\n",
        style="dim",
    )


def _entry(pair: Pairing | None) -> Text:
    if pair is None:
        return plain("")
    score = "" if pair["score"] is None else f"{pair['score']:.0%}"
    return plain(score + _MARKS[pair["verdict"]], verdict_style(pair["verdict"]))


def _show_picks(result: MatchupsResult, cell: MatchupCell, console: Console) -> None:
    heads = ("Against the field", "score", "95% interval", "band", "verdict")
    listing = table(*heads, right=heads[1:4])
    for row in sorted(cell["picks"], key=lambda row: -(row["score"] or row["ci_low"])):
        listing.add_row(plain(row["pick"]), *_judged(row, result["pick_band"]))
    listing.add_section()
    listing.add_row("(the first seat)", *_judged(cell["first_seat"], result["seat_band"]))
    console.print(listing)


def _show_uneven_pairs(result: MatchupsResult, cell: MatchupCell, console: Console) -> None:
    worst_first = sorted(cell["matchups"], key=lambda pair: -pair["ci_high"])
    uneven: dict[frozenset[str], Pairing] = {}
    for pair in worst_first:
        if pair["verdict"] != "OK":
            uneven.setdefault(frozenset((pair["pick"], pair["against"])), pair)
    if not uneven:
        return
    heads = ("Matchup", "score", "95% interval", "band", "verdict", "first", "second")
    listing = table(*heads, right=heads[1:4])
    for pair in list(uneven.values())[:_MAX_LISTED]:
        tallies = map(_tally, (pair["seated_first"], pair["seated_second"]))
        name = plain(f"{pair['pick']} v {pair['against']}")
        listing.add_row(name, *_judged(pair, result["band"]), *tallies)
    console.print()
    console.print(listing)
    console.print("first, second: wins-draws-losses from that seat.", style="dim")
    if len(uneven) > _MAX_LISTED:
        console.print(f"And {len(uneven) - _MAX_LISTED} more, which --json lists.")


def _show_notes(result: MatchupsResult, cell: MatchupCell, console: Console) -> None:
    if cell["draw_rate"] is not None:
        console.print(f"\nDraws: {cell['draw_rate']:.1%} of runs, each scored as half a win.")
    else:
        console.print("\nNo run reports the metric 'draw', so each is a win for one of the seats.")
    for flag in cell["flags"]:
        console.print(Text.assemble(plain(f"{flag['flag']}: ", "red"), plain(flag["message"])))
    if cell["broken"] or cell["timed_out"]:
        counts = f"{cell['broken']:,} runs broke and {cell['timed_out']:,} timed out"
        console.print(f"{counts}. The intervals count them either way.", style="red")
    elif cell["verdict"] == "INCONCLUSIVE" and not cell["flags"]:
        console.print(f"More runs may decide it: try --runs {max(1000, 4 * result['runs'])}.")
    for failure in cell["failures"]:
        place = "".join(f"{part}:" for part in (failure["file"], failure["line"]) if part)
        where = f"{' v '.join(failure['picks'])}, run {failure['run']}"
        console.print(f"{place} {failure['message']} ({where})".lstrip())


def _judged(row: Score, band: Sequence[float]) -> list[Text | str]:
    return [
        "unknown" if row["score"] is None else f"{row['score']:.1%}",
        f"{100 * row['ci_low']:.1f}-{row['ci_high']:.1%}",
        f"{100 * band[0]:g}-{100 * band[1]:g}%",
        verdict_text(row["verdict"]),
    ]


def _tally(tally: Tally) -> str:
    return f"{tally['wins']}-{tally['draws']}-{tally['losses']}"
