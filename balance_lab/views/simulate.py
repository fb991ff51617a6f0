"""The result of `simulate`: verdicts, then detail, then what needs attention, then the answer."""

from collections import defaultdict

from rich.console import Console
from rich.table import Table
from rich.text import Text

from balance_lab.sampling.cell_result import CellKey, CellResult, TargetResult
from balance_lab.stats.verdicts import SEARCH_MIN_RUNS
from balance_lab.studies.simulate.groups import Grouping, hardest_first
from balance_lab.studies.simulate.robustness import Robustness
from balance_lab.studies.simulate.study import SimulateResult
from balance_lab.views.cell_detail import show_detail
from balance_lab.views.console import plain, table
from balance_lab.views.framing import RULES
from balance_lab.views.unfinished import show_unfinished
from balance_lab.views.verdict_table import show_verdicts
from balance_lab.views.wording import (
    LIMITS_LINE,
    count,
    percent,
    player_namer,
    provenance,
    verdict_style,
    verdict_text,
    what_if_lines,
)

MAX_GROUPS_SHOWN = 10  # or as many as are UNWINNABLE


def show(result: SimulateResult, console: Console) -> None:
    cells = result["cells"]
    size = f"{count(len(cells), 'cell')} of {count(result['runs'], 'run')}"
    console.print(Text.assemble((size, "bold"), f" ({provenance(result)})"))
    for line in what_if_lines(result):
        console.print(line)
    console.print(RULES[result["verdict_rule"]], end="\n\n")
    show_verdicts(result["levels"], cells, console)
    show_detail(cells, console)
    _show_warnings(result, console)
    if "grouping" in result:
        _show_groups(result["grouping"], console)
    if "robustness" in result:
        _show_flips(result["robustness"], result, console)
    show_unfinished(result["unfinished"], console)
    console.print()
    console.print(_answer(result))
    for advice in advice_lines(result):
        console.print(advice)
    console.print(plain(LIMITS_LINE, "dim"))


def _answer(result: SimulateResult) -> Text:
    by_verdict: defaultdict[str, list[str]] = defaultdict(list)
    for level in result["levels"]:
        if level["verdict"]:
            by_verdict[level["verdict"]].append(level["session_id"])
    if not by_verdict:
        return plain("No verdict: no cell has a hard target.", "bold")
    if len(result["levels"]) == 1:
        ((verdict, (only,)),) = by_verdict.items()
        return plain(f"Level {only} is {verdict}.", f"bold {verdict_style(verdict)}")
    judged = sum(map(len, by_verdict.values()))
    passed = len(by_verdict.pop("OK", []))
    answer = plain(f"{passed} of {count(judged, 'level')} OK.", "bold")
    for verdict, levels in by_verdict.items():
        answer.append(plain(f" {verdict}: {', '.join(levels)}.", verdict_style(verdict)))
    return answer


def advice_lines(result: SimulateResult) -> list[str]:
    advice = []
    if defaults := result["defaults_used"]:
        values = count(len(defaults), "value")
        advice.append(
            f"(default!) {values} came from the plan or model, not the game: see inspect."
        )
    if any(level["verdict"] == "MIXED" for level in result["levels"]):
        advice.append("MIXED: the level's cells miss their bands in different ways.")
    if result["verdict_rule"] == "search" and (n := sum(map(_ok_at_an_edge, result["cells"]))):
        reach = count(n, "OK cell reaches", "OK cells reach")
        advice.append(f"{reach} out of band (x), and may fail sign-off: try --runs 4000.")
    undecided = [cell for cell in result["cells"] if cell.get("verdict") == "INCONCLUSIVE"]
    if any(cell["broken"] or cell["timed_out"] for cell in undecided):
        advice.append("INCONCLUSIVE: a verdict must hold however the unfinished runs are counted.")
    elif undecided and result["runs"] < SEARCH_MIN_RUNS:
        advice.append(f"INCONCLUSIVE: OK takes {SEARCH_MIN_RUNS} runs or more.")
    elif undecided:
        advice.append("INCONCLUSIVE: these runs cannot tell. More --runs narrow the intervals.")
    return advice


