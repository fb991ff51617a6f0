"""`choices`: the options ranked by worth, and whether each decision matters."""

from collections.abc import Iterator, Sequence

from balance_lab.format import counted, listed, percent, player_name, signed, signed_span
from balance_lab.lab.training import MAX_RUNS
from balance_lab.studies.choices.documents import ChoicesResult, DecisionWorth, OptionWorth
from balance_lab.views.blocks import Either, Heading, Inline, Prose, Section, Styled, Table, View
from balance_lab.views.charts import Cards, Chart, Line, Point
from balance_lab.views.present import common

MOST_ROWS = 40  # of one decision in a terminal, besides those with a flag
_KEY = (
    "Worth is the points of win rate that are lost without an option. With a *, the players first "
    "adapted to its loss. Without, they did not, which tends to overstate it. All the intervals "
    "together hold 95% of the time for these players, and leave out the luck of their training. "
    "Only an option that they have learned to shun can be found to be never worth it."
)
_UNPROVEN = {
    "MUST_PICK": "must pick?",
    "NEVER_WORTH_IT": "seldom picked",
    "NEVER_OFFERED": "not in these runs",
}


def choices(result: ChoicesResult) -> View:
    cells, options = result["cells"], result["options"]
    size = f"{counted(len(options), 'option')} of {counted(len(result['decisions']), 'decision')}"
    view = View(Section.CHOICES, f"The worth of {size}")
    levels = list(dict.fromkeys(cell["session_id"] for cell in cells))
    who = listed(dict.fromkeys(map(player_name, cells)), separator="; ")
    where = f"{'levels' if levels[1:] else 'level'} {listed(levels)}"
    runs = counted(result["counted_runs"], "run")
    view.add(Prose(f"On {where}, as {who}, players won {percent(result['win_rate'])} of {runs}."))
    of_decision = common.grouped(options, lambda one: one["decision"])
    for decision in result["decisions"]:
        name = decision["decision"]
        own = of_decision[name]
        short = [one for at, one in enumerate(own) if at < MOST_ROWS or one["flags"]]
        view.add(Heading(name), Prose(_of_decision(decision)))
        view.add(Either([_table(own), *_chart(name, own)], [_table(short)]))
        if more := len(own) - len(short):
            view.add(Either(brief=[common.note(f"and {more:,} more in the JSON result")]))
    view.add(common.note(_KEY), *map(common.note, _notes(options)))
    flagged = [line for one in options for line in _flag_lines(one, runs)]
    idle = [one["decision"] for one in result["decisions"] if one["matters"] is False]
    for flag in _UNPROVEN:
        if own := [one for one in options if flag in one["flags"]]:
            text = f"{common.in_words(flag).text.capitalize()}: {listed(map(_name, own))}."
            view.find("note", text, [line for one in own for line in _flag_lines(one, runs)])
    if idle:
        view.find("note", f"Choosing at random does as well as the players in {listed(idle)}.")
    doubts = list(_doubts(result))
    if flagged:
        text = (
            f"{counted(len(flagged), 'option')} flagged{', and there may be more' * bool(doubts)}."
        )
        view.conclude("unsure", text, *flagged[:MOST_ROWS], *doubts)
    elif doubts:
        view.conclude("unsure", "No option is flagged, but these runs could not tell.", *doubts)
    else:
        text = "No option is shown to be a must-pick, never worth it or never offered."
        is_open = any(one["unproven"] for one in options)
        view.conclude("plain" if is_open else "good", text)
        view.find("note" if is_open else "good", text)
    if doubts:
        view.find("unsure", "`choices` could not tell what every option is worth.", doubts)
    if over := [one for one in options if one.get("verdict") == "TOO_HIGH"]:
        text = f"Worth more than the plan allows: {listed(map(_name, over))}."
        view.conclusion += [
            Prose(text, "bad"),
            Prose("`balance_lab tune --on choices` seeks a fix."),
        ]
        view.find("bad", text)
    return view


def _doubts(result: ChoicesResult) -> Iterator[str]:
    """Why an option with no flag may deserve one, and what would tell."""
    options = result["options"]
    rivalled = {one["decision"] for one in options if one["n"] and one["offered"]}
    if untrained := [
        one["decision"]
        for one in result["decisions"]
        if one["decision"] in rivalled and one["matters"] is not False and one["worth_ci_low"] <= 0
    ]:
        runs = result["trained_players"]["training_runs"]
        yield (
            f"After {counted(runs, 'run')} of training, the players are not shown to beat random "
            f"picks of {listed(untrained)}. That may hardly matter, or they may not have "
            "learned it, and then a strong option shows little worth. "
            f"Try `balance_lab train --resume --runs {min(3 * runs, MAX_RUNS)}`, "
            "and have each run report `progress`."
        )
    if undecided := [_name(one) for one in options if one.get("undecided")]:
        text = (
            f"{counted(len(undecided), 'option')} could yet be a must-pick: {listed(undecided, 4)}."
        )
        if needed := result.get("runs_needed"):
            text += f" It takes `--runs {needed}` to know each worth to 5 points either way."
        yield text
    if unmeasured := sum(one["pick_rate"] is not None and not one["n"] for one in options):
        yield f"No worth was measured for the {unmeasured:,} least picked."


