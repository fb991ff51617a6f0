"""Every command, and its group in `--help`. Nothing heavy is imported until one runs."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from balance_lab.errors import BalanceLabError, RunError
from balance_lab.jobs.command import Command, Parameter, Result

START, EDIT, PLAY, LONG, TRY, MAKE, TRUST, SHARE = _GROUPS = (
    "Start here",
    "Read and edit numbers",
    "Look closer",
    "Play the long game",
    "Try changes",
    "Generate",
    "Check",
    "Keep and share",
)

# What a command ignores if it plays nothing, if it also takes no what-if, and if it opens no game.
PLAY_OPTIONS = ("--seed", "--jobs", "--runner", "--godot", "--scheduler", "--save-runs")
WHAT_IF_OPTIONS = ("--set", *PLAY_OPTIONS)
GAME_OPTIONS = ("--project", *WHAT_IF_OPTIONS)

_texts = partial(Parameter, type=list[str])
_switch = partial(Parameter, type=bool, default=False)
_write = partial(_switch, "write", "--write")
_of_cells = partial(Parameter, type=list[str], heading="Choosing cells")
_runs = partial(_of_cells, "runs", "--runs N", type=int)

LEVELS = _of_cells("levels", "--level ID", "Only this level. Repeatable.")
STYLES = _of_cells("styles", "--style NAME", "Only this style of player. Repeatable.")
INPUTS = _of_cells("inputs", "--input NAME", "Only this input, such as touch. Repeatable.")
LOADOUTS = _of_cells(
    "loadouts", "--loadout NAME", "This loadout, not each level's own. Repeatable."
)
CELLS = (LEVELS, STYLES, INPUTS, LOADOUTS)
RUNS = _runs("Runs for each cell. Default: the plan's.", limits=(1, 10_000_000))
RULE = Parameter(
    "rule",
    "--rule fixed|sequential",
    "Play all the runs, or stop as soon as it is decided. Default: the plan's.",
)
PRECISION = Parameter(
    "precision",
    "--precision RATE",
    "Play until each interval is this narrow on either side.",
    float,
)
KNOBS = _texts(
    "knobs",
    "--knob KNOB",
    'A knob of the plan, an address or a group. With a range: "NAME=LOW:HIGH:STEP". Repeatable.',
)
ON = _texts(
    "on",
    "--on SUBJECT",
    "What to measure: matrix, modes, career, population or choices. Default: matrix. Repeatable.",
)
WRITE_CONFIRMED = _write("Save it to the game, if it is confirmed.")
BUDGET = Parameter("budget", "--budget RUNS", "The most runs of a search. Default: no limit.", int)
MAP_SEED = Parameter("seed", "[SEED]", "Text or a number. Default: that of --seed.")
FILE_NAME = Parameter("name", "--name FILE", "The new file's name.")
SAVED_FOLDER = Parameter("folder", "DIR", "A folder that --out saved to.", Path)
KEPT = Parameter("number", "NUMBER", "The result's number, from history list.", int)
ARCHIVE = Parameter("archive", "ARCHIVE", "The .zip file.", Path)


def _exit_code(result: Result, check: str | None = None, *, broke: bool = False) -> int:
    """1 unless the result's field `check` is true. A broken run outranks that."""
    if broke or any(entry["status"] == "broken" for entry in result.get("unfinished", ())):
        return RunError.exit_code
    return 1 if check and not result[check] else 0


def _gate_exit_code(result: Result) -> int:
    broke = any(one["name"] == "errors" and one["status"] == "failed" for one in result["checks"])
    return RunError.exit_code if broke else int(not result["passed"])


def _archive_exit_code(result: Result) -> int:
    return 0 if result["passed"] else BalanceLabError.exit_code


def _gate_files(result: Result) -> Mapping[str, bytes]:
    from balance_lab.views.show import gate_files

    return gate_files(result)


