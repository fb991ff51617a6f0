import json
import math
from collections import defaultdict
from pathlib import Path

import pytest

from balance_lab import BalanceLabError
from balance_lab.gamedata.project import Project
from tests.formulas.support import ERROR, compile_for, outcome, run_native, run_plain, same

FOLDER = Path(__file__).parents[2] / "golden" / "conformance" / "formulas"
ROWS = defaultdict(list)
for row in json.loads((FOLDER / "expected.json").read_text(encoding="utf-8")):
    ROWS[row["func"]].append(row)
# The last bit of these depends on the C library.
LIBRARY_DEPENDENT = {"log_scale", "eased", "pow_function", "pow_operator"}


@pytest.fixture(scope="module")
def project():
    return Project(FOLDER)


def agrees(ours, row, widened=False):
    def decoded(value):
        if isinstance(value, list):
            return [decoded(item) for item in value]
        return float(value) if isinstance(value, str) else value

    def close(a, b):
        if isinstance(b, list):
            return all(close(*pair) for pair in zip(a, b, strict=True))
        return same(a, b) or (type(a) is type(b) is float and math.isclose(a, b, rel_tol=3e-16))

    expected = ERROR if row["type"] == "error" else decoded(row["result"])
    return same(ours, expected, widened=widened) or (
        row["func"] in LIBRARY_DEPENDENT and close(ours, expected)
    )


@pytest.mark.parametrize("name", ROWS)
def test_formula(project, name):
    formula = project.formula(f"formulas.gd::{name}")
    for row in ROWS[name]:
        assert agrees(outcome(formula, *row["args"]), row), row


@pytest.mark.parametrize("name", [name for name in ROWS if name != "drop_value"])
@pytest.mark.slow
def test_compiled(project, name):
    formula = project.formula(f"formulas.gd::{name}")
    for row in ROWS[name]:
        kernel = compile_for(formula, row["args"])
        for run in (run_plain, run_native):
            assert agrees(run(kernel, row["args"]), row, widened=True), row


def test_a_kernel_takes_no_text(project):
    with pytest.raises(BalanceLabError, match="'item' is not a bool, an int or a float"):
        project.formula("formulas.gd::drop_value").compile({"item": str, "amount": int})
