"""The check that no pick of a PvP game is outside the plan's bands."""

from collections.abc import Iterator, Sequence

from balance_lab.format import band_text, cell_name, counted, figure
from balance_lab.lab.lab import Lab
from balance_lab.plan.matchups import read_picks
from balance_lab.stats.verdicts import SIGNOFF_MIN_RUNS
from balance_lab.studies.gate.check import Check, failed, passed, skipped
from balance_lab.studies.matchups.round_robin import Score
from balance_lab.studies.matchups.study import MatchupCell, MatchupsResult, matchups

NAME = "matchups"


def check_matchups(lab: Lab) -> tuple[Check, MatchupsResult | None]:
    """Its first look is at the plan's runs, or as many as a sign-off needs."""
    if not lab.plan.matchups:
        return skipped(NAME, "the plan has no [matchups]"), None
    picks = read_picks(lab.plan, lab.data)
    result = matchups(lab, runs=max(lab.plan.matchups.runs, SIGNOFF_MIN_RUNS))
    played = f"{counted(len(picks), 'pick')} at {result['runs']:,} runs a seating"
    misses = [cell for cell in result["cells"] if cell["verdict"] != "OK"]
    if not misses:
        return passed(NAME, f"{played}, all inside their bands"), result
    findings = [f"{cell_name(cell)}: {line}" for cell in misses for line in _lines(result, cell)]
    advice = "`balance_lab matchups` shows every score."
    if any("INCONCLUSIVE" in finding for finding in findings):
        advice += " More `runs` under [matchups] may decide an INCONCLUSIVE one."
    summary = f"{counted(len(findings), 'finding')} among {played}"
    return failed(NAME, summary, findings, advice), result


def _lines(result: MatchupsResult, cell: MatchupCell) -> Iterator[str]:
    yield from (f"{flag['flag']}, {flag['message']}" for flag in cell["flags"])
    if lost := cell["broken"] + cell["timed_out"]:
        yield f"{counted(lost, 'run')} did not finish"
    scores: list[tuple[str, Score, Sequence[float]]] = [
        (f"{row['pick']} against the field", row, result["pick_band"]) for row in cell["picks"]
    ]
    scores.append(("the first seat", cell["first_seat"], result["seat_band"]))
    # A pair is listed from both sides. The stronger pick's stands for it, if that one misses.
    pairs = sorted(cell["matchups"], key=lambda pair: (pair["verdict"] != "OK", pair["ci_high"]))
    for pair in {frozenset((one["pick"], one["against"])): one for one in pairs}.values():
        scores.append((f"{pair['pick']} against {pair['against']}", pair, result["band"]))
    for who, score, band in sorted(scores, key=lambda one: one[1]["verdict"] == "INCONCLUSIVE"):
        if score["verdict"] != "OK":
            value = "unknown" if score["score"] is None else figure(score["score"], "rate")
            yield f"{score['verdict']}, {who} is {value} and should be {band_text(band, 'rate')}"