def _ok_at_an_edge(cell: CellResult) -> bool:
    def reaches_out(target: TargetResult) -> bool:
        (low, high), first, last = target["band"], target["ci_low"], target["ci_high"]
        under = low is not None and (first is None or first < low)
        return under or (high is not None and (last is None or last > high))

    hard = (target for target in cell["targets"] if target["hard"])
    return cell.get("verdict") == "OK" and any(map(reaches_out, hard))


def _show_warnings(result: SimulateResult, console: Console) -> None:
    found: list[tuple[CellKey, str, str]] = [
        (cell, warning["code"], warning["message"])
        for cell in result["cells"]
        for warning in cell["warnings"]
    ]
    found += [(warning, warning["code"], warning["message"]) for warning in result["warnings"]]
    if not found:
        return
    by_level: dict[str, dict[str, list[tuple[CellKey, str]]]] = {
        level["session_id"]: {} for level in result["levels"]
    }
    for cell, code, message in found:
        by_level[cell["session_id"]].setdefault(code, []).append((cell, message))

    name, one_level = player_namer(result["cells"]), len(by_level) == 1
    shown = Table.grid(padding=(0, 2))
    for _ in range(3):
        shown.add_column(overflow="fold")
    for level, by_code in by_level.items():
        for code, alike in by_code.items():
            more = "" if one_level or len(alike) == 1 else f" (+{len(alike) - 1} more)"
            for cell, message in alike if one_level else alike[:1]:
                text = f"{name(cell)}: {message}{more}"
                shown.add_row(plain(f"Level {level}"), plain(code, "yellow"), plain(text))
    console.print(plain("\nWarnings", "bold"))
    console.print(shown)


def _show_flips(robustness: Robustness, result: SimulateResult, console: Console) -> None:
    console.print(plain("\nWith reactions 20% faster and slower", "bold"))
    if not robustness["reactions_matter"]:
        console.print("No result moved, so this tested nothing: reaction times play no part here.")
        return
    if not robustness["flips"]:
        console.print("No verdict flips.")
        return
    name = player_namer(result["cells"])
    shown = table("level", "player", "reactions", "wins", "verdict", right=("wins",))
    for flip in robustness["flips"]:
        shown.add_row(
            flip["session_id"],
            name(flip),
            "faster" if flip["reaction_scale"] < 1 else "slower",
            f"{percent(flip['win_rate'], 1)} -> {percent(flip['scaled_win_rate'], 1)}",
            verdict_text(flip["verdict"]) + Text(" -> ") + verdict_text(flip["scaled_verdict"]),
        )
    console.print(shown)


def _show_groups(grouping: Grouping, console: Console) -> None:
    groups, tag = grouping["groups"], grouping["tag"]
    statuses = [group["status"] for group in groups]
    console.print(plain(f"\nBy {tag}, hardest first, for each level's strongest player", "bold"))
    heads = ("runs", "wins", "95% interval", "first run")
    shown = table("level", tag, "player", *heads, "", right=heads)
    name = player_namer(groups)
    for group in hardest_first(groups)[: max(MAX_GROUPS_SHOWN, statuses.count("UNWINNABLE"))]:
        status = group["status"]
        shown.add_row(
            group["session_id"],
            group["value"],
            name(group),
            f"{group['n']:,}",
            percent(group["win_rate"]),
            f"{group['win_rate_ci_low'] * 100:.0f}-{group['win_rate_ci_high']:.0%}",
            str(group["first_run"]),
            plain("" if status == "WON" else status, "red" if status == "UNWINNABLE" else "yellow"),
        )
    console.print(shown)
    console.print(f"\nOf {count(len(groups), 'group')}, {statuses.count('WON'):,} had a win.")
    rate = percent(grouping["winnable_rate"])
    if ruled_out := statuses.count("UNWINNABLE"):
        console.print(
            f"{ruled_out:,} UNWINNABLE: no player won, in enough runs to rule out a rate of {rate}."
        )
    if unknown := statuses.count("NOT_WON_YET"):
        needs = f"{grouping['runs_to_rule_out']} lost runs of each"
        if grouping["unfinished"]:
            needs += ", and no unfinished run, which could be a win"
        console.print(f"{unknown:,} NOT_WON_YET: calling them unwinnable takes {needs}.")
