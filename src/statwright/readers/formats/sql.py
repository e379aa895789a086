"""A table or a query from SQLite or PostgreSQL. The database is opened read-only."""

import re
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any
from urllib.parse import unquote

from statwright.core import words
from statwright.core.errors import StatwrightError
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
_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}


def read_sqlite(file: File, options: ReadOptions) -> RawTable:
    address = f"{file.path.as_uri()}?mode=ro" if file.path else ":memory:"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            if not file.path:
                database.deserialize(file.load())
            # Read-only mode would still let ATTACH and VACUUM INTO write another file.
            database.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
            )
            tables = {name: (name,) for (name,) in database.execute(_SQLITE_TABLES)}
            return _fetched(database.execute, tables, Source(file.name, "SQLite"), options)
    except sqlite3.Error as error:
        reason = "only a SELECT may run" if "authoriz" in str(error) else str(error).rstrip(".")
        raise StatwrightError(f"Cannot read {file.name}: {reason}.") from error


def read_postgres(address: str, options: ReadOptions) -> RawTable:
    try:
        import psycopg
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        raise StatwrightError('PostgreSQL needs an extra: pip install "statwright[sql]".') from None
    address, password = _without_password(address)
    try:
        settings: dict[str, Any] = {"connect_timeout": _WAIT_SECONDS} | conninfo_to_dict(address)
        with closing(psycopg.connect(**settings, password=password)) as database:
            database.read_only = True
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


def _without_password(address: str) -> tuple[str, str | None]:
    """The driver repeats a faulty address in its errors, so it never sees the password there."""
    rest, password = address.partition("://")[2], None
    if match := re.search(r"(?<=[?&])password=([^&]*)&?", rest):
        rest, password = (rest[: match.start()] + rest[match.end() :]).rstrip("?&"), match[1]
    # People leave an @ or a / in a password as it is, so the login runs to the last @.
    login, at, place = rest.rpartition("@")
    user, colon, secret = login.partition(":")
    password = secret if colon else password
    return f"postgresql://{user}{at}{place}", password and unquote(password)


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
