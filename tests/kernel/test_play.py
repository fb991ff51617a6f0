import dataclasses

import numpy as np
import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.runtime import rng
from balance_lab.runners.base import Status
from balance_lab.runners.seeds import stream_seed
from tests.kernel.support import batch, game_data, line_of, runner_for

RAID = """
class Element(IntEnum):
    FIRE = 0
    DARK_ICE = 1

class Foe(Data):
    hp: int
    element: Element
    armor: float = 0.5
    becomes: "Foe | None"

class Level(Data):
    foes: Table[Foe]
    loot: Table[float]

class Game(Data):
    foes: Table[Foe]
    levels: Table[Level]
    sides: int

class Fighter(Record):
    kind: Foe
    hp: int

class Raid(Run):
    level: Level = given()
    allies: Pool[Foe] = given([], capacity=3)
    health: int = carried(100)
    time: float
    grade: int
    dice: Stream
    fighters: Pool[Fighter] = capacity(8)
    first_roll: int = metric()
    total_hp: float = metric()
    ally_hp: int = metric()
    last_foe: Foe = tag()
    element: Element = tag()

@kernel
def is_dead(fighter):
    return fighter.hp <= 0

@kernel
def enlist(run, kind):
    fighter = run.fighters.add()
    fighter.kind = kind
    fighter.hp = kind.hp
    run.total_hp += kind.hp * kind.armor

@kernel
def start(game, run):
    run.first_roll = run.dice.randi_range(1, game.sides)
    for kind in run.level.foes:
        enlist(run, kind)
        if kind.becomes is not None:
            enlist(run, kind.becomes)
    for ally in run.allies:
        if ally in game.foes and ally != game.foes[0] and not ally.becomes:
            run.ally_hp += ally.hp

@kernel
def step(game, run):
    run.time += 0.5
    target = run.fighters[0]
    target.hp -= run.dice.randi_range(1, game.sides)
    run.last_foe = target.kind
    run.element = target.kind.element
    note(f"{target.kind} is at {target.hp:.1f}")
    run.health -= 1
    run.fighters.remove_if(is_dead)
    if not run.fighters:
        run.grade = 2
        run.finish(True)
    if run.health <= 0:
        run.finish(False)

MODEL = Model(Game, Raid, start=start, step=step, max_steps=50)
"""

FOES = {
    "slime": {"hp": 4, "element": "fire", "armor": 1, "becomes": "wisp"},
    "wisp": {"hp": 3.0, "element": "Dark Ice", "becomes": None},
}


def raid_data(sides=6, foes=FOES):
    levels = {"1": {"foes": ["slime", "wisp"], "loot": [1, 2.5]}}
    return game_data({"foes": foes, "levels": levels}, sides=sides)


@pytest.fixture(scope="module")
def raid(tmp_path_factory):
    return runner_for(tmp_path_factory.mktemp("raid"), RAID)


def test_a_run_with_one_sided_dice_goes_as_worked_out_by_hand(raid):
    outcomes = raid.play(raid_data(sides=1), batch(3, allies=["wisp", "slime", "wisp"]))
    assert outcomes.won.all()
    assert outcomes.time.tolist() == [(4 + 3 + 3) * 0.5] * 3
    assert outcomes.grade.tolist() == [2] * 3
    assert outcomes.metrics["total_hp"][0] == 4 * 1 + 3 * 0.5 + 3 * 0.5
    assert outcomes.metrics["ally_hp"][0] == 6
    assert (outcomes.tags["last_foe"][0], outcomes.tags["element"][0]) == ("wisp", "dark_ice")


def test_a_stream_is_seeded_by_the_run_and_its_purpose(raid):
    rows = batch(50)
    generators = [rng.Generator(stream_seed(int(seed), "dice")) for seed in rows.seeds]
    expected = [rng.randi_range(generator, 1, 1000) for generator in generators]
    assert raid.play(raid_data(sides=1000), rows).metrics["first_roll"].tolist() == expected


def test_two_runs_chain_through_carried_state(raid):
    data, rows = raid_data(sides=1), batch(4)
    first = raid.play(
        data, dataclasses.replace(rows, columns={"health": np.array([30, 21, 15, 5])})
    )
    second = raid.play(data, dataclasses.replace(batch(4, first=4), columns=first.carry))
    assert first.carry["health"].tolist() == [20, 11, 5, 0]
    assert second.carry["health"].tolist() == [10, 1, 0, -1]
    assert second.won.tolist() == [True, True, False, False]


def test_results_depend_on_neither_threads_nor_neighbours(raid, tmp_path):
    data, done = raid_data(), []
    together = raid.play(data, batch(5000), done.append)
    alone = runner_for(tmp_path, RAID, jobs=1).play(data, batch(100, first=4000))
    assert len(set(alone.time)) > 2
    assert together.time[4000:4100].tolist() == alone.time.tolist()
    assert sum(done) == 5000


