"""The process. It imports little, so that Ctrl-C is in hand before the slow imports begin."""

import gc
import os
import sys
from typing import NoReturn

from balance_lab.cli import streams
from balance_lab.jobs import interrupts


def main() -> NoReturn:
    # Start-up makes many objects and little garbage: collecting less saves a tenth of it.
    gc.set_threshold(100_000)
    # numpy's own threads heed no --jobs, and on busy cores they triple the time of training.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with interrupts.listening():
        streams.make_forgiving()
        from balance_lab.cli.program import run

        code = run(sys.argv[1:])
    gc.freeze()  # or Python walks all of numba's objects on its way out
    sys.exit(code)
