"""SQLite, and a real PostgreSQL server that these tests start on loopback."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

import pytest

import statwright as sw
from readers import cells

PASSWORD = "hun@ter/2.x"
TABLES = """
CREATE TABLE "odd ""name""; x" (g TEXT, x NUMERIC, day DATE);
INSERT INTO "odd ""name""; x" VALUES ('a', 1.5, '2024-03-15'), ('b', NULL, NULL);
CREATE TABLE other (y INTEGER);
INSERT INTO other VALUES (1), (2);
"""
ODD = 'odd "name"; x'
WANTED = {"g": ["a", "b"], "x": [1.5, None], "day": [date(2024, 3, 15), None]}


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "my #1?.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(TABLES)
    return str(path)


@pytest.fixture(scope="module")
def postgres():
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if not found[0]:
        reason = "PostgreSQL is not installed (on Debian: apt-get install postgresql)"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    import psycopg

    programs = Path(found[0]).parent
    # The server refuses to run as root.
    owner = "postgres" if os.geteuid() == 0 else None
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            line = [programs / program, "-D", "data", *arguments]
            subprocess.run(line, cwd=folder, user=owner, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        if owner:
            shutil.chown(folder, owner)
        run("initdb", "-U", "me", "--pwfile=password", "--auth=scram-sha-256", "-N", "-E", "UTF8")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            place = f"127.0.0.1:{port}/postgres"
            with psycopg.connect(f"postgresql://me@{place}", password=PASSWORD) as database:
                database.execute(TABLES + "CREATE SCHEMA lab; CREATE TABLE lab.t AS SELECT 5 AS z")
            yield f"postgresql://me:{PASSWORD}@{place}"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)


def test_a_table_or_a_query(database):
    assert cells(sw.read(database, sheet=ODD)) == WANTED
    query = "SELECT y, 2 * y AS y FROM other WHERE 'a%' LIKE 'a%' AND y > 1;"
    assert cells(sw.read(database, query=query)) == {"y": [2], "y_2": [4]}


def test_mistakes_are_named(database):
    for options, cause in [
        ({}, '"other".*sheet='),
        ({"sheet": "othr"}, 'Did you mean "other"'),
        ({"query": "SELECT nothing_here FROM other"}, "nothing_here"),
        ({"query": "SELECT y FROM other WHERE y > 9"}, "no data rows"),
    ]:
        with pytest.raises(sw.StatwrightError, match=cause):
            sw.read(database, **options)


def test_a_query_cannot_write(database, tmp_path):
    for query in (
        "DELETE FROM other RETURNING y",
        "DROP TABLE other",
        "COMMIT; DELETE FROM other RETURNING y",
        f"VACUUM INTO '{tmp_path / 'copy.db'}'",
    ):
        with pytest.raises(sw.StatwrightError, match="Cannot read"):
            sw.read(database, query=query)
    assert cells(sw.read(database, sheet="other")) == {"y": [1, 2]}
    assert not (tmp_path / "copy.db").exists()


def test_an_sqlite_address_and_its_path(sqlite):
    assert sw.read(f"sqlite:///{sqlite}", sheet="other").source.paths == (Path(sqlite),)


def test_postgres_types_and_schemas(postgres):
    assert cells(sw.read(postgres, sheet="lab.t")) == {"z": [5]}
    query = (
        "SELECT true AS a, 9007199254740993 AS b, interval '90 s' AS c, '{\"k\": 1}'::jsonb AS d,"
        " timestamp '2024-03-15 09:30' AS e, 0.000000125 AS f, 1.250 AS g"
    )
    assert sw.read(postgres, query=query).to_polars().row(0) == (
        ("true", "9007199254740993", 90, '{"k": 1}', datetime(2024, 3, 15, 9, 30), 1.25e-7, 1.25)
    )


def test_a_password_is_never_shown(postgres, command, tmp_path):
    by_option = postgres.replace(f":{PASSWORD}", "") + f"?password={PASSWORD}"
    addresses = [postgres, by_option, postgres.replace("2.x", "3.x"), postgres + "?bad=%zz"]
    runs = [command(f"report '{address}' --sheet other") for address in addresses]
    assert [ran.status for ran in runs] == [0, 0, 2, 2]
    assert "password authentication failed" in runs[2].err
    shown = [ran.out + ran.err for ran in runs]
    shown += [path.name + path.read_text() for path in tmp_path.iterdir()]
    assert not any("ter/" in text or "hun@" in text or "2.x" in text for text in shown[:4])
    assert not any(PASSWORD in text for text in shown)
