import pytest

from balance_lab import BalanceLabError, mode
from tests.cli.running import balance_lab
from tests.matrix.scripted import target

SIEGE = "[mode.siege]\nwins = false\nlevels = [1, 2]\ninputs = { endless = true }\n"


def test_a_mode_is_judged_by_its_own_targets(toy):
    toy({}, SIEGE + target("currency_per_minute", [34.5, 40], mode='"siege"'))
    result = balance_lab("mode", "Siege", "--runs", 4000, "--style", "average", "--json").document
    assert (result["mode"], result["has_wins"]) == ("siege", False)
    cells = result["cells"]
    assert [cell["currency_per_minute"] for cell in cells] == pytest.approx([36, 32.8], abs=0.7)
    assert [(cell["mode"], cell["verdict"]) for cell in cells] == [
        ("siege", "OK"),
        ("siege", "TOO_LOW"),
    ]
    assert "which has no win" in balance_lab("mode", "siege").out
    assert 'mode = "arena"' in balance_lab("mode", "arena").out


@pytest.mark.parametrize(
    ("more", "options", "message"),
    [
        (SIEGE, {"levels": 3}, "siege has no level '3'"),
        (SIEGE.replace("[1, 2]", "[7]"), {}, "unknown level '7'"),
        (SIEGE + target("win_rate", [0, 1], mode='"siege"'), {}, "cannot be a target"),
        (SIEGE.replace("endless = true", ""), {}, "runs were won"),
        ("", {}, "unknown mode 'siege'"),
    ],
)
def test_a_mode_that_cannot_be_judged_is_refused(toy, more, options, message):
    with pytest.raises(BalanceLabError, match=message):
        mode(toy({}, more), "siege", **options)
