import json
import shutil
import subprocess
from pathlib import Path

import pytest

from balance_lab.godot import private_environment


@pytest.fixture(scope="session")
def crawl(repository, tmp_path_factory):
    """A copy of the example, which has the add-on."""
    root = tmp_path_factory.mktemp("crawl") / "game"
    ignore = shutil.ignore_patterns(".godot")
    return shutil.copytree(repository / "examples" / "cave_crawl", root, ignore=ignore)


@pytest.fixture(scope="session")
def ask(godot, crawl, tmp_path_factory):
    """Calls functions of `asked.gd` in plain Godot: each order is a name and its arguments."""
    home = tmp_path_factory.mktemp("asked")
    game = shutil.copytree(crawl, home / "game")
    shutil.copy(Path(__file__).with_name("asked.gd"), game)

    def run(*arguments):
        command = [godot, "--headless", "--path", game, *arguments]
        environment = private_environment(home / "home")
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)

    def call(*orders):
        asked, answers = home / "asked.json", home / "answers.json"
        asked.write_text(json.dumps([{"call": name, "with": rest} for name, *rest in orders]))
        assert run("--script", "asked.gd", "--", asked, answers).stderr == ""
        return json.loads(answers.read_text())

    run("--import")
    call.game = game
    return call
