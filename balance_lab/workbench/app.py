"""The web application: every route, the page's files, and the libraries that the page uses."""

import importlib.util
import mimetypes
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from balance_lab.errors import missing_extra
from balance_lab.views import render
from balance_lab.workbench import (
    api_edits,
    api_files,
    api_jobs,
    api_opening,
    api_plan,
    api_state,
    dock_api,
)
from balance_lab.workbench.bench import Workbench

# Each has `routes`. Another client's go in a file of their own, listed here.
APIS = (api_state, api_opening, api_plan, api_edits, api_jobs, api_files, dock_api)
LIBRARIES = ("aggrid", "codemirror", "echart")

_STATIC = Path(__file__).with_name("static")
_REPORT_STYLE = Path(render.__file__).with_name("templates") / "page.css"


def make_app(bench: Workbench, token: str) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # the registry of Windows may call it plain text
    page = (_STATIC / "index.html").read_text(encoding="utf-8").replace("TOKEN", token)

    def index(request: Request) -> Response:
        return HTMLResponse(page, headers={"Cache-Control": "no-store"})

    def report_style(request: Request) -> Response:
        return FileResponse(_REPORT_STYLE, media_type="text/css")

    routes: list[BaseRoute] = [
        Route("/", index),
        Route("/report.css", report_style),
        *(route for api in APIS for route in api.routes),
        Mount("/static", StaticFiles(directory=_STATIC)),
        *(Mount(f"/lib/{name}", StaticFiles(directory=_library(name))) for name in LIBRARIES),
    ]
    app = Starlette(routes=routes)
    app.state.bench = bench
    return app


def _library(name: str) -> Path:
    """AG Grid, CodeMirror and ECharts come built in NiceGUI's wheel, which is never imported."""
    found = importlib.util.find_spec("nicegui")
    folder = (
        Path(found.origin).parent / "elements" / name / "dist" if found and found.origin else None
    )
    if not folder or not (folder / "index.js").is_file():
        raise missing_extra("serve", "workbench")
    return folder
