"""`simulate` and `mode`: the matrix, its groups and its robustness, then the answer."""

from balance_lab.format import cell_name, counted, percent
from balance_lab.sampling.cell_result import CellResult, TargetResult
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.verdicts import SEARCH_MIN_RUNS, SIGNOFF_MIN_RUNS
from balance_lab.studies.mode.study import ModeResult
from balance_lab.studies.simulate.frame_rates import FrameRates, FrameRateShift
from balance_lab.studies.simulate.groups import Group, Grouping
from balance_lab.studies.simulate.study import Robustness, SimulateResult
from balance_lab.views.blocks import Heading, Inline, Listing, Prose, Section, View
from balance_lab.views.charts import Strip, Strips
from balance_lab.views.present import caveats, common, maps, matrix
from balance_lab.views.present.common import grouped, in_words

USUAL_GROUPS, MAX_GROUPS = 10, 40  # the more only where they were never won


def simulate(result: SimulateResult) -> View:
    cells, rule = result["cells"], result["verdict_rule"]
    size = f"{counted(len(cells), 'cell')} of {counted(result['runs'], 'run')}"
    if rule == "sequential":
        size = f"{counted(len(cells), 'cell')} in {counted(sum(one['n'] for one in cells), 'run')}"
    view = View(Section.MATRIX, size)
    sign_off = f" Sign-off takes --runs {SIGNOFF_MIN_RUNS}." if rule == "search" else ""
    view.add(Prose(common.RULES[rule] + sign_off))
    matrix.add_cells(view, result, cells, ALPHA)
    view.findings += matrix.level_findings(result["levels"], cells, common.search_caveat(result))
    view.findings += matrix.warning_findings(result)
    if "grouping" in result:
        _add_groups(view, result["grouping"])
    if "robustness" in result:
        _add_flips(view, result["robustness"])
        if frame_rates := result["robustness"].get("frame_rates"):
            _add_frame_rates(view, frame_rates)
    _conclude(view, result)
    for finding in maps.broken_findings(result):
        view.findings.append(finding)
        view.conclusion.append(Prose(finding.text, "bad"))
    return view


def mode(result: ModeResult) -> View:
    view, name = simulate(result), result["mode"]
    view.title = f"Mode {name}{'' if result['has_wins'] else ', which has no win'}: {view.title}"
    if not any("verdict" in cell for cell in result["cells"]):
        view.conclusion.append(Prose(f'To judge it, add a [[target]] with mode = "{name}".'))
    return view


def _conclude(view: View, result: SimulateResult) -> None:
    judged = [level for level in result["levels"] if level["verdict"]]
    missed = grouped(judged, lambda level: level["verdict"] or "")
    passed = missed.pop("OK", [])
    answer: list[Inline] = [f"{len(passed)} of {counted(len(judged), 'level')} OK."]
    for verdict, levels in missed.items():
        answer += [" ", in_words(verdict), f": {', '.join(one['session_id'] for one in levels)}."]
    if not judged:
        answer = ["No verdict: no cell has a hard target."]
    elif len(result["levels"]) == 1:
        answer = [f"Level {judged[0]['session_id']} is ", in_words(judged[0]["verdict"]), "."]
    verdicts = sorted(missed, key=lambda verdict: verdict == "INCONCLUSIVE") or ["OK"]
    view.conclude(common.tone_of(verdicts[0]) if judged else "unsure", answer, *_advice(result))


def _advice(result: SimulateResult) -> list[str]:
    cells = result["cells"]
    advice, sampled = [], [cell for cell in cells if not cell.get("all_alike")]
    if any(level["verdict"] == "MIXED" for level in result["levels"]):
        advice.append("MIXED: the level's cells miss their bands in different ways.")
    if result["verdict_rule"] == "search" and (n := sum(map(_ok_at_an_edge, sampled))):
        reach = counted(n, "OK cell reaches", "OK cells reach")
        advice.append(f"{reach} out of band, and may fail sign-off: try --runs 4000.")
    undecided = [cell for cell in result["cells"] if cell.get("verdict") == "INCONCLUSIVE"]
    if any(map(caveats.unfinished_text, undecided)):
        advice.append("INCONCLUSIVE: a verdict must hold however the unfinished runs are counted.")
    elif undecided and result["runs"] < SEARCH_MIN_RUNS:
        advice.append(f"INCONCLUSIVE: OK takes {SEARCH_MIN_RUNS} runs or more.")
    elif undecided:
        advice.append("INCONCLUSIVE: these runs cannot tell. More --runs narrow the intervals.")
    if "precision" in result and (n := sum(cell["n"] == result["runs"] for cell in cells)):
        stopped = f"{counted(n, 'cell')} stopped at {result['runs']:,} runs"
        advice.append(f"{stopped}, and may be less precise than asked.")
    return advice


