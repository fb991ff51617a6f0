"""Files as the first release wrote them. Every later release must open them.

Nothing in v1/ is ever edited or made again. If a test here fails, mend the reader: a new field is
optional, and a changed one needs a new schema_version, with a v2/ beside this one.
"""

import hashlib
import json
import shutil
import zipfile
from pathlib import Path

import pytest

import balance_lab as api
from balance_lab.results.archive.unpacking import check_archive, unpack_archive
from balance_lab.results.tables import tables_of
from balance_lab.studies.calibrate.record import record_status
from balance_lab.studies.gate.snapshot import check_snapshot, take_snapshot
from balance_lab.studies.tune.checkpoint import Checkpoint
from tests.cli.running import balance_lab

V1 = Path(__file__).parent / "v1"
DIGEST = "374dd34ecaf9b167a7f31fb2757df30060ccd8d91c41745f46a180cdb29c2714"
NEWER = "schema_version is 2, so it needs a newer balance_lab"


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(V1, tmp_path / "v1"))


def read(path):
    return json.loads(Path(path).read_bytes())


def make_newer(path):
    Path(path).write_text(json.dumps(read(path) | {"schema_version": 2}))
    return Path(path).read_bytes()


def test_the_files_are_as_they_were():
    files = {path.relative_to(V1).as_posix(): path for path in V1.rglob("*") if path.is_file()}
    digest = hashlib.sha256()
    for name in sorted(name for name in files if not name.endswith(".DS_Store")):
        digest.update(name.encode() + files[name].read_bytes())
    assert digest.hexdigest() == DIGEST


def test_no_field_has_gone_or_changed_its_type():
    for line in Path("columns.txt").read_text().splitlines():
        command, name, *columns = line.split()
        tables = {table.name: table for table in tables_of({"command": command}, command)}
        assert set(columns) <= {f"{key}:{kind}" for key, kind in tables[name].columns.items()}


def test_results_are_reported():
    statuses = {one["file"]: one["status"] for one in api.report("results")["sources"]}
    assert len(statuses) == 20
    unshown = {name: status for name, status in statuses.items() if status != "shown"}
    assert unshown == {"inspect.json": "no_section"}


def test_results_runs_and_meta_are_queried():
    sql = """SELECT (SELECT list(wins ORDER BY cells_row) FROM simulate_cells),
                    (SELECT count(*) FROM meta_results), count(*) FROM simulate_runs"""
    wins = [cell["wins"] for cell in read("results/simulate.json")["cells"]]
    assert api.query("results", sql)["rows"] == [[wins, 16, 600]]


def test_results_are_compared_and_advised_on():
    assert api.diff("results/simulate.json", "results/gate.json")["cells_compared"] == 2
    (then,), (now,) = read("results/recommend.json")["knobs"], api.recommend("results")["knobs"]
    assert now["range"] == pytest.approx(then["range"])


def test_more_is_saved_beside_them():
    before = read("results/meta.json")["results"]
    assert balance_lab("project", "check", "project.zip", "--out", "results").code == 0
    assert before.items() < read("results/meta.json")["results"].items()


@pytest.mark.parametrize("folder", ["game", "unpacked"])
def test_the_calibration_record_and_the_snapshot_still_hold(folder):
    """So the hashes of a game, a model and a cell are made as they were."""
    assert unpack_archive("project.zip", "unpacked")["written"] == 6
    for name in ("project.godot", "rules.gd"):  # an archive does not hold the game
        shutil.copy(Path("game", name), "unpacked")
    cells = [cell for cell in read("results/gate.json")["cells"] if cell["mode"] == "campaign"]
    with api.open_lab(folder) as lab:
        assert record_status(lab).state == "holds"
        check, since = check_snapshot(lab, take_snapshot(lab, cells))
    assert (check.passed, since["cells_compared"]) == (True, 2)
    assert not (since["changed_values"] or since["changed_files"] or since["model_changed"])


def test_a_search_is_loaded():
    saved = read("results/.tune_state")
    checkpoint = Checkpoint(Path("results/.tune_state"), saved["identity"])
    checkpoint.load()
    assert checkpoint.scores.keys() == saved["scores"].keys() != set()


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("results/simulate.json", "diff results/simulate.json results/gate.json"),
        ("results/simulate.json", "query results"),
        ("results/sweep.json", "recommend results"),
        ("results/meta.json", "project check project.zip --out results"),
        ("game/golden/snapshot.json", "gate --update --project game"),
        ("game/golden/calibration.json", "calibrate --project game"),
        ("game/golden/cells.json", "calibrate --project game"),
    ],
)
def test_a_newer_file_is_named_and_left_alone(file, command):
    content = make_newer(file)
    ran = balance_lab(*command.split())
    assert (ran.code, Path(file).read_bytes()) == (2, content)
    assert f"{Path(file).name}: its {NEWER}" in ran.err


def test_a_newer_record_search_or_archive_is_named():
    make_newer("game/golden/calibration.json")
    with api.open_lab("game") as lab:
        assert NEWER in record_status(lab).detail
    make_newer("results/.tune_state")
    with pytest.raises(api.BalanceLabError, match=NEWER):
        Checkpoint(Path("results/.tune_state")).load()
    with zipfile.ZipFile("newer.zip", "w") as archive:
        archive.writestr("manifest.json", '{"schema_version": 2}')
    assert NEWER in check_archive("newer.zip")["faults"][0]["message"]
