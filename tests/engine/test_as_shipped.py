"""A headless run plays as a release build does in a window, or says that it may not."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.godot import private_environment
from tests.cli.running import balance_lab
from tests.engine.playing import batch_of, data_of, table

# The one line of each script's `act`, and the notice that it earns.
HABITS = {
    "hurry": ("Engine.time_scale = 8.0", "TIME_SCALE"),
    "hit_stop": ("Engine.time_scale = 0.5", None),
    "cap": ("Engine.max_fps = 30", "FRAME_RATE_CAPPED"),
    "seeded": ("seed(7)", "FIXED_SEED"),
    "clock": ("var _now := Time.get_ticks_msec()", "REAL_CLOCK"),
    "draws": ("assert([1].pop_back())", "ASSERT_HAS_EFFECT"),
    "lists": ('var _end := ".remap" if OS.has_feature("template") else ""', "DEBUG_BUILD"),
    "server": ('var _serves := DisplayServer.get_name() == "headless"', "NOT_RENDERED"),
}


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    root = tmp_path_factory.mktemp("engine") / "shipped"
    shutil.copytree(Path(__file__).parent / "shipped", root)
    (root / "habits").mkdir()
    for name, (line, _) in HABITS.items():
        (root / "habits" / f"{name}.gd").write_text(f"static func act():\n\t{line}\n")
    (root / "bare_loop.gd").write_text("class_name BareLoop\nextends MainLoop\n")
    return root


def metrics_of(outcomes):
    """What every run reported alike."""
    assert outcomes.failures == {}
    own = {name: set(column) for name, column in outcomes.metrics.items()}
    return {name: value for name, (value,) in own.items() if "interrupt" not in name}


def with_setting(root, line):
    settings = (root / "project.godot").read_bytes()
    return data_of(root, {"project.godot": settings + f"\n[application]\n{line}\n".encode()})


@pytest.mark.parametrize("fps", [60, 144])
def test_notifiers_enablers_and_drawn_frames_come_as_in_a_window(runner, shipped, screen, fps):
    engine, data, batch = runner("sights.gd", fps=fps), data_of(shipped), batch_of("any", [fps])
    seen, headless = engine.watch(data, batch), engine.tell(data, batch)
    assert metrics_of(headless.outcomes) == metrics_of(seen.outcomes)

    def frames(story):
        """The order within a frame is the renderer's own in 3D."""
        flat = [note for note in story.notes if "solid" not in note[1]]
        return flat, sorted(note for note in story.notes if "solid" in note[1])

    assert frames(headless) == frames(seen)
    told = {text.rstrip("0123456789") for _, text in seen.notes}
    for kind in ("plain", "turned", "clipped", "following", "solid"):
        assert {f"entered {kind}", f"exited {kind}"} <= told


def test_the_window_particles_and_picking_are_as_in_a_window(runner, shipped, screen):
    engine, data, batch = runner("window.gd"), data_of(shipped), batch_of("any", [1])
    seen = engine.watch(data, batch).notes
    assert engine.tell(data, batch).notes == seen
    assert len(seen) == 6
    assert "window (640, 400), view [P: (0.0, 0.0), S: (320.0, 200.0)]" in seen[0]


def test_features_and_settings_are_those_of_a_release(runner, shipped):
    engine = runner("bot.gd", fps=50)
    wanted = {"gold": 100, "lives": 3, "hp": 500, "price": 30, "built_in": 3}
    wanted |= {"loose_file": 1, "fps": 50, "own_method": 1}
    wanted |= {"monitor": 50, "refresh": 50, "screen": 640, "windowed": 1}
    assert metrics_of(engine.play(data_of(shipped), batch_of("release", [1]))) == wanted
    richer = (shipped / "rules.gd").read_bytes().replace(b"100", b"120")
    what_if = engine.play(data_of(shipped, {"rules.gd": richer}), batch_of("release", [1]))
    assert metrics_of(what_if) == wanted | {"gold": 120}


@pytest.mark.parametrize("fps", [60, 144])
def test_no_input_outlives_its_run(runner, shipped, fps):
    played = runner("bot.gd", fps=fps).play(data_of(shipped), batch_of("controls", range(4)))
    left = metrics_of(played)
    assert left == dict.fromkeys(left, 0)