def _ok_at_an_edge(cell: CellResult) -> bool:
    def reaches_out(target: TargetResult) -> bool:
        (low, high), first, last = target["band"], target["ci_low"], target["ci_high"]
        under = low is not None and (first is None or first < low)
        return under or (high is not None and (last is None or last > high))

    hard = (target for target in cell["targets"] if target["hard"])
    return cell.get("verdict") == "OK" and any(map(reaches_out, hard))


def _add_groups(view: View, grouping: Grouping) -> None:
    groups, tag = grouping["groups"], grouping["tag"]
    name = matrix.player_namer(groups)
    by_status = grouped(groups, lambda group: group["status"])
    unwinnable, unsure = by_status.get("UNWINNABLE", []), by_status.get("NOT_WON_YET", [])

    def title(group: Group) -> str:
        return f"Level {group['session_id']}, {tag} {group['value']}"

    def strip(group: Group) -> Strip:
        made = common.strip(title(group), common.RATE, common.wins_of(group), "wins")
        del made.figures["band"]
        made.figures |= {"runs": f"{group['n']:,}", "first run": str(group["first_run"])}
        # One win is no good news, so only a group without any gets a badge.
        made.badge = None if group["status"] == "WON" else common.badge(group["status"])
        made.note = name(group)
        return made

    hardest = sorted(
        groups, key=lambda one: (one["status"] != "UNWINNABLE", one["win_rate_ci_high"])
    )[: min(max(USUAL_GROUPS, len(unwinnable)), MAX_GROUPS)]
    view.add(
        Heading(f"By {tag}: the hardest {len(hardest):,} of {len(groups):,}"),
        Strips(list(map(strip, hardest))),
        common.note("Each is shown for the strongest player who met it."),
        Prose(f"Of {counted(len(groups), 'group')}, {len(by_status.get('WON', [])):,} had a win."),
    )
    among = f"of {counted(len(groups), 'group')} by {tag}"
    if unwinnable:
        proof = f"in enough runs to rule out a win rate of {percent(grouping['winnable_rate'])}."
        view.add(Prose([f"{len(unwinnable):,} ", in_words("UNWINNABLE"), f": no win, {proof}"]))
        text = f"No simulated player won {len(unwinnable):,} {among}, {proof}"
        view.find("bad", text, map(title, unwinnable))
    if unsure:
        needs = f": calling them unwinnable takes {grouping['runs_to_rule_out']} lost runs of each"
        needs += ", and no unfinished run, which could be a win." if grouping["unfinished"] else "."
        view.add(Prose([f"{len(unsure):,} ", in_words("NOT_WON_YET"), needs]))
        text = f"No simulated player has yet won {len(unsure):,} {among}, which may be luck."
        view.find("note", text, map(title, unsure))


def _add_flips(view: View, robustness: Robustness) -> None:
    lines = [
        [
            f"At {cell_name(flip)}: ",
            common.verdict_change(flip["verdict"], flip["scaled_verdict"]),
            f" with {'faster' if flip['reaction_scale'] < 1 else 'slower'} reactions ",
            f"({percent(flip['win_rate'], 1)} to {percent(flip['scaled_win_rate'], 1)})",
        ]
        for flip in robustness["flips"]
    ]
    view.add(Heading("With reactions 20% faster and slower"), Listing(lines))
    if lines:
        text = counted(len(lines), "verdict rests", "verdicts rest")
        view.find("note", f"{text} on assumed reaction times.", lines)
    elif robustness["reactions_matter"]:
        view.add(Prose("No verdict flips."))
    else:
        view.add(Prose("No result moved, so this tested nothing: reactions play no part here."))


def _add_frame_rates(view: View, found: FrameRates) -> None:
    shifts = found["shifts"]
    view.add(Heading(f"At other frame rates than {found['plan_fps']}"))
    if shifts:
        view.add(Listing([_shift_line(shift) for shift in shifts]))
    elif tried := " or ".join(map(str, found["tried"])):
        view.add(Prose(f"At {tried} fps no verdict flips, and no win rate moves beyond luck."))
    for fps in found["above_cap"]:
        view.add(Prose(f"{fps} fps was not played, since the game's max_fps is lower."))
    if moved := [_shift_line(shift) for shift in shifts if shift["beyond_luck"]]:
        text = "The game's difficulty depends on the frame rate. Look for what is done per frame."
        view.find("note", text, moved)
    if flipped := [_shift_line(shift) for shift in shifts if not shift["beyond_luck"]]:
        view.find("note", "Verdicts flip with the frame rate, which may be luck.", flipped)


def _shift_line(shift: FrameRateShift) -> Inline:
    before, after = shift["verdict"], shift["shifted_verdict"]
    rates = f"{percent(shift['win_rate'], 1)} to {percent(shift['shifted_win_rate'], 1)}"
    luck = "more than luck" if shift["beyond_luck"] else "within luck"
    return [
        f"At {cell_name(shift)}, {shift['fps']} fps: ",
        [common.verdict_change(before, after), "; "] if before != after else "",
        f"wins go from {rates} of {shift['n']:,} runs, {luck}",
    ]
