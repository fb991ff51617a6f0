"""`train`: the learning curve, and how the trained players do."""

from balance_lab.format import counted, interval_text, listed, percent
from balance_lab.studies.train.study import CurvePoint, LearnedDecision, TrainResult
from balance_lab.views.blocks import Either, Heading, Prose, Section, Table, View
from balance_lab.views.charts import Cards, Chart, Line, Point
from balance_lab.views.present.common import note

BAR = 30  # characters
_ENDINGS = {
    "budget": "used its runs",
    "levelled_off": "levelled off",
    "nothing_to_learn": "found nothing to learn",
}


def train(result: TrainResult) -> View:
    trainees, curve = result["trainees"], result["curve"]
    size = f"{counted(len(trainees), 'player')} trained in {counted(result['total_runs'], 'run')}"
    view = View(Section.TRAINING, size)
    has_progress = any(point["progress"] != point["win_rate"] for point in curve)
    lines = [Line("wins", [Point(one["runs"], one["win_rate"]) for one in curve])]
    if has_progress:
        lines.append(Line("progress", [Point(one["runs"], one["progress"]) for one in curve]))
    chart = Chart("The learning curve", "runs", lines, rates=True, full_scale=True)
    rounds = Table.of([_round(point, has_progress) for point in curve], words=[""])
    players = [
        {
            "player": str(number),
            "runs": f"{one['runs']:,}",
            "wins at its best": f"{percent(one['win_rate'])} of {one['n']:,}",
            "stopped because it": _ENDINGS[one["ended"]],
        }
        for number, one in enumerate(trainees, 1)
    ]
    view.add(
        Either([Cards([chart])], [rounds]),
        note("While they learn, players try other options, and so win less than they could."),
        Table.of(players, words=["stopped because it"]),
    )
    if decisions := result["decisions"]:
        view.add(Heading("Decisions"), Table.of(list(map(_decision, decisions)), _WORDS))
    if result["nothing_learned"]:
        view.conclude("unsure", f"Nothing was learned. Wrote {result['file']} all the same.")
        view.find("unsure", "Training learned nothing.")
        return view
    ends = result["trained_ci_low"], result["trained_ci_high"]
    text = f"At their best the players win {percent(result['trained_win_rate'], 1)}"
    text += f" ({interval_text(ends, 'rate')})"
    if result["random_win_rate"] is not None:
        text += f", and random play {percent(result['random_win_rate'])} of {result['random_runs']}"
    advice = [f"Wrote {result['file']}. Commit it, so that the gate plays the same players."]
    if any(one["ended"] == "budget" for one in trainees):
        advice.append("They may have more to learn: `balance_lab train --resume` goes on.")
    if len(trainees) == 1:
        advice.append("These runs were too few for a second player, to check the first against.")
    view.conclude("good", f"{text}.", *advice)
    view.add(Either(full=[Prose(f"{text}.")]))
    view.find("note", f"{text}.")
    return view


_WORDS = ("state", "numbers of an option")


def _round(point: CurvePoint, has_progress: bool) -> dict[str, str]:
    return {
        "runs": f"{point['runs']:,}",
        **({"progress": percent(point["progress"])} if has_progress else {}),
        "wins": percent(point["win_rate"]),
        "": "#" * round(BAR * point["win_rate"]),
    }


def _decision(one: LearnedDecision) -> dict[str, str]:
    return {
        "decision": one["decision"],
        "options": f"{one['options']:,}",
        "state": listed(one["state"]) or "none",
        "numbers of an option": listed(one["numbers"]) or "none",
    }
