import bz2
import gzip
import io
import lzma
import sys
import threading
import zipfile
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import statwright as sw
from readers import cells, finding, read

TEXT = b"g,x\na,1\nb,2\n"
WANTED = {"g": ["a", "b"], "x": [1, 2]}


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda t: zipped({"t.csv": t, "README.txt": "Hi"}),
    ],
)
def test_compressed_files(pack, write):
    path = write(pack(TEXT), "packed")
    table = sw.read(path)
    assert (cells(table), table.source.paths) == (WANTED, (path,))


def test_a_zip_file_of_several_tables_needs_a_choice():
    content = zipped({"a.csv": "y\n1\n", "b.csv": TEXT})
    assert cells(read(content, sheet="b.csv")) == WANTED
    with pytest.raises(sw.StatwrightError, match="sheet="):
        read(content)


@pytest.mark.parametrize("pack", [gzip.compress, lambda text: zipped({"t.csv": text})])
def test_a_file_that_unpacks_past_the_limit_is_refused(pack, monkeypatch):
    monkeypatch.setattr("statwright.readers.limits.UNPACKED_FREELY", 10**6)
    with pytest.raises(sw.StatwrightError, match="unpacks to more than"):
        read(pack(b"1\n" * 10**6))


def test_an_open_file_counts_as_an_input(write):
    with write(TEXT).open() as file:
        table = sw.read(file)
    assert (cells(table), table.source.paths[0].name) == (WANTED, "t.csv")


def test_standard_input(command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT))))
    assert command("head - --json").json["values"]["n_rows"] == 2


def test_several_files_are_one_table(command, write, tmp_path):
    paths = (
        write("day,x\n01/02/2024,1.5\n", "part2.csv"),
        write("Title\nX;Day;y\n2,5;13/02/2024;7\n", "part10.csv"),
    )
    table = sw.read(tmp_path / "part*.csv")
    assert cells(table) == cells(sw.read(paths))
    assert (cells(table)["x"], cells(table)["y"]) == ([1.5, 2.5], [None, 7])
    assert str(cells(table)["day"][0]) == "2024-02-01"
    assert table.source.paths == paths
    assert finding(table, "absent_column").columns == ("y",)
    assert finding(table, "title_rows").message.startswith("part10.csv")
    for given in ("'part*.csv'", "part2.csv,part10.csv"):
        assert command(f"head {given} --json").json["values"]["n_rows"] == 2


def test_paths_that_give_no_table(command, write):
    write(TEXT, "a[1].csv")
    write("p,q\n1,2\n", "b.csv")
    assert command("head 'a[1].csv'").status == 0
    for given, cause in [
        ("'*.csv'", "share too few columns"),
        ("'*.tsv'", "No file matches"),
        ("gone.csv", "Cannot open the file gone.csv"),
        (".", "is a folder"),
        ("b.csv --sheet 2", "--sheet does not apply"),
        ("mysql://me:hunter2@db/x", "Cannot read a mysql:// address"),
    ]:
        ran = command(f"head {given}")
        assert ran.status == 2
        assert cause in ran.err
        assert "hunter2" not in ran.err


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        known = self.headers["Authorization"] == f"Basic {b64encode(b'me:hunter2').decode()}"
        self.send_response(404 if "gone" in self.path else 200 if known else 401)
        self.send_header("Content-Length", str(len(TEXT) + 9 * ("short" in self.path)))
        self.end_headers()
        self.wfile.write(TEXT)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://me:hunter2@127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_web_address_is_read_and_its_secrets_are_never_shown(command, site, tmp_path):
    assert cells(sw.read(f"{site}/my data.csv")) == WANTED
    good = command(f"report {site}/t.csv?key=hunter2 --json")
    gone, short = (command(f"head {site}/{name}.csv?key=hunter2") for name in ("gone", "short"))
    assert (good.status, gone.status, short.status) == (0, 2, 2)
    assert "404" in gone.err
    assert "closed early" in short.err
    (page,) = tmp_path.iterdir()
    shown = [good.out, good.err, gone.err, short.err, page.name, page.read_text()]
    assert not any("hunter2" in text for text in shown)
