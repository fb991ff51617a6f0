import json
import time

import psutil

from balance_lab.jobs.request import Request
from balance_lab.results import strict_json
from tests.cli.running import balance_lab

PATIENCE = 180  # seconds. Only a test that fails waits so long


def simulate(game, level=1, runs=20, **options):
    arguments = {"levels": [level], "styles": "casual", "runs": runs}
    return Request("simulate", arguments, project=game, **{"jobs": 1, **options})


def document(job):
    return json.loads(strict_json.dumps(job.wait(PATIENCE).document))


def fresh(request):
    """What the command line gives."""
    return balance_lab(*request.checked().words(), "--json").document


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new, 1))


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def worker_of(jobs):
    return psutil.Process(until(lambda: jobs._process).pid)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