def _curve_files(result: Result) -> Mapping[str, bytes]:
    from balance_lab.views.show import curve_files

    return curve_files(result)


def _map_files(result: Result) -> Mapping[str, bytes]:
    from balance_lab.views.show import map_files

    return map_files(result)


def _of_replayed_cell(name: str, metavar: str, text: str) -> Parameter:
    """It repeats only so that a second value is refused, and not dropped."""

    def only(given: list[str]) -> str:
        if len(set(given)) > 1:
            raise BalanceLabError(f"this plays one run, so it takes one --{name}")
        return given[0]

    return _of_cells(name, f"--{name} {metavar}", text, convert=only)


ONE_CELL = (
    _of_replayed_cell("level", "ID", "Its level. Default: the plan's first."),
    _of_replayed_cell("style", "NAME", "Its style of player. Default: average."),
    _of_replayed_cell("input", "NAME", "Its input. Default: the plan's first."),
    _of_replayed_cell("loadout", "NAME", "Its loadout. Default: the level's own."),
    _of_cells("mode", "--mode KEY", "Its mode.", type=str, default="campaign"),
)


def _knob_values(text: str) -> dict[str, float]:
    try:
        pairs = (part.rpartition("=") for part in text.split(","))
        return {name.strip(): float(value) for name, _, value in pairs}
    except ValueError:
        hint = "Write KNOB=VALUE, with commas between knobs: enemy_hp=1.2,barricade=130"
        raise BalanceLabError(f"cannot read '{text}'", hint=hint) from None


