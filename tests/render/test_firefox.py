"""A page in Firefox, driven through geckodriver's WebDriver protocol."""

import json
import re
import shutil
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import pytest

import statwright as sw

FIREFOX, DRIVER = shutil.which("firefox"), shutil.which("geckodriver")
pytestmark = pytest.mark.skipif(
    not (FIREFOX and DRIVER), reason="needs firefox and geckodriver on PATH"
)
VISIT = """
const all = (selector) => [...document.querySelectorAll(selector)];
while (all(".pending").length) await new Promise((resume) => setTimeout(resume, 50));
const drawn = all(".chart").filter((box) => box.querySelector(".role-mark > *")).length;
const picture = await pictureOf(await documentDrawing(all(".chart")[0]));
all("#rows th button").find((button) => button.textContent === "body_mass_g").click();
const heaviest = all("#rows td")[0].textContent;
const search = all("nav input")[0];
search.value = "biscoe";
search.dispatchEvent(new Event("input"));
const found = all("#columns h3").filter((h3) => h3.checkVisibility()).map((h3) => h3.textContent);
return { drawn, width: picture.width, heaviest, found };
"""


@pytest.fixture
def firefox():
    """Send a command to a new session, and give its value."""
    command = [DRIVER, "--port", "0", "--websocket-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver:
        port = int(re.search(r":(\d+)$", driver.stdout.readline())[1])

        def send(path, method="POST", **body):
            with closing(HTTPConnection("127.0.0.1", port, timeout=200)) as connection:
                connection.request(method, f"/session{path}", json.dumps(body))
                reply = connection.getresponse()
                value = json.load(reply)["value"]
            assert reply.status == 200, value
            return value

        try:
            wanted = {
                "moz:firefoxOptions": {"args": ["-headless"]},
                "timeouts": {"script": 150_000},
            }
            session = send("", capabilities={"alwaysMatch": wanted})["sessionId"]
            yield lambda path, **body: send(f"/{session}/{path}", **body)
            send(f"/{session}", "DELETE")
        finally:
            driver.terminate()


def test_a_report_draws_sorts_searches_and_copies(firefox, tmp_path):
    report = sw.report(sw.penguins())
    firefox("url", url=report.save(tmp_path / "page.html").as_uri())
    seen = firefox("execute/sync", script=f"return (async () => {{{VISIT}}})()", args=[])
    # Of the first five penguins and the last five, that in row 343 weighs most: 4,100 g.
    expected = {"drawn": len(report.charts), "width": 1352, "heaviest": "343", "found": ["island"]}
    assert seen == expected
