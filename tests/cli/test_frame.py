import ast
import json
import os
import re
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import jsonschema
import pytest

import balance_lab as package
from balance_lab.cli import progress
from balance_lab.cli.terminal_monitor import TerminalMonitor
from balance_lab.jobs.request import COMMON_OPTIONS
from balance_lab.jobs.table import COMMANDS
from balance_lab.results.schema import shipped_schema
from balance_lab.shell import shell_word
from balance_lab.views.blocks import Table, View
from balance_lab.views.console import make_console
from balance_lab.views.render.terminal import print_view
from tests.cli.running import balance_lab
from tests.cli.toy import toy


@pytest.fixture(autouse=True)
def game(write_files, monkeypatch):
    root = write_files({"project.godot": ""})
    monkeypatch.setenv("BALANCE_LAB_PROJECT_ROOT", str(root))
    return root


@pytest.fixture
def start(repository):
    def popen(*arguments, **variables):
        return subprocess.Popen(
            [sys.executable, *arguments],
            cwd=repository,
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    return popen


@pytest.mark.parametrize(
    "line",
    [
        "--json --seed 0 --jobs 3 --set a --set b toy echo",
        "toy echo --json --seed=0 --jobs 3 --set a --set b",
        "--seed 5 --set a toy --json --jobs 3 echo --set b --seed 0",
    ],
)
def test_common_options_work_before_and_after_the_command(line):
    ran = toy(line)
    assert {"seed": 0, "jobs": 3, "set": ["a", "b"]}.items() <= json.loads(ran.out).items()
    assert (ran.code, ran.err) == (0, "noise from a model\n")


def test_a_result_chooses_the_exit_code_and_is_still_printed():
    ran = toy("--json toy echo --runs 13")
    assert (ran.code, json.loads(ran.out)["runs"]) == (1, 13)


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("", 2, "missing command"),
        ("fial", 2, "unknown command 'fial'"),
        ("toy ecko", 2, "unknown command 'toy ecko'"),
        ("fail run --set a=1", 2, "fail takes no what-if"),
        ("fail exit", 3, "unexpected SystemExit"),
        ("fail socket", 2, "Broken pipe"),
        ("toy", 2, "missing command"),
        ("toy echo --levle 1", 2, "--level"),
        ("toy echo --runs 0", 2, "--runs"),
        ("toy echo --seed x", 2, "--seed"),
        ("toy echo --seed -1", 2, "the seed must be"),
        ("toy echo --jobs 0", 2, "jobs must be"),
        ("toy echo --runner fast", 2, "kernel"),
        ("toy echo --project nowhere", 2, "is not a folder"),
        ("fail run", 3, "it broke"),
        ("fail bug", 3, "unexpected KeyError"),
    ],
)
def test_a_failure_is_one_json_document_and_no_traceback(line, code, words):
    ran = toy(line, "--json")
    assert ran.code == ran.document["error"]["exit_code"] == code
    assert words in ran.document["error"]["message"]
    assert words in ran.err
    assert "Traceback" not in ran.err


def test_without_json_an_error_reads_like_a_compilers():
    ran = toy("fail run")
    assert (ran.out, ran.err) == ("", "error: bot.gd:3: it broke\n")


def test_out_saves_the_printed_bytes_and_keeps_other_records(game):
    out = game / "a b" / "results"
    ran = toy("--json toy echo --out", out)
    assert (out / "toy_echo.json").read_bytes() == ran.out.encode()
    meta = json.loads((out / "meta.json").read_bytes())
    jsonschema.validate(meta, shipped_schema("meta"))
    meta["results"]["other.json"] = meta["results"]["toy_echo.json"]
    (out / "meta.json").write_text(json.dumps(meta))
    toy("toy echo --runs 2 --out", out)
    records = json.loads((out / "meta.json").read_bytes())["results"]
    assert [one["arguments"][0] for one in records.values()] == ["toy", "--json"]


def test_out_is_refused_before_the_work_and_harms_nothing(game):
    (game / "meta.json").write_text('{"mine": 1}')
    for out, words in [(game, "will not replace"), (game / "meta.json", "not a folder")]:
        ran = toy("fail run --out", out)
        assert ran.code == 2
        assert words in ran.err
    assert (game / "meta.json").read_text() == '{"mine": 1}'


def test_users_text_is_never_markup(capsys):
    name = "[/red][b]:smile:\x1b[2J"
    console = make_console()
    print_view(View(title=name, proposal=[Table([name], [[name]])]), console)
    console.print(name)
    assert capsys.readouterr().out.count("[/red][b]:smile:\\x1b[2J") == 4


def test_help_is_grouped_by_task_in_order():
    text = toy("--help").out
    places = [text.index(f"\n{title}:") for title in ("Start here", "Look closer", "Check")]
    assert places == sorted(places)
    assert list(COMMANDS)[:5] == ["init", "simulate", "tune", "serve", "gate"]
    assert toy("--version").out == f"balance_lab {package.__version__}\n"


