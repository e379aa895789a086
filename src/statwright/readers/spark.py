"""A Spark DataFrame as a table, and the session that ``engine="spark"`` starts."""

import os
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from statwright.core import words
from statwright.core.budget import Budget
from statwright.core.errors import StatwrightError
from statwright.core.extras import require_extra
from statwright.core.progress import announce
from statwright.core.spelling import read_option
from statwright.readers import limits
from statwright.readers.raw import RawParts, distinct_names
from statwright.table.table import Source

if TYPE_CHECKING:
    from statwright.engine.spark.backend import Spark

_EACH_WORKER = "1GB"
# The driver takes states and samples, and never a table.
_DRIVER_ROOM = 1 << 24
_OLDEST = (4, 1)


def is_frame(data: Any) -> bool:
    return type(data).__module__.startswith("pyspark.") and hasattr(data, "mapInArrow")


def parts_of(frame: Any, memory: str | int | None) -> RawParts:
    source = Source("the table", "Spark")
    if frame.isStreaming:
        raise StatwrightError("Cannot read a stream, which has no last row. Give a batch frame.")
    limits.check_columns(len(frame.columns), source.name)
    names, findings = distinct_names(frame.columns)
    if not names:
        return RawParts(source, {}, [], typed=True)
    require_extra("spark", "Reading a Spark frame")
    from statwright.readers.formats.arrow_types import columns_of

    backend = _backend(frame.sparkSession, memory)
    columns = backend.taken(_for_arrow(frame), columns_of, "Reading the Spark frame")
    sizes = columns[0].map(len).gather()
    return RawParts(source, dict(zip(names, columns, strict=True)), sizes, True, findings)


def _for_arrow(frame: Any) -> Any:
    """pyarrow has no array for Spark's intervals of months, so they go as those of the calendar."""

    def plain(at: int, kind: str) -> str:
        if re.match("interval (year|month)", kind):
            return f"make_interval(0, cast(cast(c{at} AS interval month) AS int))"
        return f"to_json(c{at})" if kind == "variant" else f"c{at}"

    numbered = frame.toDF(*(f"c{at}" for at in range(len(frame.columns))))
    return numbered.selectExpr(*(plain(at, kind) for at, (_, kind) in enumerate(frame.dtypes)))


def started(master: str | None, memory: str | int | None) -> "Spark":
    """The backend on the program's own session, or else on a new one."""
    require_extra("spark", read_option("engine", "spark"))
    from pyspark.sql import SparkSession

    session = SparkSession.getActiveSession() or _new_session(master)
    if master not in (None, running := session.conf.get("spark.master", None)):
        raise StatwrightError(
            f"Spark is already running on {running}, so it cannot start on {master}. "
            f"Leave out {read_option('master')}, or stop that session."
        )
    return _backend(session, memory)


def _new_session(master: str | None) -> Any:
    from pyspark.sql import SparkSession

    from statwright.engine.disk import spill_folder
    from statwright.engine.spark.failures import explained

    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise StatwrightError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    if master and not re.fullmatch(r"local(-cluster)?(\[.+\])?|yarn|(spark|k8s)://.+", master):
        raise StatwrightError(
            f"{read_option('master')} takes local, local[4], yarn, or an address that starts with "
            f"spark:// or k8s://, not {words.quoted(master)}."
        )
    announce("Starting Spark")
    quiet = Path(__file__).parent.parent / "data" / "spark-log.properties"
    settings: dict[str, Any] = {
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.extraJavaOptions": f"-Dlog4j2.configurationFile={quiet.as_uri()}",
    }
    # Under spark-submit, the master and the rest have already been chosen.
    if master or "PYSPARK_GATEWAY_PORT" not in os.environ:
        settings["spark.master"] = master or "local[*]"
    if settings.get("spark.master", "").startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        cores = os.cpu_count() or 1
        settings |= {
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.memory": f"{1024 + 512 * cores}m",
            "spark.ui.enabled": "false",
            "spark.local.dir": spill_folder(),
            # Spark frees a checkpoint only once Java has collected its garbage.
            "spark.cleaner.periodicGC.interval": "1min",
        }
    with explained():
        return SparkSession.builder.appName("Statwright").config(map=settings).getOrCreate()


def _backend(session: Any, memory: str | int | None) -> "Spark":
    from statwright.engine.spark.backend import Spark

    if tuple(map(int, re.findall(r"\d+", session.version)[:2])) < _OLDEST:
        raise StatwrightError(f"Statwright needs Spark 4.1 or later, not {session.version}.")
    budget = Budget.of(memory or _EACH_WORKER, workers=1)
    return Spark(session, replace(budget, room=_DRIVER_ROOM))