_ROWS = (
    Command(
        "init",
        START,
        "Write a first plan and audit for your game, and draft a bot. Never overwrites.",
        [
            Parameter(
                "model",
                "--model NAME",
                "Also copy a built-in model, such as card_battle, and propose its bindings.",
            ),
            Parameter(
                "example",
                "--example NAME",
                "Lay out an example, such as lane_defense, in the folder NAME or in --project.",
            ),
            _switch("maps", "--maps", "Only add the map generators, as addons/balance_lab_maps/."),
            _switch("no_trial", "--no-trial", "Draft the bot without running the game."),
            _switch("dock", "--dock", "Only add the Godot editor's dock, as addons/balance_lab/."),
        ],
        "balance_lab.scaffold.init:init",
        ignores=[one for one in WHAT_IF_OPTIONS if one != "--godot"],
        writes=True,
    ),
    Command(
        "inspect",
        EDIT,
        "Show the game's numbers, with their addresses. Needs no plan and no Godot.",
        [
            _texts(
                "targets",
                "[TARGET]...",
                "A file or an address to list whole. A folder, a pattern or a table to survey.",
            ),
            _switch("in_full", "--all", "Show every value, and not a page or two."),
        ],
        ignores=PLAY_OPTIONS,
    ),
    Command(
        "set",
        EDIT,
        "Change values in the game's files: all of them, or none.",
        [
            _texts(
                "values",
                "ADDRESS=VALUE...",
                "For example data/goblin.tres::hp=30, or for a group 'data/*.tres::hp*=0.9'",
            )
        ],
        "balance_lab:set_values",
        ignores=WHAT_IF_OPTIONS,
        writes=True,
    ),
    Command(
        "curve",
        EDIT,
        "Plot a formula over a range of its arguments, today and with --set.",
        [
            Parameter("formula", "FORMULA", "Its address, its name in the plan, or a Curve."),
            _texts(
                "args",
                "--arg NAME=VALUES",
                "LOW:HIGH[:STEP], a value, or A,B,C. The longest is the x axis. Repeatable.",
            ),
        ],
        ignores=[flag for flag in PLAY_OPTIONS if flag != "--seed"],
        files=_curve_files,
    ),
    Command(
        "params export",
        EDIT,
        "Write the game's numbers as a spreadsheet.",
        [
            Parameter("file", "FILE", "The .xlsx or CSV file to write.", Path),
            _texts("targets", "[TARGET]...", "Only these, as in inspect."),
            _switch(
                "tables", "--tables", "In CSV too, a row for each item and not for each value."
            ),
        ],
        "balance_lab.editing.params:export_params",
        ignores=PLAY_OPTIONS,
    ),
    Command(
        "params import",
        EDIT,
        "Show what a sheet would change in the game, and with --write change it.",
        [
            Parameter("file", "FILE", "The .xlsx or CSV file to read.", Path),
            _write("Save the changes to the game."),
        ],
        "balance_lab.editing.params:import_params",
        ignores=WHAT_IF_OPTIONS,
        writes=True,
    ),
    Command(
        "simulate",
        START,
        "Play every level with every kind of player, and judge each against its band.",
        [
            *CELLS,
            RUNS,
            RULE,
            PRECISION,
            _switch(
                "robustness",
                "--robustness",
                "Also play with reactions 20% faster and slower, and the real game at 30 and 144 "
                "fps. List the verdicts that flip.",
            ),
            Parameter(
                "group_by",
                "--group-by TAG",
                "Give a win rate for each value of this tag, such as a world's seed.",
            ),
        ],
        exit_code=_exit_code,
    ),
    Command(
        "train",
        PLAY,
        "Let players learn the game's choices, and save them in balance/players.json.",
        [
            LEVELS,
            LOADOUTS,
            _runs("The most runs of all. Default: the plan's, or else 3,000 (12,000 on a model)."),
            _switch(
                "resume", "--resume", "Go on from an interrupted training, or the saved players."
            ),
        ],
        exit_code=_exit_code,
        writes=True,
    ),
    Command(
        "mode",
        LONG,
        "Judge one mode of the game, such as endless, and what it pays a minute.",
        [Parameter("key", "KEY", "One of the plan's modes."), *CELLS, RUNS, RULE, PRECISION],
        exit_code=_exit_code,
    ),
    Command(
        "replay",
        PLAY,
        "Tell one run of one cell as a timeline.",
        [
            Parameter(
                "run",
                "--run WHICH",
                "worst, median, best, min:METRIC, max:METRIC or a run's number.",
                str,
                "median",
            ),
            _switch("watch", "--watch", "Show the run in a window. Needs --runner engine."),
            *ONE_CELL,
            _runs("Runs to pick it among. Default: the plan's."),
            Parameter(
                "phase", "--phase NAME", "Whose seeds: signoff, search or confirm.", str, "signoff"
            ),
            Parameter(
                "reaction_scale",
                "--reaction-scale X",
                "Multiply reaction times, as simulate --robustness does.",
                float,
                1.0,
            ),
            Parameter("fps", "--fps N", "Play the real game at another frame rate.", int),
        ],
        exit_code=lambda result: _exit_code(result, broke=result["status"] == "broken"),
    ),
    Command(
        "profile",
        PLAY,
        "Show where the time of one run in Godot goes, and what would help.",
        [
            Parameter("run", "--run N", "The run's number.", int, 0),
            *ONE_CELL,
            Parameter("max_seconds", "--max-seconds N", "Real time to stop it after.", int, 60),
        ],
        ignores=("--runner", "--jobs", "--scheduler"),
    ),
    Command(
        "career",
        LONG,
        "Play whole progressions from a fresh save, and flag what is wrong with the economy.",
        [STYLES, INPUTS, _runs("Careers for each style and input. Default: the plan's."), RULE],
        exit_code=_exit_code,
    ),
    Command(
        "population",
        LONG,
        "Put careers on a calendar, and report retention, power and money by day and cohort.",
        [
            Parameter("players", "--players N", "Players to follow. Default: the plan's.", int),
            Parameter("days", "--days N", "Days to follow them for. Default: the plan's.", int),
            RULE,
        ],
        exit_code=_exit_code,
    ),
    Command(
        "matchups",
        PLAY,
        "Play every pick against every other, and flag any that is dominant or useless.",
        [
            *CELLS,
            Parameter("pick", "--pick NAME", "Play only this pick against the field."),
            _texts(
                "seat_styles",
                "--seat-style NAME",
                "A style for each seat, which they take in turns. Repeatable.",
            ),
            _runs("Runs for each seating. Default: the plan's."),
            RULE,
        ],
        exit_code=lambda result: _exit_code(
            result, broke=any(cell["broken"] for cell in result["cells"])
        ),
    ),
    Command(
        "choices",
        PLAY,
        "Rank the options of run.choose by their worth, and flag the must-picks and the useless.",
        [
            *CELLS,
            _runs("Runs with each option banned. Default: up to 1,000, or 4,000 on a model."),
        ],
        exit_code=_exit_code,
    ),
    Command(
        "ablate",
        PLAY,
        "Find the cards, or other items of a loadout, that never move the win rate.",
        [
            _texts("lists", "--list NAME", "Only this list of the loadout. Repeatable."),
            Parameter(
                "tolerance",
                "--tolerance RATE",
                "The least change in win rate that counts.",
                float,
                0.03,
            ),
            *CELLS,
            replace(RUNS, help="Runs for each cell at the first look. Default: 1,000."),
            RULE,
        ],
    ),
    Command(
        "drift",
        PLAY,
        "Show which types of player a change favours, and which it drives out.",
        [
            Parameter("address", "--address ADDRESS", "The value to vary. Default: the plan's."),
            _texts("values", "--value VALUE", "A value to try. The first is the base. Repeatable."),
            replace(KNOBS, help="Also show whom one step of this knob favours. Repeatable."),
            *CELLS,
            replace(RUNS, help="Runs for each strategy in each cell. Default: the plan's."),
        ],
    ),
    Command(
        "disttest",
        PLAY,
        "Check loot tables, dice and pity against what the game declares.",
        [
            _texts("names", "[NAME]...", "Only these of the plan's distributions."),
            Parameter(
                "draws",
                "--draws N",
                "Draws of each. Default: enough to catch a weight that is 10% off.",
                int,
            ),
        ],
        exit_code=lambda result: int(not result["passed"]),
    ),
    Command(
        "compare",
        TRY,
        "Show what --set values, or the changes since a git revision, do to the game.",
        [
            Parameter("revision", "[REVISION]", "A git revision to compare today's game with."),
            ON,
            *CELLS,
            RUNS,
            RULE,
            PRECISION,
        ],
        exit_code=_exit_code,
    ),
    Command(
        "sweep",
        TRY,
        "Play many values of some knobs, and judge each.",
        [
            KNOBS,
            Parameter(
                "method", "--method grid|random|lhs", "Default: grid, or lhs with over 3 knobs."
            ),
            Parameter(
                "points",
                "--points N",
                "For each knob in a grid, and otherwise in all. Default: 21, 7 or 4; or 40.",
                int,
            ),
            _texts("metrics", "--metric NAME", "Also record this mean. Repeatable."),
            ON,
            *CELLS,
            RUNS,
            RULE,
            PRECISION,
        ],
        exit_code=_exit_code,
    ),
    Command(
        "experiment",
        TRY,
        "Run a sweep or a comparison that the plan holds.",
        [Parameter("name", "NAME", "That of its [experiment.NAME].")],
        exit_code=_exit_code,
    ),
    Command(
        "recommend",
        TRY,
        "Give each knob's effect and recommended range, from a saved sweep.",
        [
            Parameter("sweep", "DIR", "A folder that sweep --out saved to.", Path),
            _switch("surrogate", "--surrogate", "Rank the knobs with a random forest."),
            _texts(
                "predict",
                "--predict KNOB=VALUE,...",
                "Ask the forest about these values. Repeatable.",
                convert=lambda texts: list(map(_knob_values, texts)),
            ),
        ],
        ignores=GAME_OPTIONS,
    ),
    Command(
        "bruteforce",
        TRY,
        "Search a grid of 1 to 3 knobs for a fix, and confirm it.",
        [KNOBS, WRITE_CONFIRMED, ON, *CELLS, RULE],
        exit_code=partial(_exit_code, check="confirmed"),
        writes=True,
    ),
    Command(
        "tune",
        START,
        "Find the smallest change that brings the game into its bands, and confirm it.",
        [
            KNOBS,
            WRITE_CONFIRMED,
            BUDGET,
            Parameter("minutes", "--minutes N", "The longest search. Default: no limit.", float),
            _switch("resume", "--resume", "Go on from the search saved in --out."),
            _texts(
                "objectives",
                "--objective min|max:METRIC",
                "What else to want. Several give a Pareto front. Repeatable.",
            ),
            Parameter("pick", "--pick N", "Confirm this one of the front.", int),
            ON,
            *CELLS,
            RULE,
        ],
        exit_code=partial(_exit_code, check="confirmed"),
        writes=True,
    ),
    Command(
        "gen-level",
        MAKE,
        "Propose a level, enemy or weapon from the existing ones, and tune it into its bands.",
        [
            Parameter("catalog", "--catalog NAME", "The catalog to add to. Default: the levels."),
            Parameter("after", "--after ID", "Between this row and the next. Default: the last."),
            Parameter("by", "--by FIELD", "Order the rows by this number."),
            Parameter("id", "--id ID", "The new row's id. Default: the next number."),
            FILE_NAME,
            _texts("fields", "--field NAME=VALUE", "Set a field of the new row. Repeatable."),
            _texts(
                "knobs",
                "--knob KNOB",
                'Tune only this field. With a range: "NAME=LOW:HIGH:STEP". Repeatable.',
            ),
            Parameter("attempts", "--attempts N", "Searches before giving up.", int, 3),
            BUDGET,
            STYLES,
            INPUTS,
            RULE,
            WRITE_CONFIRMED,
        ],
        "balance_lab:generate_level",
        exit_code=lambda result: int(not result["confirmed"]),
        writes=True,
    ),
    Command(
        "gen-map",
        MAKE,
        "Make a map with the generators that a game can call. Needs Godot, but no plan.\n\n"
        "With --out it also saves map.svg.",
        [
            Parameter("kind", "KIND", "rooms, cave, terrain, wfc or roads."),
            MAP_SEED,
            Parameter("settings", "--settings FILE", "The generator's .tres file."),
            _texts("fields", "--field NAME=VALUE", "Set a field of the generator. Repeatable."),
            FILE_NAME,
            _switch("seed_only", "--seed-only", "Save the seed and version, and not a scene."),
            _write("Save it in maps/, as a scene with a TileMapLayer."),
        ],
        "balance_lab:generate_map",
        ignores=["--jobs", "--runner", "--scheduler", "--save-runs"],
        files=_map_files,
        writes=True,
    ),
    Command(
        "gen-dungeon",
        MAKE,
        "Lay out and fill a dungeon, and confirm it by playing it.",
        [
            MAP_SEED,
            Parameter("kind", "--kind NAME", "Which dungeon, where the plan has several."),
            FILE_NAME,
            RULE,
            WRITE_CONFIRMED,
        ],
        "balance_lab:generate_dungeon",
        exit_code=lambda result: int(not result["confirmed"]),
        writes=True,
    ),
    Command(
        "calibrate",
        TRUST,
        "Check that the model plays as the real game does in Godot.",
        [
            Parameter(
                "cells",
                "--cells FILE",
                "The cells to play. Default: golden/cells.json.",
                Path,
            )
        ],
        ignores=["--runner"],
        exit_code=partial(_exit_code, check="passed"),
    ),
    Command(
        "serve",
        START,
        "Open the workbench in a browser. Needs the `workbench` extra.",
        [
            Parameter("port", "--port N", "Default: a free one.", int, limits=(0, 65535)),
            _switch("no_browser", "--no-browser", "Only print the link."),
            _switch("attached", "--attached", "End when standard input gives a line, or closes."),
        ],
        "balance_lab.workbench.server:serve",
        ignores=["--json", "--set", "--out", "--save-runs"],
    ),
    Command(
        "gate",
        START,
        "Sign the game off: the one command for CI.\n\n"
        "With --out it also saves junit.xml and summary.md.",
        [
            _switch(
                "update",
                "--update",
                "Accept the present game as the snapshot, if the other checks pass.",
            ),
            RULE,
            PRECISION,
        ],
        exit_code=_gate_exit_code,
        files=_gate_files,
    ),
    Command(
        "diff",
        TRUST,
        "List the cells that moved between two saved results by more than luck.",
        [
            Parameter("old", "OLD", "A result of simulate, mode or gate, or its folder.", Path),
            Parameter("new", "NEW", "A later one.", Path),
        ],
        ignores=GAME_OPTIONS,
        exit_code=lambda result: int(not result["passed"]),
    ),
    Command(
        "history list",
        SHARE,
        "List the results that were played on this machine, the newest first.",
        [
            Parameter("command", "--command NAME", "Only those of this command."),
            Parameter("last", "--last N", "How many.", int, 20),
        ],
        "balance_lab:history_list",
        ignores=WHAT_IF_OPTIONS,
    ),
    Command(
        "history show",
        SHARE,
        "Show a kept result again, or with --out save it.",
        [KEPT],
        "balance_lab:history_show",
        ignores=WHAT_IF_OPTIONS,
    ),
    Command(
        "history diff",
        SHARE,
        "Show which values differed between two kept results, and which cells moved.",
        [
            Parameter("old", "OLD", "The number of one.", int),
            Parameter("new", "[NEW]", "Of the other. Default: the latest of that command.", int),
        ],
        "balance_lab:history_diff",
        ignores=WHAT_IF_OPTIONS,
    ),
    Command(
        "history save",
        SHARE,
        "Add a kept sweep or comparison to the plan, as an experiment.",
        [KEPT, Parameter("name", "NAME", "What to call it.")],
        "balance_lab:history_save",
        ignores=WHAT_IF_OPTIONS,
        writes=True,
    ),
    Command(
        "report",
        SHARE,
        "Make DIR/report.html, one page for a designer, from the results saved there.",
        [SAVED_FOLDER],
        ignores=GAME_OPTIONS,
        files=lambda result: {Path(result["file"]).name: Path(result["file"]).read_bytes()},
    ),
    Command(
        "query",
        SHARE,
        "Read saved results with SQL. Needs the `data` extra.",
        [SAVED_FOLDER, Parameter("sql", "[SQL]", "One statement that reads.", str, "SHOW TABLES")],
        ignores=GAME_OPTIONS,
    ),
    Command(
        "project pack",
        SHARE,
        "Put the plan, bot, model and results in one archive, to hand on.",
        [ARCHIVE, Parameter("more", "[PATH]...", "More files or folders.", list[Path])],
        "balance_lab.results.archive.packing:pack_project",
        ignores=WHAT_IF_OPTIONS,
    ),
    Command(
        "project unpack",
        SHARE,
        "Check an archive, and unpack it if nothing is wrong. No file is replaced.",
        [ARCHIVE, Parameter("folder", "DIR", "Where its files go.", Path)],
        "balance_lab.results.archive.unpacking:unpack_archive",
        ignores=GAME_OPTIONS,
        exit_code=_archive_exit_code,
        writes=True,
    ),
    Command(
        "project check",
        SHARE,
        "List every fault of an archive.",
        [ARCHIVE],
        "balance_lab.results.archive.unpacking:check_archive",
        ignores=GAME_OPTIONS,
        exit_code=_archive_exit_code,
    ),
)
COMMANDS = {one.name: one for one in sorted(_ROWS, key=lambda one: _GROUPS.index(one.group))}
