"""Where machine arithmetic and Python's part, a run must break and not go on with either."""

import ast

import pytest

from balance_lab.gamedata.project import Project
from balance_lab.runners.base import Status
from balance_lab.runners.kernel.unbound import guard_unbound
from tests.kernel.support import batch, game_data, line_of, runner_for

MODEL = """
from balance_lab.model import note as say

class Game(Data):
    ten: int
    twice: Formula[int] = formula(number=int)

class Trial(Run):
    case: int = given()
    value: int = metric()

    @kernel
    def note(self, pitch):
        self.value += pitch

@kernel
def start(game, run):
    say(f"case {run.case}")

@kernel
def step(game, run):
    ten, case = game.ten, run.case
    if case == 1: run.value = ten ** 19
    if case == 2: run.value = ten ** 18 * ten
    if case == 3: run.value = ten ** (9 - ten)
    if case == 4: run.value = int(1e18 * ten)
    if case == 5: run.value = math.floor(math.inf * (ten - 10))
    if case == 6: run.value = math.sqrt(-ten) > 1
    if case == 7: run.value = math.log(ten - 10) > 1
    if case == 8: run.value = game.twice(ten / 4)
    for index in range(case - 10):
        best = index
    if case in (9, 14): run.value = best
    if case == 10: best += 1
    if case == 15: run.note(7)
    if case == 16: run.value = ten ** 15 * 3 + round(ten / 4) + int(math.sqrt(ten))
    if case == 17: run.value = game.twice(ten / 2)
    if case > 20 and best > 0: run.value = index
    run.finish(True)

MODEL = Model(Game, Trial, start=start, step=step)
"""


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("silent")
    (folder / "rules.gd").write_text("func twice(number):\n\treturn number * 2\n")
    data = game_data(ten=10)
    data.formulas["twice"] = Project(folder).formula("rules.gd::twice")
    runner = runner_for(folder, MODEL)
    return folder, lambda case: runner.tell(data, batch(case=case))


@pytest.mark.parametrize(
    ("case", "words"),
    [
        (1, "too large for an int"),
        (2, "too large for an int"),
        (3, "was set to 0.1"),
        (4, "too large for an int"),
        (5, "NaN"),
        (6, "ValueError"),
        (7, "ValueError"),
        (8, "twice() was given a fraction for its int 'number'"),
        (9, "'best'"),
        (10, "'best'"),
    ],
)
@pytest.mark.slow
def test_the_run_breaks_at_its_line(trial, case, words):
    folder, tell = trial
    outcomes = tell(case).outcomes
    assert outcomes.status[0] == Status.BROKEN, outcomes.metrics
    assert words in outcomes.failures[0].message
    source = "case in (9" if case == 9 else f"case == {case}:"
    assert outcomes.failures[0].line == line_of(folder, source)


@pytest.mark.parametrize(
    ("case", "value"), [(0, 0), (14, 3), (15, 7), (16, 3 * 10**15 + 2 + 3), (17, 10), (21, 10)]
)
def test_sound_code_gives_the_same_compiled_and_plain(trial, case, value):
    story = trial[1](case)
    assert story.outcomes.metrics["value"][0] == value
    assert story.notes == [(0.0, f"case {case}")]


def test_a_variable_that_every_path_sets_costs_nothing():
    source = "def f(a):\n if a: b = 1\n elif a: return\n else: b = 2\n for c in a: b += c\n f(b)"
    assert ast.dump(guard_unbound(ast.parse(source))) == ast.dump(ast.parse(source))
