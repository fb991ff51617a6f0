"""Follows docs/tutorial.md: its commands, its code, and the output that it promises."""

import re
import shlex
from functools import cache
from itertools import product
from pathlib import Path

from tests.cli.running import balance_lab


def follow(page, monkeypatch):
    """Gives the commands that were run."""
    commands, output = [], ""
    for before, language, block in re.findall(r"(?s)(.*?)```(\w+)\n(.*?)```", page):
        if language == "sh":
            output = ""
            for program, *arguments in map(shlex.split, block.splitlines()):
                if program == "cd":
                    monkeypatch.chdir(*arguments)
                    continue
                assert program == "balance_lab"
                ran = balance_lab(*arguments)
                assert ran.code == 0, ran.out + ran.err
                commands.append(arguments[0])
                output += ran.out
        elif language == "text":
            assert block.strip() in output
        elif language == "toml":
            plan, heading = Path("balance_lab.toml"), block.splitlines(True)[0]
            text = plan.read_text()
            plan.write_text(
                text + block if heading.startswith("[[") else text.replace(heading, block)
            )
        else:
            named = re.match(r"# (\S+)\n", block) or re.search(r"`(\S+)`:\s*\Z", before)
            Path(named[1]).parent.mkdir(exist_ok=True)
            Path(named[1]).write_text(block)
    return commands


def exact_win_rate(enemy_hp, attack, armor, low_die_chance):
    @cache
    def wins(hero, enemy):
        total = 0.0
        for dice in product(range(1, 7), repeat=2):
            for die, chance in ((min(dice), low_die_chance), (max(dice), 1 - low_die_chance)):
                left = enemy - max(2 * die - armor, 1)
                total += chance / 36 * (1 if left <= 0 else survives(hero, left))
        return total

    @cache
    def survives(hero, enemy):
        return sum(wins(hero - hit, enemy) for hit in range(min(attack + 1, hero))) / (attack + 1)

    return wins(30, enemy_hp)


def test_the_page_takes_a_game_with_no_plan_to_a_verdict(godot, repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = follow((repository / "docs/tutorial.md").read_text("utf-8"), monkeypatch)
    assert commands.count("simulate") == 3
    assert commands[-1] == "calibrate"
    ran = balance_lab(
        "--json", "simulate", "--level=knight", "--style=pro", "--runs=100000", "--rule=fixed"
    )
    (cell,) = ran.document["cells"]
    at_random, best = (exact_win_rate(54, 4, 4, low_die_chance) for low_die_chance in (0.5, 0))
    # Nine tenths of the way to the best play, and not beyond it by four standard errors.
    assert best - 0.1 * (best - at_random) < cell["win_rate"] < best + 0.003
