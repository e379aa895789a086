"""The gate, the worker and the command, over HTTP to servers that these tests start."""

import http.client
import json
import os
import re
import subprocess
import sys
from queue import SimpleQueue
from urllib.parse import urlsplit

import psutil
import pytest
from helpers import PENGUINS

from statwright.workbench.project import DocumentEntry, Project
from statwright.workbench.routes import LARGEST_UPLOAD


def fetch(address, path, body=None, *, method=None, **headers):
    """The status, the text and the headers. A POST comes from the page's own origin."""
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=60)
    method = method or ("GET" if body is None else "POST")
    own = {"Origin": f"http://{parts.netloc}"} if method == "POST" else {}
    sent = {name.replace("_", "-"): value for name, value in (own | headers).items() if value}
    content = body if isinstance(body, bytes | None) else json.dumps(body)
    connection.request(method, path if path[:1] == "/" else parts.path + path, content, sent)
    with connection.getresponse() as reply:
        return reply.status, reply.read().decode(), reply.headers


def post(address, name, **given):
    status, text, _ = fetch(address, f"api/{name}", given)
    assert status == 200, text
    return json.loads(text.splitlines()[-1])


def test_every_route_needs_the_token_the_host_and_the_origin(bench):
    routes = bench.site.routes()
    assert len(routes) > 30
    port, token = urlsplit(bench.address).port, urlsplit(bench.address).path.strip("/")
    for route in routes:
        method, path = min(route.methods), route.path.replace("{key}", "0")
        tries = [
            (path, {}),
            (f"/{token[:-1]}{path}", {}),
            (f"/{token}x{path}", {}),
            (f"/{token}{path}", {"Host": f"rebound.example:{port}"}),
            (f"/{token}{path}", {"Origin": "http://other.example"}),
            (f"/{token}{path}", {"Origin": f"http://127.0.0.1:{port + 1}"}),
            (f"/{token}{path}", {"Origin": "null"}),
            *[(f"/{token}{path}", {"Origin": None})] * (method == "POST"),
        ]
        for where, headers in tries:
            status, text, _ = fetch(bench.address, where, method=method, **headers)
            assert (status, token in text) == (403, False), (where, headers)
        if route.path not in ("/api/quit", "/api/upload"):
            status, text, headers = fetch(bench.address, f"/{token}{path}", method=method)
            assert status in (200, 400, 404)
            assert "script-src 'self';" in headers["Content-Security-Policy"]


def test_it_listens_on_loopback_and_the_browsers_address_works_once(bench):
    port = urlsplit(bench.address).port
    listening = (c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN")
    assert [one.ip for one in listening if one.port == port] == ["127.0.0.1"]
    first, second = (fetch(bench.address, urlsplit(bench.single_use_address).path) for _ in "ab")
    assert (first[2]["Location"], second[0]) == (urlsplit(bench.address).path, 403)


@pytest.mark.parametrize("body", [b"{", b"[]", {"desk": 1}, {"desk": "none"}, {"colour": "red"}])
def test_a_bad_request_gets_a_sentence(bench, body):
    status, text, _ = fetch(bench.address, "api/pulse", body)
    assert (status, list(json.loads(text))) == (400, ["message"])


def test_an_unforeseen_failure_shows_no_traceback(bench, monkeypatch, capsys):
    monkeypatch.setattr(bench.site.library, "recent", lambda: 1 / 0)
    status, text, _ = fetch(bench.address, "api/start", {})
    assert (status, "Division" in text, "Division" in capsys.readouterr().err) == (500, False, True)


def test_an_upload_past_the_limit_is_refused_at_once_and_leaves_nothing(bench):
    before = set(bench.site.library.folder("data").iterdir())
    size = str(LARGEST_UPLOAD + 1)
    assert fetch(bench.address, "api/upload?name=big.csv", b"", Content_Length=size)[0] == 413
    assert set(bench.site.library.folder("data").iterdir()) == before


@pytest.mark.parametrize(
    ("part", "said"),
    [
        ({"data": "x", "files": {"x": {"place": str(PENGUINS)}}}, "which you have not chosen"),
        ({"data": str(PENGUINS)}, "not among the project's files"),
        ({"steps": [{"do": "stack", "files": [str(PENGUINS)]}]}, "not among the project's files"),
        ({"steps": [{"do": "embed", "method": "sentence", "model": "a/b"}]}, "would reach a/b"),
        ({"reading": {"engine": "spark", "master": "local"}}, "would reach local"),
        ({"analyses": [{"id": "", "verb": "clean", "options": {"output": "o.csv"}}]}, "writes no"),
        ({"analyses": [{"id": "", "verb": "head", "options": {"data": "-"}}]}, "not among"),
        ({"analyses": [{"id": "", "verb": "clean", "options": {"recipe": "t.csv"}}]}, "itself"),
        ({"analyses": [{"id": "", "verb": "open"}]}, "has no analysis"),
    ],
)
def test_a_project_reaches_only_what_the_user_chose(bench, write, part, said):
    desk = post(bench.address, "open", place=str(write("x\n1\n2\n")))
    project = post(bench.address, "pulse", desk=desk)["project"]
    project |= {"analyses": [{"id": "", "verb": "head"}]} | part
    reply = post(bench.address, "job", desk=desk, job="analysis", project=project, arguments={})
    assert said in (reply.get("error") or reply["answer"]["failure"])["message"]


def test_a_job_that_will_not_stop_is_ended_and_the_next_is_answered(bench, monkeypatch):
    desk, replies = bench.site.library.open(None), SimpleQueue()
    project = Project(analyses=[DocumentEntry("", "dist bernoulli", {"p": 0.25})])
    job = bench.site.job_on(desk, "analysis", project, {})
    monkeypatch.setattr(bench.worker, "_grace", 0.05)
    bench.worker.submit(job, lambda _: None)
    (stuck := psutil.Process(bench.worker.pid)).suspend()
    first = bench.worker.submit(job, replies.put)
    bench.worker.submit(job, replies.put)
    bench.worker.cancel(first)
    assert "0.25" in replies.get(timeout=60)["answer"]["html"]
    assert (replies.empty(), stuck.is_running()) == (True, False)


@pytest.mark.skipif(sys.platform != "linux", reason="the folder is moved by an XDG variable")
def test_the_command_prints_its_address_and_its_project_survives_a_kill(tmp_path):
    def started():
        process = subprocess.Popen(
            [sys.executable, "-m", "statwright", "open", PENGUINS, "--no-browser"],
            env=os.environ | {"XDG_DATA_HOME": str(tmp_path)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        address = re.search(r"http\S+", process.stdout.readline())[0]
        desk = post(address, "start")["first"]
        return process, address, desk, post(address, "pulse", desk=desk)["project"]

    process, address, desk, project = started()
    with process:
        try:
            post(address, "save", desk=desk, revision="", project=project | {"title": "Kept"})
        finally:
            process.kill()
        # The worker shares this pipe, so it has ended too once the pipe does.
        assert urlsplit(address).path not in process.stdout.read()
    process, address, _, project = started()
    with process:
        post(address, "quit")
        assert (project["title"], process.wait(30)) == ("Kept", 0)
