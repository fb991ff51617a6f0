"""The check that no pick of a PvP game is outside the plan's bands."""

from collections.abc import Iterator, Sequence

from balance_lab.format import cell_name, counted
from balance_lab.lab.lab import Lab
from balance_lab.plan.matchups import read_picks
from balance_lab.stats.verdicts import SIGNOFF_MIN_RUNS
from balance_lab.studies.gate.cells import miss_line
from balance_lab.studies.gate.result import GateResult, Ruling
from balance_lab.studies.matchups.round_robin import Score
from balance_lab.studies.matchups.study import MatchupCell, MatchupsResult, matchups


def check_matchups(lab: Lab, result: GateResult) -> Ruling:
    """Its first look is at the plan's runs, or as many as a sign-off needs."""
    if not lab.plan.matchups:
        return Ruling("skipped", "the plan has no [matchups]")
    picks = read_picks(lab.plan, lab.data)
    result["matchups"] = played = matchups(lab, runs=max(lab.plan.matchups.runs, SIGNOFF_MIN_RUNS))
    size = f"{counted(len(picks), 'pick')} at {played['runs']:,} runs a seating"
    misses = [cell for cell in played["cells"] if cell["verdict"] != "OK"]
    if not misses:
        return Ruling("passed", f"{size}, all inside their bands")
    found = [(cell, *one) for cell in misses for one in _findings(played, cell)]
    advice = "`balance_lab matchups` shows every score."
    if any(is_undecided for _, _, is_undecided in found):
        advice += " More `runs` under [matchups] may decide an INCONCLUSIVE one."
    findings = [f"{cell_name(cell)}: {line}" for cell, line, _ in found]
    return Ruling("failed", f"{counted(len(findings), 'finding')} among {size}", findings, advice)


def _findings(result: MatchupsResult, cell: MatchupCell) -> Iterator[tuple[str, bool]]:
    """Each with whether more runs could decide it."""
    yield from ((f"{flag['flag']}, {flag['message']}", False) for flag in cell["flags"])
    if lost := cell["broken"] + cell["timed_out"]:
        yield f"{counted(lost, 'run')} did not finish", False
    scores: list[tuple[str, Score, Sequence[float]]] = [
        (f"{row['pick']} against the field", row, result["pick_band"]) for row in cell["picks"]
    ]
    scores.append(("the first seat", cell["first_seat"], result["seat_band"]))
    scores += [
        (f"the seat {s['seat']}", s, result["seat_band"]) for s in cell.get("later_seats", ())
    ]
    # A pair is listed from both sides. The stronger pick's stands for it, if that one misses.
    pairs = sorted(cell["matchups"], key=lambda pair: (pair["verdict"] != "OK", pair["ci_high"]))
    for pair in {frozenset((one["pick"], one["against"])): one for one in pairs}.values():
        scores.append((f"{pair['pick']} against {pair['against']}", pair, result["band"]))
    for who, score, band in sorted(scores, key=lambda one: one[1]["verdict"] == "INCONCLUSIVE"):
        if (verdict := score["verdict"]) != "OK":
            yield miss_line(verdict, who, score["score"], band, "rate"), verdict == "INCONCLUSIVE"