def test_every_command_has_a_plain_help():
    for one in COMMANDS.values():
        ran = balance_lab(*one.name.split(), "--help")
        assert ran.out.startswith(f"Usage: balance_lab {one.name} ")
        assert not re.search(r"[<{]\w+[>}]|None", ran.out)
        shown = set(re.findall(r"^  (--[\w-]+)", ran.out.partition("Common options")[2], re.M))
        assert shown | set(one.ignores) == {option.flag for option in COMMON_OPTIONS}
        assert not shown & set(one.ignores)


def test_an_option_that_a_command_does_not_use_is_named():
    ran = balance_lab("--seed", "0", "inspect", "--save-runs", "--scheduler", "none", "--json")
    assert ran.code == 0
    assert ran.err == "warning: inspect does not use --seed, --scheduler, --save-runs\n"


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("C:\\Jeux\\é", "C:\\Jeux\\é"),
        ("R&D", '"R&D"'),
        ("a.tres::waves[1].hp=3", '"a.tres::waves[1].hp=3"'),
        ("my game\\", '"my game\\\\"'),
        ('say "hi"', '"say \\"hi\\""'),
        ("", '""'),
    ],
)
def test_a_word_is_quoted_for_windows(word, quoted, monkeypatch):
    monkeypatch.setattr("balance_lab.shell.sys", SimpleNamespace(platform="win32"))
    assert shell_word(word) == quoted


def test_help_imports_nothing_heavy(start):
    process = start("-X", "importtime", "-m", "balance_lab", "--help")
    imported = {
        line.split("|")[-1].strip() for line in process.communicate()[1].decode().split("\n")
    }
    assert process.returncode == 0
    assert "typer" in imported
    assert not imported & {"numba", "numpy", "scipy", "jsonschema", "lark", "rich"}


def test_an_ascii_console_loses_nothing(start):
    arguments = ("-m", "tests.cli.toy", "toy", "echo", "--level", "森")
    process = start(*arguments, PYTHONIOENCODING="ascii")
    assert b"\\u68ee" in process.communicate()[0]
    assert process.returncode == 0


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_closes_the_lab_and_exits_130(start, stop):
    process = start("-m", "tests.cli.toy", "--json", "wait")
    assert process.stderr.readline() == b"ready\n"
    process.send_signal(stop)
    out, err = process.communicate(timeout=30)
    assert (process.returncode, err) == (130, b"closed\nerror: interrupted\n")
    assert json.loads(out)["error"]["message"] == "interrupted"


@pytest.mark.parametrize("how", ["callback", "import", "caught"])
def test_an_interrupt_that_python_drops_still_stops_the_command(start, how):
    process = start("-m", "tests.cli.toy", "swallow", how)
    out, err = process.communicate(timeout=30)
    assert (process.returncode, out, err.strip()) == (130, b"", b"error: interrupted")


def test_a_closed_stderr_changes_no_exit_code(start):
    process = start("-m", "tests.cli.toy", "fail", "run", "--seed", "1")
    process.stderr.close()
    assert process.wait() == 3


def test_a_reader_that_leaves_changes_no_exit_code(start):
    process = start("-m", "tests.cli.toy", "toy", "echo", "--level", "1", PYTHONUNBUFFERED="")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_log_gets_an_estimate_now_and_then(capsys, monkeypatch):
    clock = iter([0, 0, 500, 510, 540])
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    with TerminalMonitor(holds_notices=True).task("Playing", 1000) as advance:
        for _ in range(4):
            advance(100)
    assert capsys.readouterr() == (
        "",
        "Playing: 300 of 1,000, about 0:01:10 left\nPlaying: 400 of 1,000, about 0:02:00 left\n",
    )


def test_a_log_gets_the_phase_when_nothing_advances(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LOG_INTERVAL", 0.01)
    monitor, said = TerminalMonitor(holds_notices=True), ""
    with monitor.task("Playing", 1000), monitor.task("Importing"):
        for _ in range(1000):
            time.sleep(0.01)
            if "Playing: Importing: at work, 0:00:0" in (said := said + capsys.readouterr().err):
                return
    pytest.fail(said)


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    with TerminalMonitor(holds_notices=True).task("[/Playing]", 10) as advance:
        advance(4)
    out, err = capsys.readouterr()
    assert out == ""
    assert "[/Playing]" in err
    assert "left" in err


def test_every_public_name_resolves_and_is_known_to_type_checkers(repository):
    tree = ast.parse((repository / "balance_lab/__init__.py").read_bytes())
    typed = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias)} - {None}
    assert typed == set(package.__all__)
    assert all(callable(getattr(package, name)) for name in package.__all__)


def test_numpy_takes_no_cores_of_its_own(repository):
    code = (
        "from balance_lab.cli import main, program\n"
        "def threads(words):\n"
        "    import numpy, threadpoolctl\n"
        "    pools = threadpoolctl.ThreadpoolController().select(internal_api='openblas')\n"
        "    print({one['num_threads'] for one in pools.info()} - {1})\n"
        "program.run = threads\n"
        "main.main()"
    )
    env = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    ran = subprocess.run([sys.executable, "-c", code], cwd=repository, env=env, capture_output=True)
    assert ran.stdout.strip() == b"set()", ran.stderr
