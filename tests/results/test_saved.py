import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from balance_lab import BalanceLabError, query
from balance_lab.results.schema import SCHEMAS
from balance_lab.results.tables import tables_of
from tests.cli.running import balance_lab
from tests.matrix.scripted import matrix_of, wins

NAMES = ["=cmd()", "<script>", "'; DROP TABLE runs; --", '@a,"b"\r\nc', "-1", "+1+1", "森", "007"]
RULES = wins(
    0.8,
    time=lambda luck: 60 + luck("time"),
    HP=lambda luck: luck("hp"),
    hp=-2.5,
    broken=lambda luck: luck("broken") < 0.05,
    loss_cause=lambda luck: np.where(luck("win") < 0.8, "", "=cmd()"),
    **{'odd" name': 1.0},
)


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def saved(game):
    game(RULES, matrix=f'[matrix]\nlevels = {json.dumps(NAMES)}\nstyles = ["pro", "afk"]')
    return balance_lab("--json", "simulate", "--runs", 100, "--out", "out", "--save-runs").document


def test_tables_hold_the_results_figures(saved):
    cells, metrics = rows_of("out/simulate_cells.csv"), rows_of("out/simulate_cells_metrics.csv")
    assert [float(row["win_rate"]) for row in cells] == [c["win_rate"] for c in saved["cells"]]
    assert (cells[0]["band_low"], cells[0]["band_high"]) == ("0.9", "1.0")
    assert len(metrics) == 3 * len(cells)
    for row in metrics:
        cell = saved["cells"][int(row["cells_row"])]
        assert (row["style"], float(row["mean"])) == (
            (cell["style"], cell["metrics"][row["key"]]["mean"])
        )
    losses = rows_of("out/simulate_cells_losses_by.csv")[0]
    count = saved["cells"][0]["losses_by"]["loss_cause"]["=cmd()"]
    assert (losses["key"], losses["key_2"], losses["value"]) == (
        "loss_cause",
        "'=cmd()",
        str(count),
    )
    assert rows_of("out/simulate_result.csv")[0]["seed"] == "42"
    assert Path("out/.gdignore").exists()


def test_a_name_stays_text_in_csv_and_sql(saved):
    written = [row["session_id"] for row in rows_of("out/simulate_levels.csv")]
    assert [name.removeprefix("'") for name in written] == NAMES
    assert [name for name in written if name[0] in "=+-@"] == ["-1"]
    for table in ("simulate_levels", "simulate_runs"):
        found = query("out", f"SELECT DISTINCT session_id FROM {table}")["rows"]
        assert sorted(name for (name,) in found) == sorted(NAMES)


def test_columns_do_not_depend_on_the_game_and_stale_files_go(saved, game):
    before = rows_of("out/simulate_cells.csv")[0].keys()
    game(wins(1.0), matrix=matrix_of())
    balance_lab("simulate", "--out", "out")
    assert list(rows_of("out/simulate_cells.csv")[0]) == list(before)
    assert not Path("out/simulate_runs.parquet").exists()
    assert not Path("out/simulate_cells_losses_by.csv").exists()
    assert query("out", "FROM simulate_cells_losses_by")["rows"] == []


def test_no_two_commands_share_a_tables_name():
    commands = [path.stem for path in SCHEMAS.glob("*.json")]
    names = [table.name for one in commands for table in tables_of({"command": one}, one)]
    assert len(set(names)) == len(names) > len(commands)


def test_the_runs_add_up_to_the_cells(saved):
    sql = """SELECT count(*), sum(won::INT), count_if(status = 'broken'), avg(metric_HP),
                    min(metric_hp_2), count(tag_loss_cause), max(run), min("metric_odd"" name")
             FROM simulate_runs
             WHERE session_id = '=cmd()' AND style = 'pro' AND phase = 'signoff'"""
    cell = saved["cells"][0]
    mean, losses = cell["metrics"]["HP"]["mean"], cell["losses_by"]["loss_cause"]["=cmd()"]
    expected = [100, cell["wins"], cell["broken"], pytest.approx(mean), -2.5, losses, 99, 1]
    assert balance_lab("--json", "query", "out", sql).document["rows"] == [expected]


