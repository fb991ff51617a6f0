import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.runners.base import Batch, Status
from tests.kernel.support import batch, game_data, line_of, runner_for

FAULTY = """
class Game(Data):
    huge: float

class Trial(Run):
    fault: int = given()
    value: float
    numbers: Pool[int] = capacity(2)
    game: Game

@kernel
def start(game, run):
    run.numbers.append(1)

@kernel
def misbehave(game, run):
    if run.fault == 1:
        for n in range(3): run.numbers.append(n)
    if run.fault == 2:
        run.value = run.numbers[1]
    if run.fault == 3:
        run.value = run.numbers[-1]
    if run.fault == 4:
        run.value = game.huge * 10 - game.huge * 10
    while run.fault == 5:
        run.value += 1
    if run.fault == 6:
        run.value = 1 / run.value
    if run.fault == 7:
        run.value = run.game.huge

@kernel
def step(game, run):
    misbehave(game, run)
    run.finish(True)

MODEL = Model(Game, Trial, start=start, step=step)
"""


@pytest.mark.parametrize(
    ("fault", "words", "source"),
    [
        (1, "Trial.numbers is full: raise its capacity of 2", "range(3)"),
        (2, "an index is outside Trial.numbers: 1, with 1 items", "numbers[1]"),
        (3, "an index is outside Trial.numbers: -1", "numbers[-1]"),
        (4, "Trial.value was set to NaN", "huge * 10"),
        (5, "a while loop was still going", "while run"),
        (6, "ZeroDivisionError", "1 / run"),
        (7, "Trial.game was read before it was set", "run.game.huge"),
    ],
)
def test_a_fault_voids_only_its_run_and_names_its_line(tmp_path, fault, words, source):
    setups = [batch(fault=number).setups[0] for number in (0, fault, 0)]
    rows = Batch.of([(setup, batch().seeds) for setup in setups])
    outcomes = runner_for(tmp_path, FAULTY).play(game_data(huge=1e308), rows)
    assert outcomes.status.tolist() == [Status.FINISHED, Status.BROKEN, Status.FINISHED]
    failure = outcomes.failures[1]
    assert words in failure.message
    assert (failure.file, failure.line) == ("model.py", line_of(tmp_path, source))
    assert "in step" in failure.traceback
    assert "in misbehave" in failure.traceback


TEMPLATE = """
LIMITS = [1, 2]

class Game(Data):
    gold: int

class Trial(Run):
    health: int
    dice: Stream
    numbers: Pool[int] = capacity(2)

def unmarked(): return 1

@kernel
def start(game, run): pass

@kernel
def helper(game, run):
    {statement}

@kernel
def step(game, run):
    helper(game, run)

MODEL = Model(Game, Trial, start=start, step=step)
"""


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("run.helth = 1", "Trial has no field or method 'helth'. Did you mean 'health'?"),
        ("run.health = game.gld", "Game has no field or method 'gld'. Did you mean 'gold'?"),
        ("run.health = game.gold / 2", "Trial.health is an int, and this is a float"),
        ("run.numbers.append(0.5)", "an item of Trial.numbers is an int, and this is a float"),
        ("game.gold = 3", "Game.gold is game data, which a run cannot change"),
        ("run.health = unmarked()", "unmarked needs @kernel"),
        ("run.health = nowhere", "name 'nowhere' is not defined"),
        ("run.health = run.numbers[0.5]", "must be an int"),
        ("run.health = run.dice + 1", "add cannot be used with (Stream, int)"),
        ("run.health = run.dice.randi_range(1)", "missing a required argument: 'high'"),
        ("run.health = run.dice is run.dice", "compare records with =="),
        ("run.health = game == 'ogre'", "cannot be compared: Game, str"),
        ("run.health = run.health == 'ogre'", "equals text"),
        ("run.health = Game().gold", "a Game cannot be created"),
        ("run.health = sum(n for n in run.numbers)", "generator expression"),
        ("helper(game, run)", "a kernel cannot call itself"),
    ],
)
@pytest.mark.slow
def test_code_that_cannot_compile_gets_a_short_message_at_its_line(tmp_path, statement, words):
    runner = runner_for(tmp_path, TEMPLATE.format(statement=statement))
    with pytest.raises(BalanceLabError) as caught:
        runner.play(game_data(gold=1), batch())
    assert words in caught.value.message
    assert len(caught.value.message) < 160
    assert caught.value.line == line_of(
        tmp_path, statement if "helper" not in statement else "    helper"
    )


@pytest.mark.parametrize("source", ["random.random()", "np.random.random()"])
def test_a_generator_that_would_not_repeat_is_refused(tmp_path, source):
    model = TEMPLATE.format(statement=f"run.finish({source} < 0.5)") + "import random, numpy as np"
    with pytest.raises(BalanceLabError, match="would not repeat"):
        runner_for(tmp_path, model).play(game_data(gold=1), batch())


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("health: int", "health: str", "cannot be of type str"),
        ("health: int", "health: int = 5", "state starts at zero"),
        ("health: int", "health: 'Trial'", "contains itself"),
        ("health: int", "health: Pool[int]", "needs a size"),
        ("health: int", "health: Pool[int] = capacity(10**9)", "larger than 16 MB"),
        ("health: int", "health: Pool[Stream] = capacity(2)", "which nothing seeds"),
        ("health: int", "health: Stream = metric()", "must be a number"),
        ("health: int", "time: int", "must be of type float"),
        ("health: int", "health = metric()", "needs a type"),
        ("health: int", "health: int; health: float", "declared twice"),
        ("health: int", "finish: bool", "also the name of a method"),
        ("health: int", "player: int", "is the simulated Player"),
        ("health: int", "luck: Stream = given()", "seeded for each run"),
        ("health: int", "health: list[Game]", r"of type list\[Game\]"),
        ("gold: int", "import sys; sys.exit()", "does not load: SystemExit"),
        ("gold: int", "gold: int = given()", "is game data"),
        ("gold: int", "gold: Formula[int]", "formula"),
        ("gold: int", "gold: int = = 3", "invalid syntax"),
        ("gold: int", "gold: Nowhere", "name 'Nowhere' is not defined"),
    ],
)
def test_a_bad_declaration_is_refused_at_its_line(tmp_path, old, new, words):
    with pytest.raises(BalanceLabError, match=words) as caught:
        runner_for(tmp_path, TEMPLATE.format(statement="pass").replace(old, new))
    assert caught.value.line == line_of(tmp_path, new) - (words == "contains itself")
