"""SQLite, and a real PostgreSQL server that these tests start on loopback."""

import gzip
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
from statwright.readers.formats.sql import connection_settings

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


def test_postgres_dates_without_end_and_with_summer_time(postgres):
    query = (
        "SELECT d::date AS day, d::timestamp AS moment, d::timestamptz AS zoned FROM unnest("
        "ARRAY['2024-01-15', '2024-07-15', 'infinity', '-infinity', '0044-03-15 BC']) AS d"
    )
    table = sw.read(f"{postgres}?options=-c%20TimeZone%3DEurope/Berlin", query=query)
    wanted = [date(2024, 1, 15), date(2024, 7, 15), None, None, None]
    assert cells(table) == dict.fromkeys(("day", "moment", "zoned"), wanted)
    assert table.column("zoned").unit == "Europe/Berlin"


@pytest.mark.parametrize(
    ("address", "wanted"),
    [
        ("me:pw@db.test/shop?application_name=me@other.test", ("db.test", "me", "pw")),
        ("db.test?user=me@corp&password=p@ss", ("db.test", "me@corp", "p@ss")),
        (
            "db.test:5432/shop?password=pw&user=me@other.test/x",
            ("db.test", "me@other.test/x", "pw"),
        ),
        ("me:p@s/s%3F#100%@db.test/shop", ("db.test", "me", "p@s/s?#100%")),
        ("me@corp:p@ss@[::1]:5432", ("::1", "me@corp", "p@ss")),
        ("db.test/shop@2024", ("db.test", None, None)),
        ("me@a.test:1,b.test:2/shop", ("a.test,b.test", "me", None)),
        ("/shop?host=/run/postgresql", ("/run/postgresql", None, None)),
    ],
)
def test_an_address_is_parsed_without_connecting(address, wanted):
    settings = connection_settings(f"postgresql://{address}")
    assert tuple(map(settings.get, ("host", "user", "password"))) == wanted


@pytest.mark.parametrize(
    "address",
    [
        "me:s3@db.test/x?a@other.test/y",
        "me:s3@cr/et@db.test",
        "db.test/shop?password=a&s3=cr",
        "me:s3?c=r@db.test/x",
    ],
)
def test_an_address_in_doubt_is_refused_without_its_password(address):
    with pytest.raises(sw.StatwrightError, match="%40") as refusal:
        connection_settings(f"postgresql://{address}")
    assert "s3" not in str(refusal.value)
    assert refusal.value.__context__ is None


@pytest.mark.parametrize(
    "address",
    [
        "jdbc:postgresql://db.test/shop?user=me&password=s3cret",
        "jdbc:oracle:thin:me/s3cret@db.test:1521/shop",
        "mysql://me:s3cret@db.test/shop",
        "Server=db.test;Uid=me;Pwd=s3cret",
        "host=db.test password=s3cret?",
    ],
)
def test_other_addresses_keep_their_password(address):
    with pytest.raises(sw.StatwrightError) as refusal:
        sw.read(address)
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize("kind", ["fts5(y)", "rtree(y, low, high)"])
def test_a_virtual_table(tmp_path, kind):
    with closing(sqlite3.connect(tmp_path / "t.db")) as database:
        database.executescript(f"CREATE VIRTUAL TABLE t USING {kind}; INSERT INTO t (y) VALUES (7)")
    assert cells(sw.read(tmp_path / "t.db"))["y"] == [7]


def test_a_database_in_wal_mode_is_read_whole_and_left_as_it_was(tmp_path):
    def rows_in(name):
        before = sorted(tmp_path.iterdir())
        assert cells(sw.read(tmp_path / name, sheet="other")) == {"y": [1, 2]}
        assert sorted(tmp_path.iterdir()) == before

    with closing(sqlite3.connect(tmp_path / "live.db")) as database:
        database.executescript(f"PRAGMA journal_mode = WAL; {TABLES}")
        rows_in("live.db")
        for end in ("", "-wal"):
            shutil.copy(tmp_path / f"live.db{end}", tmp_path / f"copy.db{end}")
        rows_in("copy.db")
    rows_in("live.db")
    (tmp_path / "t.db.gz").write_bytes(gzip.compress((tmp_path / "live.db").read_bytes()))
    rows_in("t.db.gz")
