"""Saved results: SQL over them, their export, and those of the history and the project."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from starlette.responses import Response

from balance_lab.errors import BalanceLabError
from balance_lab.files import holding
from balance_lab.results.archive.packing import result_folders
from balance_lab.results.folder import is_shown, read_folder, read_result
from balance_lab.results.history.commands import HistoryListResult, history_list
from balance_lab.results.saving import META_NAME
from balance_lab.views.present import present
from balance_lab.views.report.building import REPORT_NAME
from balance_lab.workbench.bench import Workbench
from balance_lab.workbench.drawing import facts_of, result_html
from balance_lab.workbench.paths import confined
from balance_lab.workbench.routing import Routes, attachment

MAX_ROWS_SHOWN = 10_000
PICKED_PREFIX = "my_"  # no result's table begins so
ARCHIVE_NAME = "project.zip"
_TABLES = (".csv", ".parquet")
_EXACT_IN_A_PAGE = 2**53

routes = Routes()


@routes.upload
def pick_table(bench: Workbench, copy: Path) -> dict[str, str]:
    if copy.suffix.lower() not in _TABLES:
        raise BalanceLabError(f"{copy.name} is not a .csv or .parquet file")
    table = PICKED_PREFIX + "_".join(re.findall(r"[^\W_]+", copy.stem.lower()))
    for suffix in _TABLES:
        (bench.picked / f"{table}{suffix}").unlink(missing_ok=True)
    copy.replace(bench.picked / f"{table}{copy.suffix.lower()}")
    return {"table": table}


@routes.post
def query(bench: Workbench, slot: str, sql: str) -> dict[str, int]:
    """Over the files as they are now. In the folder itself, it would hold up every other job."""
    folder = bench.new_folder()
    with holding(bench.results):
        for file in (*bench.results.iterdir(), *bench.picked.glob(f"{PICKED_PREFIX}*")):
            if is_shown(file) and file.suffix in (".json", *_TABLES):
                _link(file, folder / file.name)
    request = bench.request("query", {"folder": bench.results}, {})
    task = bench.run(replace(request, arguments={"folder": folder, "sql": sql}), "quick", slot)
    task.then(lambda: shutil.rmtree(folder, ignore_errors=True))
    return {"id": task.id}


@routes.get
def query_rows(bench: Workbench, task: int) -> dict[str, Any]:
    result = bench.task(task).result
    if not result or result["command"] != "query":
        raise BalanceLabError("this job gave no rows")
    rows = [list(map(_exact, row)) for row in result["rows"][:MAX_ROWS_SHOWN]]
    return {"columns": result["columns"], "rows": rows, "count": len(result["rows"])}


@routes.get
def exports(bench: Workbench) -> list[dict[str, Any]]:
    """The latest result of each command, with the files that `--out` saves for it."""
    with holding(bench.results):
        files = {one.name: one.stat().st_size for one in bench.results.iterdir() if is_shown(one)}
        saved = [one for one in read_folder(bench.results) if one.status == "read"]
    stems = [Path(one.file).stem for one in saved]

    def owner(name: str) -> str:
        stem = Path(name).stem
        return max((one for one in stems if f"{stem}_".startswith(f"{one}_")), key=len, default="")

    listed = [
        {"command": one.document["command"], "stem": stem, **_about(one.document)}
        for one, stem in zip(saved, stems, strict=True)
    ]
    listed.append({"command": "other files", "stem": "", "about": "", "is_what_if": False})
    for one in listed:
        own = (name for name in sorted(files) if owner(name) == one["stem"])
        one["files"] = [[name, files[name]] for name in own if name not in (META_NAME, REPORT_NAME)]
    return [one for one in listed if one["files"]]


@routes.get
def export(bench: Workbench, name: str) -> Response:
    home = bench.picked if name == ARCHIVE_NAME else bench.results
    with holding(home):
        return attachment(confined(Path(name), [home]).read_bytes(), Path(name).name)


@routes.post
def make_report(bench: Workbench) -> dict[str, int]:
    request = bench.request("report", {"folder": bench.results}, {})
    return {"id": bench.run(request, "quick", "export").id}


@routes.post
def make_archive(bench: Workbench) -> dict[str, int]:
    request = bench.request("project pack", {"archive": bench.picked / ARCHIVE_NAME}, {})
    return {"id": bench.run(request, "quick", "export").id}


@routes.get
def kept_results(bench: Workbench) -> HistoryListResult:
    return history_list(bench.opened().root, last=None)


@routes.get
def saved_results(bench: Workbench) -> list[dict[str, Any]]:
    """Those in the project's own folders, such as an archive brings."""
    root = bench.opened().root
    return [
        {"file": (folder / one.file).relative_to(root).as_posix(), "command": one.command}
        for folder in result_folders(root)
        for one in read_folder(folder)
        if one.status == "read"
    ]


@routes.get
def saved_result(bench: Workbench, file: str) -> dict[str, str]:
    found = read_result(confined(Path(file), bench.opened().homes), file)
    if not found or found.status != "read":
        raise BalanceLabError(found.reason if found else "it is not a result", file=file)
    return {"html": result_html(found.document)}


def _about(result: Any) -> dict[str, Any]:
    view = present(result)
    return {"about": facts_of(view), "is_what_if": bool(view.what_if)}


def _link(file: Path, name: Path) -> None:
    try:
        os.link(file, name)
    except OSError:  # another disk, or one without links
        shutil.copyfile(file, name)


def _exact(value: Any) -> Any:
    """A page's numbers would round a seed."""
    if isinstance(value, list | dict):
        return str(value)
    return str(value) if isinstance(value, int) and abs(value) > _EXACT_IN_A_PAGE else value
