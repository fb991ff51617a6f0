"""What a snapshot keeps of the studies that have no cells: a figure and its standard error each."""

from collections.abc import Iterator
from functools import partial

from balance_lab.format import Fields, cell_name, player_name, target_name
from balance_lab.plan.population import MONEY, in_currency
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.rates import wilson
from balance_lab.stats.verdicts import alpha_at
from balance_lab.studies.career.resampling import figure
from balance_lab.studies.career.study import CareerResult
from balance_lab.studies.diff.comparison import KeptFigure, kept_figure
from balance_lab.studies.gate.result import GateResult
from balance_lab.studies.matchups.study import MatchupsResult
from balance_lab.studies.population.study import PopulationResult

MAX_PICKS_IN_PAIRS = 40  # of more, only the scores against the field are kept

_OF_A_CAREER = {
    "finished_share": "rate",
    "minutes_to_finish": "quantile",
    "owns_all_share": "rate",
    "minutes_to_own_all": "quantile",
    "dead_sitting_share": "rate",
}
# A ratio near 0 is judged in points, as a rate is.
_OF_A_DAY = dict.fromkeys(("retention", "win_rate", "sink_ratio", "inflation"), "rate")
_OF_A_DAY |= dict.fromkeys(("power", "income", "spending"), "mean")


def figures_of(result: GateResult) -> Iterator[KeptFigure]:
    """All but the choices', which their check has put in the result."""
    if "career" in result:
        yield from _careers(result["career"], result["alpha"])
    if "population" in result:
        yield from _population(result["population"])
    if "matchups" in result:
        yield from _matchups(result["matchups"], result["alpha"])


def _careers(result: CareerResult, alpha: float) -> Iterator[KeptFigure]:
    for player in result["players"]:
        own: Fields = player
        kept = partial(kept_figure, "career", player_name(player), n=result["careers"], alpha=ALPHA)
        yield from (
            kept(name, kind, own[name]) for name, kind in _OF_A_CAREER.items() if name in own
        )
        for money in (own, *player.get("currencies", ())):
            name = in_currency("frontier_per_minute", str(money.get("currency", "")))
            yield kept(name, "mean", money["frontier_per_minute"])
        for reset in player.get("resets", ()):
            made = wilson(round((1 - reset["never_share"]) * result["careers"]), result["careers"])
            yield kept(f"share that makes reset {reset['reset']}", "rate", figure(made))
            yield kept(f"minute of reset {reset['reset']}", "quantile", reset["minute_median"])
    targets = {
        (player_name(one), target_name(one)): one for one in result["targets"] if one["hard"]
    }
    for (who, name), one in targets.items():
        own_alpha = alpha_at(max(one["n"], 1), result["verdict_rule"], alpha)
        yield kept_figure(
            "career", who, f"target {name}", one["statistic"], one, one["n"], own_alpha
        )


def _population(result: PopulationResult) -> Iterator[KeptFigure]:
    days = {result["days"], *(target["day"] for target in result["targets"])}
    for row in (one for one in result["daily"] if one["day"] in days):
        who, n = f"{row['cohort']}, day {row['day']}", min(result["replicates"], row["active"])
        kept, own = partial(kept_figure, "population", who, n=n, alpha=ALPHA), dict(row)
        for money in row.get("currencies", ()):
            own |= {
                in_currency(k, money["currency"]): one for k, one in money.items() if k in MONEY
            }
        for name, reading in own.items():
            metric = next((one for one in MONEY if name.startswith(one)), name)
            if metric in _OF_A_DAY and isinstance(reading, dict):
                yield kept(name, _OF_A_DAY[metric], reading)


def _matchups(result: MatchupsResult, alpha: float) -> Iterator[KeptFigure]:
    for cell in result["cells"]:
        n = result["runs"]  # a cell that took fewer has wider intervals, which errs towards silence
        scores: dict[str, Fields] = {"the first seat": cell["first_seat"]}
        scores |= {f"the seat {one['seat']}": one for one in cell.get("later_seats", ())}
        scores |= {f"the style {one['seat_style']}": one for one in cell.get("styles", ())}
        scores |= {f"{one['pick']} against the field": one for one in cell["picks"]}
        for pair in cell["matchups"] if len(cell["picks"]) <= MAX_PICKS_IN_PAIRS else ():
            if pair["pick"] < pair["against"]:
                scores[f"{pair['pick']} against {pair['against']}"] = pair
        own_alpha = alpha_at(n, result["verdict_rule"], alpha)
        for name, score in scores.items():
            reading = {**score, "value": score["score"]}
            yield kept_figure("matchups", cell_name(cell), name, "rate", reading, n, own_alpha)
