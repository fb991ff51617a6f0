import os
import shutil

import pytest

from tests.matrix.conftest import game as game
from tests.report.browser import Browser
from tests.tuning.conftest import toy as toy


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Without Chromium a test is skipped, except in CI."""
    found = shutil.which("chromium") or shutil.which("google-chrome")
    if not found or os.name != "posix":
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH, and sh")
    opened = Browser(found, tmp_path_factory.mktemp("profile"))
    yield opened
    opened.close()
