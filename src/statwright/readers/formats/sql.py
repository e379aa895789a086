"""A table or a query from SQLite or PostgreSQL. The database is opened read-only."""

import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import date, datetime, time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, unquote

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.extras import missing_extra
from statwright.core.spelling import read_option
from statwright.readers.files import File
from statwright.readers.formats.records import series_of, table_of
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable, chosen
from statwright.table.table import Source

_WAIT_SECONDS = 15
_SQLITE_TABLES = (
    "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    " ORDER BY name"
)
_POSTGRES_TABLES = (
    "SELECT n.nspname, c.relname, pg_table_is_visible(c.oid) FROM pg_class c"
    " JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('r', 'v', 'm', 'p', 'f')"
    " AND n.nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1, 2"
)
# The tables in which a virtual table keeps its content.
_SHADOWS = "data|idx|content|docsize|config|segments|segdir|stat|node|parent|rowid"
_VIRTUAL = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%'"
_ESCAPES = "In a password, write @ as %40, / as %2F, ? as %3F and & as %26."


def read_sqlite(file: File, options: ReadOptions) -> RawTable:
    try:
        with _opened(file) as database:
            # Read-only mode would still let ATTACH and VACUUM INTO write another file.
            database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            database.execute("PRAGMA query_only = ON")
            virtual = [name for (name,) in database.execute(_VIRTUAL)]
            shadows = {f"{name}_{end}" for name in virtual for end in _SHADOWS.split("|")}
            tables = {n: (n,) for (n,) in database.execute(_SQLITE_TABLES) if n not in shadows}
            return _fetched(database.execute, tables, Source(file.name, "SQLite"), options)
    except (sqlite3.Error, OSError) as error:
        writes = re.search("readonly|attached", str(error))
        reason = "only a SELECT may run" if writes else str(error).rstrip(".")
        raise StatwrightError(f"Cannot read {file.name}: {reason}.") from error


@contextmanager
def _opened(file: File) -> Iterator[sqlite3.Connection]:
    """Even a reader of a database in WAL mode makes two files beside it, if they are not there."""
    with ExitStack() as stack:
        path, mode = file.path and file.path.resolve(), "mode=ro"
        if path and file.start[18:19] == b"\2":
            log, index = (path.with_name(f"{path.name}-{end}") for end in ("wal", "shm"))
            if not log.exists():
                mode = "immutable=1&mode=ro"
            elif not index.exists():
                folder = stack.enter_context(TemporaryDirectory())
                path, _ = (Path(shutil.copy(one, folder)) for one in (path, log))
        address = f"{path.as_uri()}?{mode}" if path else ":memory:"
        database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        if not path:
            # A database in memory cannot be in WAL mode, which these two bytes would say.
            database.deserialize(file.load(0, 18) + b"\1\1" + file.load(20))
        yield database


def read_postgres(address: str, options: ReadOptions) -> RawTable:
    try:
        import psycopg
    except ImportError:
        raise missing_extra("sql", "PostgreSQL") from None
    settings = connection_settings(address)
    try:
        with closing(psycopg.connect(**settings)) as database:
            database.read_only = True
            _allow_endless_dates(database)
            tables = {
                table if visible else f"{schema}.{table}": (schema, table)
                for schema, table, visible in database.execute(_POSTGRES_TABLES)
            }
            if options.sheet and options.sheet not in tables:
                tables |= {".".join(parts): parts for parts in tables.values()}

            def execute(query: Any) -> Any:
                # A prepared statement is one statement, so none can end the read-only transaction.
                return database.execute(query, prepare=True)

            return _fetched(execute, tables, Source(database.info.dbname, "PostgreSQL"), options)
    except (psycopg.Error, UnicodeError) as error:
        reason = " ".join(str(error).partition("\n")[0].split()).rstrip(".")
    # Raised out here, so that no traceback holds the driver's error and what it was given.
    raise StatwrightError(f"Cannot read from PostgreSQL: {reason}.")


def connection_settings(address: str) -> dict[str, Any]:
    """The address as libpq reads it. Its errors repeat the address, so they are not passed on."""
    from psycopg import Error
    from psycopg.conninfo import conninfo_to_dict

    place, *query = re.split(r"(?=\?\w+=)", address.partition("://")[2], maxsplit=1)
    # People leave an @ or a / in a password as it is, where libpq would take the rest for the host.
    login, at, server = place.rpartition("@")
    user, colon, password = login.partition(":")
    in_query = "?" in user or re.search(r"@.*\?", password)
    if not in_query and "/" not in user and ("/" in server or "/" not in login):
        place = colon.join(quote(unquote(part), safe="") for part in (user, password)) + at + server
    elif colon or in_query:
        raise StatwrightError(f"Cannot tell the host in that PostgreSQL address. {_ESCAPES}")
    # Without a slash before the query, libpq would end the login at an @ in the query.
    place += "/" * ("/" not in place)
    with suppress(Error, UnicodeError):
        stated = conninfo_to_dict("".join(["postgresql://", place, *query]))
        return {"connect_timeout": _WAIT_SECONDS} | stated
    raise StatwrightError(
        "That is no valid PostgreSQL address. Write it as postgresql://user:password@host:port/db, "
        f"with only libpq's settings after a ?. {_ESCAPES}"
    )


def _allow_endless_dates(database: Any) -> None:
    """Python has no date for infinity, nor any BC. They become the calendar's ends."""
    from psycopg import DataError, adapters
    from psycopg.adapt import Loader

    class Endless(Loader):
        def __init__(self, oid: int, context: Any = None) -> None:
            super().__init__(oid, context)
            usual: Any = adapters.get_loader(oid, self.format)
            self.usual = usual(oid, context).load
            self.name = adapters.types[oid].name

        def load(self, data: Any) -> Any:
            try:
                return self.usual(data)
            except DataError:
                early = re.search(b"^-|BC$", bytes(data))
                day = date.min if early else date.max
                zone = database.info.timezone if self.name == "timestamptz" else None
                return day if self.name == "date" else datetime.combine(day, time(12), zone)

    for name in ("date", "timestamp", "timestamptz"):
        database.adapters.register_loader(name, Endless)


def _fetched(
    execute: Callable[[str], Any],
    tables: Mapping[str, Sequence[str]],
    source: Source,
    options: ReadOptions,
) -> RawTable:
    query, wanted, names = options.query, options.sheet, list(tables)
    if query is not None and wanted is not None:
        raise StatwrightError(
            f"Give {read_option('sheet')} for a whole table or {read_option('query')}, but not "
            "both."
        )
    if query is not None and not re.search(r"\s", query.strip()):
        query, wanted = None, query
    details = {}
    if query is None:
        if wanted is None and len(names) != 1:
            held = words.listing(map(words.quoted, names), most=20)
            pick = (
                f"the tables {held}. Pick one with {read_option('sheet')}, or give a SELECT with "
                f"{read_option('query')}"
            )
            raise StatwrightError(f"{source.name} has {pick if names else 'no table'}.")
        name = names[0 if wanted is None else chosen(wanted, names, "table", source.name)]
        quoted = ('"' + part.replace('"', '""') + '"' for part in tables[name])
        query, details = f"SELECT * FROM {'.'.join(quoted)}", {"table": name}
    cursor = execute(query)
    if cursor.description is None:
        raise StatwrightError(
            f"{read_option('query')} must be a SELECT, but this one returns no columns."
        )
    headers = [column[0] for column in cursor.description]
    cells = list(zip(*cursor.fetchall(), strict=True)) or [()] * len(headers)
    return table_of(source, headers, map(series_of, cells), typed=False).noting(**details)
