"""Careers of the reference game and of the party battle example, on both runners."""

import pytest

import balance_lab as api
from tools.benchmarks.population import EXAMPLE, gdscript_lab, gdscript_players

pytestmark = pytest.mark.slow  # compiles a whole model


def test_the_reference_game_s_careers_raise_no_flag(repository):
    with api.open_lab(repository) as lab:
        result = api.career(lab)
    assert (result["flags"], result["defaults_used"]) == ([], [])
    assert list(result["not_checked"]) == ["DOMINANT_ORDER"]
    assert result["passed"] and result["targets"]


def test_a_what_if_reaches_the_reference_game_s_rewards(repository):
    with api.open_lab(repository, overrides=["data/economy.tres::replay_share=4"]) as lab:
        result = api.career(lab, styles="average", inputs="mouse", runs=15)
    assert "DOMINANT_FARM" in [flag["code"] for flag in result["flags"]]


def test_a_bot_has_the_same_careers_as_the_model(godot):
    results = []
    for runner in ("kernel", "engine"):
        with api.open_lab(EXAMPLE, runner=runner, godot=godot, jobs=1) as lab:
            results.append(
                api.career(lab, styles="casual", runs=6) | {"runner": "", "fingerprint": ""}
            )
    assert results[0] == results[1]
    assert results[0]["players"][0]["owns_all_share"]["value"] == 1


def test_the_plan_s_population_is_the_one_that_the_game_s_own_rules_give(godot, tmp_path):
    """The game's Journey class does the levelling, shopping and unlocking on one side."""
    with api.open_lab(EXAMPLE) as lab:
        days = [row for row in api.population(lab, days=12)["daily"] if row["cohort"] == "all"]
    with gdscript_lab(tmp_path / "game", godot) as lab:
        outcomes = lab.runner.play(lab.data, gdscript_players(lab, 200, 12))
    assert not outcomes.status.any()
    expected = {
        "runs": sum(row["runs"] for row in days),
        "wins": sum(row["runs"] * row["win_rate"]["value"] for row in days),
        "earned": sum(row["active"] * row["income"]["value"] for row in days),
    }
    for name, total in expected.items():
        cohorts = (
            outcomes.metrics[name][part] for part in (slice(120), slice(120, 180), slice(180, 200))
        )
        error = sum(len(one) * one.var(ddof=1) for one in cohorts) ** 0.5 / 200
        assert outcomes.metrics[name].mean() == pytest.approx(total / 10_000, abs=4 * error)
