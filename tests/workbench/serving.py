"""A real `balance_lab serve`, and a client of it that needs no browser."""

import http.client
import json
import subprocess
import sys
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

from tests.jobs.asking import PATIENCE, until


class Refused(Exception):
    """The server's error document, as its message and hint."""


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class Server:
    def __init__(self, *options, cwd=None):
        command = [sys.executable, "-m", "balance_lab", "serve", "--no-browser", "--jobs", "1"]
        self.process = subprocess.Popen(
            [*command, *map(str, options)], stdout=subprocess.PIPE, text=True, cwd=cwd
        )
        self.url = self.process.stdout.readline().strip()
        self.port = urlsplit(self.url).port
        (self.token,) = parse_qs(urlsplit(self.url).query)["token"]

    def close(self):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)

    def ask(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def _api(self, method, route, query, body=None):
        answer = self.ask(method, f"/{self.token}/api/{route}?{urlencode(query)}", body)
        if answer.status != 200:
            assert answer.status == 400, answer.body
            error = json.loads(answer.body)["error"]
            raise Refused(f"{error['message']}\n{error.get('hint', '')}")
        is_json = answer.headers["Content-Type"] == "application/json"
        return json.loads(answer.body) if is_json else answer.body

    def get(self, route, **query):
        return self._api("GET", route, query)

    def post(self, route, **values):
        return self._api("POST", route, {}, json.dumps(values))

    def upload(self, route, name, content):
        return self._api("POST", route, {"name": name}, content)

    def when(self, condition):
        """The state, once it meets the condition."""
        return until(lambda: condition(state := self.get("state")) and state)

    def verdicts(self):
        over = self.when(lambda now: now["verdicts"] and now["verdicts"]["status"] != "running")
        return over["verdicts"]

    def ended(self, slot):
        over = self.when(lambda now: now["tasks"][slot]["status"] not in ("waiting", "running"))
        return over["tasks"][slot]

    def run(self, command, **arguments):
        self.post("run", slot="test", command=command, arguments=arguments)
        return self.ended("test")

    def sheet(self, title):
        sheets = self.when(lambda now: now["game"]["is_read"])["game"]["sheets"]
        return [one["title"] for one in sheets].index(title)

    def edit(self, title, column, text, **rows):
        number = self.sheet(title)
        return self.post("edit_rows", title=title, number=number, column=column, text=text, **rows)

    def column(self, title, name, **query):
        number = self.sheet(title)
        at = [one["name"] for one in self.get("sheet", number=number)["columns"]].index(name)
        rows = self.get("rows", number=number, start=0, end=100, **query)["rows"]
        return {row["id"]: row["cells"][at]["text"] for row in rows}