def test_the_step_limit_is_not_a_loss(raid):
    foes = {**FOES, "wisp": {**FOES["wisp"], "hp": 1000}}
    assert raid.play(raid_data(foes=foes), batch()).status.tolist() == [Status.TIMED_OUT]


def test_an_empty_batch_gives_empty_outcomes(raid):
    assert len(raid.play(raid_data(), batch(0))) == 0


def test_a_replay_tells_the_same_run(raid):
    story = raid.tell(raid_data(sides=1), batch())
    assert story.notes[0] == (0.5, "slime is at 3.0")
    assert story.notes[-1] == (5.0, "wisp is at 0.0")


def test_a_number_that_the_game_lacks_is_listed_as_a_fallback(tmp_path):
    (fallback,) = runner_for(tmp_path, RAID).fallbacks(raid_data())
    assert (fallback.address, fallback.value) == ("res://game.json::foes.wisp.armor", 0.5)
    assert (fallback.file, fallback.line) == ("model.py", line_of(tmp_path, "armor: float"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"hp": 2.5}, "foes.wisp.hp is 2.5, but the model's Foe.hp is of type int"),
        ({"hp": "many"}, "is 'many'"),
        ({"hp": None}, "has a null"),
        ({"hp": [1]}, "is a whole array"),
        ({"element": "fier"}, "Did you mean 'FIRE'"),
        ({"becomes": "slim"}, "Did you mean 'slime'"),
    ],
)
def test_game_data_that_does_not_fit_is_refused(raid, change, words):
    with pytest.raises(BalanceLabError, match=words) as caught:
        raid.play(raid_data(foes={**FOES, "wisp": {**FOES["wisp"], **change}}), batch())
    assert caught.value.file == "res://game.json"


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"helth": 3}, "Did you mean 'health'"),
        ({"health": 1.5}, "the input 'health' is 1.5"),
        ({"allies": ["wisp"] * 4}, "at most 3"),
        ({"level": "9"}, "no catalog has a Level with that id"),
    ],
)
def test_inputs_that_do_not_fit_are_refused(raid, inputs, words):
    with pytest.raises(BalanceLabError, match=words):
        raid.play(raid_data(), batch(**inputs))


def test_an_unbound_parameter_points_at_its_line(tmp_path):
    data = raid_data()
    data.params["side"] = data.params.pop("sides")
    with pytest.raises(BalanceLabError, match=r"(?s)Game.sides is not bound.*'side'") as caught:
        runner_for(tmp_path, RAID).play(data, batch())
    assert caught.value.line == line_of(tmp_path, "sides: int")


SPARSE = """
class Mode(Data):
    scale: float

@kernel
def unarmored(damage):
    return damage

class Game(Data):
    modes: Table[Mode] = optional()
    old_modes: Table[Mode] = optional()
    dealt: Formula[float] = formula(unarmored, damage=float)

class Trial(Run):
    mode: Mode | None = given()
    damage: float = metric()

@kernel
def start(game, run):
    run.damage = game.dealt(3.0) * (run.mode.scale if run.mode else 1.0) + len(game.modes)

@kernel
def step(game, run):
    run.finish(True)

MODEL = Model(Game, Trial, start=start, step=step)
"""


def test_a_game_may_lack_what_the_model_marks_optional(tmp_path):
    runner = runner_for(tmp_path, SPARSE)
    assert runner.play(game_data(), batch()).metrics["damage"][0] == 3
    assert [value.address for value in runner.fallbacks(game_data())] == ["dealt"]
    with_modes = game_data({"modes": {"campaign": {"scale": 2}}})
    assert runner.play(with_modes, batch()).metrics["damage"][0] == 3 * 2 + 1
    with pytest.raises(BalanceLabError, match="no catalog has a Mode"):
        runner.play(game_data(), batch(mode="endless"))


def test_an_id_in_two_catalogs_is_not_guessed(tmp_path):
    rows = {"campaign": {"scale": 2}}
    with pytest.raises(BalanceLabError, match="two different Mode rows"):
        runner_for(tmp_path, SPARSE).play(game_data({"modes": rows, "old_modes": rows}), batch())


PARTY = """
class Game(Data):
    pass

class Fight(Run):
    health: Pool[float] = carried([10, 20], capacity=4)

@kernel
def start(game, run):
    pass

@kernel
def step(game, run):
    for index in range(len(run.health)):
        run.health[index] /= 2
    run.finish(True)

MODEL = Model(Game, Fight, start=start, step=step)
"""


def test_a_pool_of_numbers_is_carried_as_one_column(tmp_path):
    runner, data = runner_for(tmp_path, PARTY), game_data()
    first = runner.play(data, batch(3))
    second = runner.play(data, dataclasses.replace(batch(3), columns=first.carry))
    assert second.carry["health"].tolist() == [[2.5, 5.0]] * 3
    with pytest.raises(BalanceLabError, match="holds values"):
        runner.play(data, dataclasses.replace(batch(3), columns={"health": np.ones((3, 5))}))
