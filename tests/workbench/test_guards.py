"""Who may talk to the server, and which files and code it will touch for them."""

import json
import re
from contextlib import closing

import psutil
import pytest

from balance_lab.workbench.app import APIS
from tests.cli.running import balance_lab
from tests.jobs.asking import edit, is_alive, until
from tests.workbench.serving import Refused, Server

pytestmark = pytest.mark.slow

FILES = ["/", "/report.css", "/static/main.js", "/lib/aggrid/index.js"]
ROUTES = [(min(one.methods), one.path) for api in APIS for one in api.routes]
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


def test_every_request_needs_the_token(server):
    for method, path in [*(("GET", path) for path in FILES), *ROUTES]:
        for address in (path, f"{path}?token=", f"/{server.token[:-1]}{path}", f"{path}?token=%ff"):
            answer = server.ask(method, address)
            assert answer.status == 403, address
            assert server.token.encode() not in answer.body
    assert server.ask("GET", "/api/state", **UPGRADE).status == 403
    for path in FILES:
        assert server.ask("GET", f"/{server.token}{path}").status == 200


def test_each_start_has_its_own_token_and_ends_with_its_workers(server, game):
    with closing(Server("--project", game)) as other:
        assert other.ask("GET", f"/?token={server.token}").status == 403
        assert other.verdicts()["status"] == "done"
        children = psutil.Process(other.process.pid).children(recursive=True)
    assert other.process.returncode == 130
    assert children
    until(lambda: not any(map(is_alive, children)))


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "game.invalid:{port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://game.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_the_token_is_not_enough_from_another_site(bench, header):
    bench.edit("levels", "odds", "0.5", ids=["1"])
    headers = {name: value.format(port=bench.port) for name, value in header.items()}
    assert bench.ask("POST", f"/{bench.token}/api/discard", **headers).status == 403
    assert bench.get("state")["edits"]["count"] == 1
    own = f"http://127.0.0.1:{bench.port}"
    assert bench.ask("POST", f"/{bench.token}/api/discard", Origin=own).status == 200
    assert bench.get("state")["edits"]["count"] == 0


def test_the_page_may_load_nothing_from_elsewhere_and_cannot_be_framed(server):
    policy = server.ask("GET", f"/?token={server.token}").headers["Content-Security-Policy"]
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(
        policy.split("; ")
    )
    assert not re.search(r"\*|http|unsafe-eval", policy)


def test_no_path_leads_out_of_the_project(bench, game):
    outside = game.parent / "outside"
    balance_lab("simulate", "--project", game, "--runs", 5, "--out", outside)
    (outside / "notes.toml").write_text("private = 1")
    (game / "link").symlink_to(outside)
    before = sorted(outside.iterdir())
    for path in ("../outside", str(outside), "link"):
        for attempt in (
            lambda at: bench.run("report", folder=at),
            lambda at: bench.run("params export", file=f"{at}/sheet.csv"),
            lambda at: bench.run("project pack", archive="a.zip", more=[at]),
            lambda at: bench.get("saved_result", file=f"{at}/simulate.json"),
            lambda at: bench.get("export", name=str(game / at / "simulate.json")),
            lambda at: bench.get("plan_file", name=f"{at}/notes.toml"),
            lambda at: bench.post("save_plan", name=f"{at}/new.toml", text="", seal=""),
        ):
            with pytest.raises(Refused, match=r"outside the project|not a file of the plan"):
                attempt(path)
    edit(game / "balance_lab.toml", "[runner]", "[runner")
    bench.when(lambda now: now["game"]["problem"])
    with pytest.raises(Refused, match="outside the project"):
        bench.get("plan_file", name="../outside/notes.toml")
    assert bench.ask("GET", f"/{bench.token}/static/../guard.py").status == 404
    assert sorted(outside.iterdir()) == before


def test_no_address_or_new_files_name_leads_out_of_the_project(bench, game):
    outside = game.parent / "outside.json"
    outside.write_text('{"private": 12345}')
    for path in ("../outside.json", "res://../outside.json", str(outside)):
        with pytest.raises(Refused):
            bench.post("edit", assignment=f"{path}::private=1")
        assert bench.run("inspect", targets=[path])["status"] == "failed"
    for name in ("../../new.tres", str(game.parent / "new.tres")):
        assert bench.run("gen-level", name=name, write=True)["status"] == "failed"
    assert sorted(game.parent.iterdir()) == [game, outside]


def test_a_query_reads_only_its_tables(bench, game):
    (game.parent / "private.csv").write_text("a\n1\n")
    bench.verdicts()
    for sql in (f"FROM '{game.parent}/private.csv'", f"COPY (SELECT 1) TO '{game}/new.csv'"):
        bench.post("query", slot="sql", sql=sql)
        assert "may" in bench.ended("sql")["error"]["message"]
    assert not (game / "new.csv").exists()
    assert bench.upload("pick_table", "../../Play Test.csv", b"a\n1\n") == {"table": "my_play_test"}


def test_an_archives_code_runs_only_when_the_user_says_so(server, game, tmp_path):
    witness, archive = tmp_path / "ran", tmp_path / "handed.zip"
    with (game / "model.py").open("a") as model:
        model.write(f"open({str(witness)!r}, 'w').close()\n")
    balance_lab("project", "pack", archive, "--project", game)
    for name in ("model.py", "balance_lab.toml"):
        (game / name).unlink()
    witness.unlink(missing_ok=True)
    server.post("open_game", folder=str(game))
    server.get("state")  # so that the verdicts are live
    picked = server.upload("pick_archive", archive.name, archive.read_bytes())["archive"]
    with pytest.raises(Refused, match="under Open"):
        server.run("project unpack", archive=picked, folder=".")
    server.post("open_archive", archive=picked, folder=str(game))
    with closing(Server("--project", game)) as restarted:
        for one in (server, restarted):
            state = one.when(lambda now: now["game"]["is_read"])
            assert state["game"]["is_held"] and not state["verdicts"]
            with pytest.raises(Refused, match="not been allowed"):
                one.run("simulate")
    assert str(witness) in server.get("plan_file", name="model.py")["text"]
    assert not witness.exists()
    server.post("allow_code")
    assert server.verdicts()["status"] == "done"
    assert witness.exists()


@pytest.mark.parametrize("body", [b"[1]", b"{", b'{"seal": 5}', b'{"bench": 1, "seal": ""}'])
def test_a_malformed_request_gets_an_error_document(bench, body):
    answer = bench.ask("POST", f"/{bench.token}/api/apply", body)
    assert (answer.status, json.loads(answer.body)["command"]) == (400, "error")


def test_a_port_that_is_taken_is_told(server, game):
    ran = balance_lab("serve", "--project", game, "--port", server.port, "--no-browser")
    assert ran.code == 2
    assert f"cannot listen on port {server.port}" in ran.err
