"""How soon the program answers, against the time that importing numba takes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import balance_lab
from tools.benchmarks.figure import Figure

ROOT = Path(__file__).parents[2]
ROUNDS = 15  # after one that compiles

COMMANDS = {
    "numba": ["-c", "import numba"],
    "help": ["-m", "balance_lab", "--help"],
    "simulate": ["-m", "balance_lab", "simulate", "--level=3", "--style=average", "--input=mouse"],
}


def _seconds(arguments: list[str], bytecode: str) -> float:
    # An installed package has its bytecode, whatever this machine's Python is told.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}
    began = time.perf_counter()
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=ROOT, env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def _seconds_of_runs() -> float:
    with balance_lab.open_lab(ROOT) as lab:
        for _ in range(2):
            began = time.perf_counter()
            balance_lab.simulate(lab, levels=[3], styles=["average"], inputs=["mouse"])
    return time.perf_counter() - began


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as bytecode:
        _, *rounds = (
            {name: _seconds(line, bytecode) for name, line in COMMANDS.items()}
            for _ in range(1 + ROUNDS)
        )
    numba, help_page, simulate = (median(times[name] for times in rounds) for name in COMMANDS)
    runs = _seconds_of_runs()
    return [
        Figure(
            "a warm one-cell simulate, less its runs, over importing numba",
            (simulate - runs) / numba,
            at_most=3,
            detail=f"{simulate:.2f} s, of which runs {runs:.2f} s; numba {numba:.2f} s",
        ),
        Figure(
            "--help over importing numba", help_page / numba, at_most=1, detail=f"{help_page:.2f} s"
        ),
    ]
