"""How soon the workbench answers, as seen in Chromium: after an edit, and on a large catalog."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from balance_lab.scaffold.init import init
from tools.benchmarks.figure import Figure

PROGRAM = [sys.executable, "-m", "balance_lab"]
ROUNDS = 5
SIZES = (100, 10_000)
PATIENCE_MS = 600_000


@contextmanager
def _serving(game: Path) -> Iterator[str]:
    command = [*PROGRAM, "serve", "--no-browser", "--project", str(game)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, **pipes) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def _until(page: Page, selector: str) -> None:
    """Looked for at each frame. Playwright's own waits look ever more seldom."""
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector)


def _seconds_of_simulate(game: Path, *options: str) -> float:
    began = time.perf_counter()
    command = [*PROGRAM, "simulate", "--project", str(game), *options]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def _verdict_figures(page: Page, game: Path) -> list[Figure]:
    init(game, example="lane_defense")
    rounds = []
    with _serving(game) as url:
        page.goto(url)
        _until(page, ".verdicts[data-status=done]")
        for turn in range(ROUNDS):
            value = f"1.{60 + turn}"
            check = page.locator(".verdicts").get_attribute("data-check")
            newer = f".verdicts:not([data-check='{check}'])"
            page.locator("[row-id='3'] [col-id='1']").click()
            page.keyboard.type(value, delay=100)
            began = time.perf_counter()
            page.keyboard.press("Enter")
            _until(page, f"{newer} [data-level='3'] summary .badge.bad")
            first = time.perf_counter() - began
            _until(page, f"{newer}[data-status=done]")
            what_if = ["--set", f"data/levels/level_3.tres::hp_scale={value}"]
            whole = _seconds_of_simulate(game, *what_if)
            rounds.append((first, whole, _seconds_of_simulate(game, *what_if, "--level", "3")))
    first, whole, alone = map(median, zip(*rounds, strict=True))
    return [
        Figure(
            "the edited level's verdict on the page, over the same simulate",
            first / whole,
            at_most=0.25,
            detail=f"{first:.2f} s against {whole:.2f} s",
        ),
        Figure("and over a simulate of that level alone", first / alone, detail=f"{alone:.2f} s"),
    ]


def _catalog(game: Path, size: int) -> Path:
    rows = [
        {"id": f"item_{n}", "cost": n % 97, "hp": n % 41, "attack": {"damage": n % 13, "reach": 2}}
        for n in range(size)
    ]
    game.mkdir()
    (game / "project.godot").write_text("config_version=5\n")
    (game / "items.json").write_text(json.dumps(rows, indent=1))
    (game / "balance_lab.toml").write_text('[catalog.items]\nfrom = "items.json"\n')
    return game


def _seconds_to_rows(page: Page, url: str) -> float:
    page.goto("about:blank")
    began = time.perf_counter()
    page.goto(url)
    _until(page, "[row-id=item_9] [col-id='0']")
    return time.perf_counter() - began


def _catalog_figures(page: Page, home: Path) -> list[Figure]:
    games = [_catalog(home / f"rows_{size}", size) for size in SIZES]
    starts = []
    for game in games:
        began = time.perf_counter()
        with _serving(game) as url:
            _seconds_to_rows(page, url)
            starts.append(time.perf_counter() - began)
    with _serving(games[0]) as few, _serving(games[1]) as many:
        _, *rounds = (
            [_seconds_to_rows(page, one) for one in (few, many)] for _ in range(1 + ROUNDS)
        )
    small, large = map(median, zip(*rounds, strict=True))
    return [
        Figure(
            "opening the page on 10,000 rows, over 100 rows",
            large / small,
            at_most=2,
            detail=f"{large:.2f} s against {small:.2f} s",
        ),
        Figure(
            "the same from the start of serve, which reads the game",
            starts[1] / starts[0],
            at_most=2,
            detail=f"{starts[1]:.2f} s against {starts[0]:.2f} s",
        ),
    ]


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ["BALANCE_LAB_CACHE"] = str(Path(scratch, "cache"))
        program = shutil.which("chromium") or shutil.which("google-chrome")
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.set_default_timeout(PATIENCE_MS)
        home = Path(scratch)
        return [*_verdict_figures(page, home / "reference"), *_catalog_figures(page, home)]