def test_navigation_and_loading_take_the_same_ticks_however_fast_the_machine(runner, shipped):
    engine, data = runner("bot.gd"), data_of(shipped)
    quick = metrics_of(engine.play(data, batch_of("chase", range(20), delay=0)))
    assert metrics_of(engine.play(data, batch_of("chase", [1], delay=30))) == quick
    loaded = 3  # ResourceLoader.THREAD_LOAD_LOADED
    assert [quick[key] for key in ("baked", "served", "threaded", "loading")] == [0, 0, 0, loaded]


def test_a_sounds_position_follows_the_time_of_play(runner, shipped):
    positions = metrics_of(runner("bot.gd").play(data_of(shipped), batch_of("song", [1, 2])))
    assert positions == pytest.approx({"plain": 1.5, "loop": 0.5, "sought": 0.75}, abs=1.5 / 60)


def test_a_video_with_sound_ends_after_its_length(runner, shipped, godot, screen, write_files):
    settings = "[display]\nwindow/size/viewport_width=64\nwindow/size/viewport_height=64\n"
    studio = write_files({"project.godot": settings, "blank.gd": "extends SceneTree\n"})
    film = str(studio / "two_seconds.ogv")
    command = [godot, "--path", studio, "--script", "blank.gd", "--rendering-driver", "opengl3"]
    command += ["--write-movie", film, "--fixed-fps", "30", "--quit-after", "60"]
    subprocess.run(command, env=private_environment(studio / "home"), check=True, timeout=120)
    played = runner("bot.gd").play(data_of(shipped), batch_of("film", [1, 2], file=film))
    assert metrics_of(played) == pytest.approx({"ended": 2}, abs=2 / 30)


def test_the_games_own_main_loop_runs_and_is_new_for_each_run(runner, shipped):
    data, batch = with_setting(shipped, 'run/main_loop_type="PoisonLoop"'), batch_of("any", [1, 2])
    reset = runner("poisoned.gd").play(data, batch)
    assert metrics_of(reset) == {"before": 1, "taken": 60, "doses": 5}
    assert table(runner("poisoned.gd", isolation="process").play(data, batch)) == table(reset)


def test_a_main_loop_with_no_tree_is_refused(runner, shipped):
    data = with_setting(shipped, 'run/main_loop_type="BareLoop"')
    with pytest.raises(BalanceLabError, match="main loop, BareLoop, is not"):
        runner("bot.gd").play(data, batch_of("release", [1]))


def test_a_habit_is_noticed_once_a_run_has_loaded_it_and_also_from_stored_runs(runner, shipped):
    data, order = data_of(shipped), sorted(HABITS, key=lambda name: bool(HABITS[name][1]))
    for _ in ("played", "stored"):
        engine, earned = runner("bot.gd"), set()
        for name in order:
            assert not engine.play(data, batch_of("loads", [1], script=name)).failures
            earned |= {HABITS[name][1]} - {None}
            notices = {one["code"]: one for one in engine.notices(data)}
            assert notices.keys() == earned
        for name, (_, code) in HABITS.items():
            if code not in (None, "FRAME_RATE_CAPPED"):
                assert f"res://habits/{name}.gd:2" in notices[code]["message"]


@pytest.mark.filterwarnings("error::UserWarning")
def test_robustness_tries_other_frame_rates_and_such_a_run_can_be_replayed(godot, shipped):
    def robustness(*levels):
        chosen = [word for level in levels for word in ("--level", level)]
        return ["--project", shipped, "simulate", "--jobs", 1, "--robustness", *chosen]

    result = balance_lab("--json", *robustness("per_frame", "per_tick", "fragile")).document
    shifts = result["robustness"]["frame_rates"]["shifts"]
    moved = {(one["session_id"], one["fps"]): one for one in shifts if one["beyond_luck"]}
    assert moved.keys() == {("per_frame", 30), ("per_frame", 144)}
    assert moved["per_frame", 30]["shifted_win_rate"] == pytest.approx(6 / 15, abs=0.15)
    assert moved["per_frame", 144]["shifted_win_rate"] == 1
    assert "per_tick" not in {one["session_id"] for one in shifts}
    assert result["total_runs"] == 3 * 60 * 5

    (broken,) = result["unfinished"]
    replayed = balance_lab("--json", *shlex.split(broken["replay"])[1:], "--project", shipped)
    assert "healed too often" in replayed.document["failure"]["message"]

    capped = balance_lab(*robustness("capped")).out
    assert "At 30 fps no verdict flips" in capped
    assert "144 fps was not played" in capped
    assert "FRAME_RATE_CAPPED" not in capped