def test_a_query_reads_the_folder_and_nothing_else(saved, tmp_path):
    Path("private.csv").write_text("a\n1\n")
    Path("out/mine.csv").write_text("a\n7\n")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for sql, cause in [
        ("FROM 'private.csv'", "only the tables"),
        ("FROM read_text('out/../private.csv')", "only the tables"),
        ("FROM glob('*')", "only the tables"),
        ("COPY simulate_cells TO 'out/mine.csv'", "only read"),
        ("SELECT 1; DROP TABLE simulate_cells", "only read"),
        ("ATTACH 'new.duckdb'", "only read"),
        ("SET enable_external_access = true", "only read"),
        ("", "only read"),
        ("SELEC 1", "syntax error"),
        ("FROM simulate_cell", "Did you mean 'simulate_cells'"),
    ]:
        with pytest.raises(BalanceLabError, match=cause):
            query("out", sql)
    settings = ("enable_external_access", "autoload_known_extensions", "lock_configuration")
    asked = ", ".join(f"current_setting('{name}')" for name in settings)
    assert query("out", f"SELECT a, {asked} FROM mine")["rows"] == [[7, False, False, True]]
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_folder_with_an_odd_name_and_a_renamed_result(saved, monkeypatch):
    folder = Path("out").rename("Zoé's [a] 森 mode=x")
    monkeypatch.setattr(tempfile, "tempdir", str(folder.resolve()))
    (folder / "before.json").write_bytes((folder / "simulate.json").read_bytes())
    sql = "SELECT count(*), min(mode), (SELECT count(*) FROM before_cells) FROM simulate_runs"
    assert query(folder, sql)["rows"] == [[1600, "campaign", 16]]
    assert "meta_results" in balance_lab("query", folder).out


def test_a_file_that_cannot_be_read_fails_only_the_query_that_names_it(saved):
    Path("out/Notes.csv").write_text("a,b\né,2\n", "utf-16")
    Path("out/._simulate.json").write_bytes(b"\0\5\x16\7\xff")
    assert query("out", "SELECT count(*) FROM simulate_cells")["rows"] == [[16]]
    assert len(balance_lab("--json", "report", "out").document["sources"]) == 1
    with pytest.raises(BalanceLabError, match=r"(?s)Notes\.csv: .*unicode"):
        query("out", "FROM notes")


def test_what_is_missing_is_named(game, monkeypatch):
    game(wins(1.0))
    assert "Add --out" in balance_lab("simulate", "--save-runs").err
    assert "no saved result" in balance_lab("query", ".").err
    monkeypatch.setitem(sys.modules, "duckdb", None)
    for arguments in (["query", "."], ["simulate", "--out", "out", "--save-runs"]):
        ran = balance_lab(*arguments)
        assert (ran.code, ".[data]" in ran.err) == (2, True)


def test_the_data_extra_needs_no_pandas(game, repository):
    root = game(RULES).plan.root
    script = f"""
import sys
class NoPandas:
    def find_spec(name, *_):
        if name == "pandas":
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, NoPandas)
sys.path.insert(0, {str(repository)!r})
from balance_lab.lab.workspace import Workspace
from tests.results.test_saved import RULES, balance_lab, query
from tests.matrix.scripted import ScriptedRunner
Workspace.local_runner = lambda lab, name: ScriptedRunner(RULES)
sys.stderr.write(balance_lab("simulate", "--out", "out", "--save-runs").err)
print(query("out", "SELECT count(*) FROM simulate_runs")["rows"])
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert ran.stdout.strip() == "[[300]]", ran.stderr


def example(schema, definitions, depth=0):
    """A document with every field of a schema, and two items in each list and map."""
    if "$ref" in schema:
        return example(definitions[schema["$ref"].rpartition("/")[2]], definitions, depth + 1)
    if depth > 8 or "enum" in schema:
        return schema.get("enum", [None])[0]
    if "anyOf" in schema:
        return example(schema["anyOf"][0], definitions, depth)
    if "properties" in schema:
        return {key: example(one, definitions, depth) for key, one in schema["properties"].items()}
    if "items" in schema:
        return [example(schema["items"], definitions, depth)] * 2
    if "additionalProperties" in schema:
        return dict.fromkeys("ab", example(schema["additionalProperties"], definitions, depth))
    kinds = schema.get("type", "string")
    values = {"boolean": True, "integer": 7, "number": 0.5, "string": "=x"}
    return next((value for kind, value in values.items() if kind in kinds), None)


def leaves(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in leaves(item)]
    return [value]


@pytest.mark.parametrize("command", sorted(path.stem for path in SCHEMAS.glob("*.json")))
def test_every_commands_figures_all_reach_its_tables(command):
    schema = json.loads((SCHEMAS / f"{command}.json").read_bytes())
    result = {**example(schema, schema.get("$defs", {})), "command": command}
    tables = tables_of(result, command)
    assert all(table.rows for table in tables)
    assert str([table.rows for table in tables]).count("0.5") == leaves(result).count(0.5)