def _name(option: OptionWorth) -> str:
    return f"{option['name']} ({option['decision']})"


def _of_decision(one: DecisionWorth) -> str:
    span = signed_span((one["worth_ci_low"], one["worth_ci_high"]), "rate")
    verdict = {True: "It matters", False: "It hardly matters", None: "It may or may not matter"}
    text = f"{verdict[one['matters']]}: choosing at random costs {signed(one['worth'], 'rate')}"
    text += f" points ({span})."
    return text + " Long runs gave only a sample of its choices." * one["sampled"]


def _table(options: Sequence[OptionWorth]) -> Table:
    return Table.of(list(map(_row, options)), words=["limit", "flag"])


def _row(one: OptionWorth) -> dict[str, Inline]:
    ends = one["worth_ci_low"], one["worth_ci_high"]
    flags: list[Inline] = [common.in_words(flag) for flag in one["flags"]]
    doubts = [_UNPROVEN[flag] for flag in one["unproven"]] + ["undecided"] * ("undecided" in one)
    return {
        "option": one["name"],
        "offered": f"{one['offered']:,}",
        "picked": percent(one["pick_rate"]),
        "worth": signed(one["worth"], "rate") + "*" * one["adapted"] if one["n"] else "-",
        "interval": signed_span(ends, "rate") if one["n"] else "-",
        **({"limit": _limit(one)} if "verdict" in one else {}),
        "flag": flags or [Styled(text, "note") for text in doubts[:1]],
    }


def _limit(one: OptionWorth) -> Inline:
    return [f"{100 * one['max_worth']:g}, ", common.in_words(one["verdict"])]


def _chart(decision: str, options: Sequence[OptionWorth]) -> Iterator[Cards]:
    """Only the options that stand out are named, or the names would cover each other."""
    known = [one for one in options if one["worth"] is not None and one["offered"]]
    lines = []
    for title, adapted in (("players not adapted", False), ("players adapted to the loss", True)):
        points = [
            Point(
                100 * (one["pick_rate"] or 0),
                one["worth"],
                one["worth_ci_low"],
                one["worth_ci_high"],
                one["name"] if adapted or one["flags"] or len(known) <= 6 else "",
            )
            for one in known
            if one["adapted"] == adapted
        ]
        lines += [Line(title, _named_together(points))] if points else []
    if lines:
        title = f"{decision}: win rate lost without each option"
        yield Cards([Chart(title, "picked, % of offers", lines, rates=True, joined=False)])


def _named_together(points: Sequence[Point]) -> list[Point]:
    """Options on one spot, as the unpicked ones are, share a label."""
    spots = common.grouped(points, lambda one: f"{one.x:.0f} {one.y:.3f}").values()
    return [
        one._replace(label="" if at else ", ".join(own.label for own in spot if own.label))
        for spot in spots
        for at, one in enumerate(spot)
    ]


def _notes(options: Sequence[OptionWorth]) -> Iterator[str]:
    unproven = {flag for one in options for flag in one["unproven"]}
    if "MUST_PICK" in unproven:
        yield '"must pick?" is too near the line for this many runs. A higher `--runs` may tell.'
    if "NEVER_WORTH_IT" in unproven:
        yield '"seldom picked" is not shown to be worse than what the players take in its place.'
    if "NEVER_OFFERED" in unproven:
        yield '"not in these runs" was offered elsewhere: it is rare, or lies on another path.'
    if any(one["offered"] and not one["n"] for one in options):
        yield "An option has no worth if it never had a rival, or is not among the most picked."
    if late := [_name(one) for one in options if one["n"] and one["worth"] is None]:
        yield f"Too many runs did not finish to give a worth for {listed(late)}."


def _flag_lines(one: OptionWorth, runs: str) -> Iterator[str]:
    if "NEVER_OFFERED" in one["flags"]:
        yield f"{_name(one)} was never offered in {runs}."
    elif one["flags"]:
        worth, cost = map(_points, (one["worth"], one["pushed"]["cost"]))
        if "MUST_PICK" in one["flags"]:
            yield (
                f"{_name(one)} is a must-pick: players lose {worth} without it, and "
                f"{cost} if they always take it."
            )
        else:
            yield (
                f"{_name(one)} is never worth it: players lose {worth} without it, and "
                f"{cost} if they take it where it looks best."
            )


def _points(rate: float | None) -> str:
    return f"{100 * rate:.1f} points" if rate and rate >= 0.0005 else "nothing"
