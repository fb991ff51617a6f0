"""`disttest`: what the game draws, beside what it declares."""

from balance_lab.format import counted, interval_text, listed, percent
from balance_lab.studies.disttest.documents import (
    DistributionResult,
    DisttestResult,
    FitTest,
    Pulls,
)
from balance_lab.views.blocks import Badge, Block, Fold, Prose, Section, Styled, Table, View
from balance_lab.views.present.common import badge, note, tone_of

MAX_ROWS = 24
STANDS_OUT = 3.0  # standard deviations


def disttest(result: DisttestResult) -> View:
    view = View(Section.DRAWS, "What the game draws, beside what it declares")
    key = "p is the chance that luck alone would be this far off."
    view.add(note(f"{key} A sound game fails on {percent(result['alpha'])} of seeds."))
    for index, one in enumerate(result["distributions"]):
        name, verdict = one["name"], one["verdict"]
        impossible = [
            f"{odd['outcome']} should never come up, and did {counted(odd['count'], 'time')}."
            for test in one["tests"]
            for odd in test["impossible"]
        ]
        blocks = [*(Prose(line, "bad") for line in impossible), *_distribution(one)]
        view.add(Fold(name, blocks, badge(verdict), not index or verdict != "MATCHES"))
        if verdict == "DIFFERS":
            view.find("bad", f"The draws of {name} are not what the game declares.", impossible)
        elif verdict != "MATCHES":
            view.find(tone_of(verdict), f"Too few draws were made to judge {name}.")
    if failed := [one["name"] for one in result["distributions"] if one["verdict"] != "MATCHES"]:
        view.conclude("bad", f"Not passed: {', '.join(failed)}.")
    else:
        view.conclude("good", text := "Every draw fits what the game declares.")
        view.find("good", text)
    return view


def _distribution(one: DistributionResult) -> list[Block]:
    source, places = Styled(one["source"], "code"), Styled(", ".join(one["read_from"]), "code")
    blocks: list[Block] = [note([f"{one['draws']:,} draws of ", source, ", declared by ", places])]
    for test in one["tests"]:
        if test["of"] == "outcomes" or test["verdict"] != "MATCHES":
            blocks += _buckets(test)
    if "pulls" in one:
        blocks.append(_pulls(one["pulls"]))
    for test in (test for test in one["tests"] if "p_value" in test):
        figures = f"chi-square {test['chi_square']:.1f}, df {test['degrees_of_freedom']}"
        blocks.append(note(f"{test['of']}: {figures}, p = {test['p_value']:.2g}"))
    if one["verdict"] != "DIFFERS" and one.get("draws_needed", 0) > one["draws"]:
        text = f"One weight 10% off could go unseen. It takes `--draws {one['draws_needed']}`."
        blocks.append(Prose(text, "warning"))
    return blocks


def _buckets(test: FitTest) -> list[Block]:
    buckets, notes = test["buckets"], []
    if len(buckets) > MAX_ROWS:
        notes.append(note(f"These are the furthest off of {len(buckets):,}."))
        buckets = sorted(buckets, key=lambda bucket: -abs(bucket["residual"]))[:MAX_ROWS]
    rows = []
    for one in buckets:
        off = f"{one['residual']:+.1f}"
        marked = Badge(off, "bad", mark="✕") if abs(one["residual"]) >= STANDS_OUT else off
        drawn = one["observed"] / max(test["n"], 1)
        shares = (f"{100 * share:.4g}%" for share in (one["share"], drawn))
        rows.append((listed(one["outcomes"], 4), *shares, f"{one['observed']:,}", marked))
    figures = ("declared", "drawn", "count", "off by (sd)")
    name = "outcome" if test["of"] == "outcomes" else "pulls"
    return [Table((name, *figures), rows, figures, "scroll"), *notes]


def _pulls(pulls: Pulls) -> Table:
    def text(value: float | None) -> str:
        return "-" if value is None else f"{value:,.2f}".removesuffix(".00")

    rows = [["mean", text(pulls["declared_mean"]), text(pulls["observed_mean"]), ""]]
    for row in pulls["quantiles"]:
        interval = interval_text((row["ci_low"], row["ci_high"]), "quantile")
        name = f"P{100 * row['quantile']:g}"
        rows.append([name, text(row["declared"]), text(row["observed"]), interval])
    rows.append(["most", text(pulls["certain_at"]), text(pulls["longest"]), ""])
    heads = ("pulls to a hit", "declared", "drawn", "95% interval")
    return Table(heads, rows, heads[1:], "scroll")
