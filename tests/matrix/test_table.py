import io

import numpy as np
import pytest
from rich.cells import cell_len
from rich.console import Console

from balance_lab.format import band_text, clock, percent
from balance_lab.views.blocks import LIMITS_LINE, plain_text
from balance_lab.views.charts import RATES, padded_scale
from balance_lab.views.console import styled
from balance_lab.views.render.band_plot import plot
from tests.cli.running import balance_lab
from tests.matrix.scripted import matrix_of, target, wins


@pytest.mark.parametrize(
    ("interval", "band", "drawn"),
    [
        ((0.5, 0.6), (0.3, 0.8), "...==##==.."),
        ((0.1, 0.4), (0.3, 0.8), ".xx##====.."),
        ((0.299, 0.31), (0.3, 0.8), "..x#=====.."),
        ((0.801, 0.81), (0.3, 0.8), "...======x."),
        ((0.99, 1.0), (0.9, 1.0), ".........=#"),
        ((0.99, 1.0), (0.5, 0.98), ".....=====x"),
    ],
)
def test_the_plot(interval, band, drawn):
    console = Console(file=io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    assert styled(plot(interval, band, RATES, 11), console).plain == drawn


def test_the_plot_never_disagrees_with_the_numbers():
    rng = np.random.default_rng(3)
    for _ in range(2000):
        interval, band = np.sort(rng.uniform(size=(2, 2)) ** rng.choice([0.02, 1, 50])).tolist()
        for scale in (RATES, padded_scale([*interval, *band])):
            drawn = plain_text(plot(interval, band, scale, 21))
            assert len(drawn) == 21
            assert ("x" in drawn) == (interval[0] < band[0] or interval[1] > band[1])
            assert ("█" in drawn) == (interval[1] >= band[0] and interval[0] <= band[1])


@pytest.mark.parametrize("level", ["1", "[red]:smile:", "森の奥" * 15, "a_long_name_" * 9])
@pytest.mark.parametrize("plan", ["", target("time", "[-inf, 1e5]", quantile=0.9, hard="false")])
@pytest.mark.parametrize("columns", [100, 80])
def test_it_fits_the_terminal_and_cuts_nothing(game, monkeypatch, level, plan, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    metrics = {f"a_metric_with_a_long_name_{n}": 1234.5 for n in range(9)}
    rules = wins(1, time=lambda luck: 1e5 * luck("time"), grade=3, loss_wave="1", **metrics)
    game(rules, plan, matrix_of().replace("[1]", f'["{level}"]'))
    out = balance_lab("simulate", "--runs", 1000).out
    assert max(map(cell_len, out.splitlines())) <= columns
    assert "…" not in out
    assert "99.6-100.0%" in out or columns < 100
    for text in ("100.0%", "70-95%", "TOO_EASY", level[:12], LIMITS_LINE):
        assert text in out


def test_a_band_is_as_the_plan_wrote_it():
    assert band_text((0.0125, 0.9995), "rate") == "1.25% to 99.95%"
    assert band_text((0.0125, 0.9995), "rate", short=True) == "1.25-99.95%"
    assert band_text((100.5, None), "mean", short=True) == "100.5 or more"


def test_rounding_never_says_always_or_never():
    assert [percent(x) for x in (0, 0.004, 0.5, 0.996, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert [clock(x) for x in (59.6, 61, 3725)] == ["1:00", "1:01", "1:02:05"]


@pytest.mark.parametrize("count", [0, 2])
def test_interruptions_are_shown_only_for_a_player_who_had_some(game, count):
    game(wins(0.8, interruptions=count, ended_interrupted=0, coins=3))
    shown = balance_lab("replay").out
    assert "coins" in shown
    assert ("interrupt" in shown) == bool(count)
