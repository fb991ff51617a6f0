"""The real Godot editor in a window, with a plugin that works it for a test."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from tests.jobs.asking import PATIENCE

HANDS = Path(__file__).with_name("hands")


class Editor:
    def __init__(self, godot, project, scratch, **variables):
        """`scratch` is its home, and its `xdg-open` there only notes the address."""
        self.scratch, self.log = scratch, scratch / "log"
        shutil.copytree(HANDS, project / "addons/hands", dirs_exist_ok=True)
        if "addons/hands" not in (project / "project.godot").read_text():
            with (project / "project.godot").open("a") as settings:
                settings.write("\n[editor_plugins]\n\n")
                settings.write('enabled=PackedStringArray("res://addons/hands/plugin.cfg")\n')
        scratch.mkdir(exist_ok=True)
        (scratch / "xdg-open").write_text('#!/bin/sh\nprintf %s "$1" >"$HANDS/opened"\n')
        (scratch / "xdg-open").chmod(0o755)
        homes = ("HANDS", "HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
        environment = os.environ | dict.fromkeys(homes, str(scratch))
        environment["PATH"] = os.pathsep.join([str(scratch), os.defpath])
        environment["PYTHONPATH"] = str(Path(__file__).parents[2])
        command = [godot, "--editor", "--path", project, "--rendering-driver", "opengl3"]
        command += ["--audio-driver", "Dummy", "--resolution", "1400x900", "--language", "en"]
        command += ["--disable-render-loop"]  # to draw with no graphics card takes most of the time
        for is_last in (False, True):  # on a busy machine Godot now and then aborts as it starts
            with self.log.open("w") as log:
                self.process = subprocess.Popen(
                    command, env=environment | variables, stdout=log, stderr=log
                )
            try:
                self.do("1")
                return
            except AssertionError:
                self.close()
                if is_last:
                    raise

    def close(self):
        self.process.kill()
        self.process.wait()

    def do(self, expression):
        """Its value. It may use `editor`, `settings` and the functions of hands.gd."""
        answer = self.scratch / "answer"
        (self.scratch / "asking").write_text(expression)
        (self.scratch / "asking").rename(self.scratch / "ask")
        deadline = time.monotonic() + PATIENCE
        while not answer.exists():
            assert time.monotonic() < deadline, self.log.read_text()
            assert self.process.poll() is None, self.log.read_text()
            time.sleep(0.02)
        found = json.loads(answer.read_text())
        answer.unlink()
        assert not found["error"], f"{expression}: {found['error']}"
        return found["value"]

    def shows(self, *texts, without=()):
        """All that the dock shows, once it has these."""
        deadline = time.monotonic() + PATIENCE
        while True:
            seen = self.do("seen()")
            if all(one in seen for one in texts) and not any(one in seen for one in without):
                return seen
            assert time.monotonic() < deadline, f"{seen}\n{self.log.read_text()}"
            time.sleep(0.2)

    def click(self, text):
        self.shows(f"[{text}]")
        self.do(f'click("{text}")')

    def script_errors(self):
        lines = self.log.read_text().splitlines()
        return [line for line in lines if "SCRIPT ERROR" in line or "addons/balance_lab" in line]
