"""One thing has one flag, one word and one look, in every command."""

import io
import re
from collections import defaultdict

import pytest
from rich.console import Console

import balance_lab
from balance_lab.format import interval_text
from balance_lab.jobs.table import COMMANDS, ONE_CELL
from balance_lab.views.show import show
from tests.report.test_caveats import COMMANDS as SAMPLED
from tests.report.test_caveats import saved


def printed(result):
    stream = io.StringIO()
    show(result, Console(file=stream, width=200))
    return " ".join(stream.getvalue().split())


def test_a_flag_takes_the_same_in_every_command():
    usages = defaultdict(set)
    for command in COMMANDS.values():
        for one in filter(lambda one: one.flag, command.parameters):
            usages[one.flag].add(one.usage)
            may_repeat = one.repeats and one not in ONE_CELL
            assert one.help.endswith(" Repeatable.") == may_repeat, (command.name, one.flag)
    # A PvP pick is not a member of a Pareto front, and only replay can choose a run by its rank.
    assert {flag for flag, seen in usages.items() if len(seen) > 1} == {"--pick", "--run"}


@pytest.mark.parametrize("name", SAMPLED)
def test_an_interval_of_a_rate_has_one_form(name):
    assert re.findall(r"\(\d[\d.]*% to [\d.]+%\)", printed(saved(name))) == []


def test_an_interval_that_ends_near_certainty_is_no_arrow():
    assert interval_text((0.62, 0.9999), "rate") == "62.0% to >99.9%"
    assert interval_text((0.62, 0.95), "rate") == "62.0-95.0%"


def test_diff_has_the_words_of_compare():
    before, after = saved("simulate"), saved("simulate")
    before["cells"][0] |= {"n": 1000, "wins": 800}
    after["cells"][0] |= {"n": 1000, "wins": 500}
    text, heads = printed(balance_lab.diff(before, after)), "change 95% interval before, after"
    assert heads in text
    assert heads in printed(saved("compare"))
    assert re.search(r"wins -30\.0 -33\.\d to -2[56]\.\d 80\.0% -> 50\.0%", text)


def test_a_populations_target_reads_as_its_daily_figure():
    result = saved("population")
    reading = {"value": 0.965, "ci_low": 0.93, "ci_high": 0.983, "band": [0.9, 1.0]}
    result["targets"][0] |= {"metric": "retention_day_7", "day": 7, **reading}
    assert "day 7: retention 96.5% 93.0-98.3% 90-100%" in printed(result)


@pytest.mark.parametrize(("status", "is_shown"), [("won", False), ("lost", True)])
def test_only_a_loss_has_a_cause(status, is_shown):
    result = saved("replay") | {"status": status, "tags": {"loss_cause": "overrun", "map": "bog"}}
    assert ("overrun" in printed(result), "bog" in printed(result)) == (is_shown, True)
