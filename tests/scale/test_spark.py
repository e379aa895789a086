"""Real Spark, bound to loopback.

SPARK_TEST_MASTER="local-cluster[2,1,1024]" runs the executors in processes of their own, and
CI=true runs every case in ``ON_SPARK``.
"""

import os
import pkgutil
import shutil
import sys
from datetime import datetime
from importlib import import_module

import polars as pl
import pytest
from helpers import assert_same, assert_same_numbers, in_parts, tiny_budget
from polars.testing import assert_frame_equal

import scale
import statwright as sw
from scale import PART_ROWS, ROOM, sales
from scale.test_same_answers import answer

pytestmark = pytest.mark.skipif(
    not (shutil.which("java") or os.environ.get("JAVA_HOME")), reason="Spark needs Java 17"
)
MASTER = os.environ.get("SPARK_TEST_MASTER", "local[2]")
ON_SPARK = [
    name
    for module in pkgutil.iter_modules(scale.__path__)
    if module.name.startswith("cases_")
    for name in getattr(import_module(f"scale.{module.name}"), "ON_SPARK", ())
]
# Between them these fold, sort, shuffle and write.
A_FEW = ["pooled t", "mann-whitney", "pivot", "predict"]
# Java's optimising compiler costs more than it saves in so short a life.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        settings = {
            "spark.master": MASTER,
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.extraJavaOptions": JAVA_OPTIONS,
            "spark.executor.extraJavaOptions": JAVA_OPTIONS,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.shuffle.partitions": "2",
        }
        session = SparkSession.builder.config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def backend(spark):
    from statwright.engine.spark.backend import Spark

    return Spark(spark, tiny_budget(PART_ROWS, ROOM))


@pytest.fixture(scope="module")
def table(backend):
    return in_parts(sales(), backend, PART_ROWS)


@pytest.mark.parametrize("name", ON_SPARK if os.environ.get("CI") else A_FEW)
def test_spark_agrees_with_memory(name, table, tmp_path):
    whole = answer(name, sw.read(sales()), tmp_path / "whole")
    assert_same(answer(name, table, tmp_path / "parted"), whole)


def test_a_relayed_sort(backend, monkeypatch):
    table = in_parts(sales().select("chance"), backend, PART_ROWS)
    monkeypatch.setattr("statwright.engine.ranges.FAN_OUT", 3)
    ranks = table.ranked("chance").pieces(["chance"]).map(sw.Table.to_polars).gather()
    assert pl.concat(ranks)["chance"].equals(sales()["chance"].rank())


def frame_of(spark, frame):
    return spark.createDataFrame(frame.to_arrow(compat_level=pl.CompatLevel.oldest()))


def test_a_frame_is_read_as_in_memory_and_handed_back(spark):
    messy = sales().rename({"spend": "spend.total", "member": "`is` member"})
    messy = messy.with_columns(visits=pl.col("visits").replace(7, -999))
    table, whole = sw.read(frame_of(spark, messy)), sw.read(messy)
    assert (table.columns, table.findings) == (whole.columns, whole.findings)
    assert table.findings[0].code == "missing_code"
    back = pl.DataFrame(table.to_spark().toArrow())
    assert back.equals(whole.to_polars().cast({pl.Enum: pl.String}))


@pytest.fixture(scope="module")
def taken(spark):
    return sw.read(frame_of(spark, sales()))


@pytest.mark.parametrize(
    "made",
    [
        lambda table: sw.clean(table, recipe=sw.Recipe().filter("visits > 2")),
        lambda table: sw.clean(table, recipe=sw.Recipe().filter("visits < 0")),
        lambda table: sw.sample(table, n=5, seed=1),
        lambda table: sw.predict(sw.regress(sales(), "spend ~ visits", challenge=False), table),
    ],
    ids=["clean", "no rows", "sample", "predict"],
)
def test_a_small_result_is_handed_back_too(taken, made):
    back = pl.DataFrame(made(taken).table.to_spark().toArrow())
    assert_frame_equal(back, made(sales()).table.to_polars().cast({pl.Enum: pl.String}))


def test_intervals_and_a_zone_without_a_name(spark):
    frame = spark.sql(
        "SELECT INTERVAL '1 14' DAY TO HOUR AS worked, INTERVAL '1-2' YEAR TO MONTH AS term,"
        " make_interval(0, 1, 0, 2) AS span, TIMESTAMP '2024-03-14 19:00:00Z' AS at,"
        " CAST(1.5 AS DECIMAL(38, 18)) AS amount, parse_json('[1]') AS extra"
    )
    spark.conf.set("spark.sql.session.timeZone", "+05:30")
    try:
        table = sw.read(frame)
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")
    day, moment = 86_400, datetime(2024, 3, 15, 0, 30)
    assert table.to_polars().row(0) == (38 * 3600, 425 * day, 32 * day, moment, 1.5, "[1]")
    assert table.column("at").unit == "UTC+05:30"


def test_a_time_that_is_sent_keeps_its_clock_time(spark):
    # Berlin's clocks skipped this half hour.
    rows = pl.select(at=pl.datetime(2024, 3, 31, 2, 30))
    spark.conf.set("spark.sql.session.timeZone", "Europe/Berlin")
    try:
        assert pl.DataFrame(sw.read(rows).to_spark().toArrow()).equals(rows)
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")


def test_the_table_reaches_neither_the_driver_nor_one_partition(spark, monkeypatch):
    n, fetched = 400_000, []
    frame = spark.range(0, n, 1, 1).selectExpr("sin(id) as x", "cos(id) + sin(id) as y")
    collect = type(frame).collect

    def counted(rows):
        found = collect(rows)
        fetched.extend(len(cell) for row in found for cell in row if isinstance(cell, bytes))
        return found

    monkeypatch.setattr(type(frame), "collect", counted)
    for other in ("toLocalIterator", "toArrow", "toPandas"):
        monkeypatch.setattr(type(frame), other, None)
    table = sw.read(frame, memory="20MB")
    found = sw.correlate(table, "x", "y", method="spearman", challenge=False)
    assert 0 < sum(fetched) < 8 * n / 2
    assert table.to_spark().rdd.getNumPartitions() > 1
    monkeypatch.undo()
    in_memory = sw.correlate(frame.toArrow(), "x", "y", method="spearman", challenge=False)
    assert_same_numbers(found, in_memory)


def test_the_command_reads_a_messy_file_on_the_executors(spark, command, write):
    write("Visits\n\nname;kg\n" + "a;1,5\nb;-999\nc;2,25\nA;3\n" * 50 + "Source: a survey\n")
    on_spark = command("describe t.csv --engine spark --json").json
    assert_same(on_spark, command("describe t.csv --json").json)


def test_a_refusal_on_an_executor_is_the_same_error(table):
    def refuse(_):
        raise sw.StatwrightError('Row 3 has "ü".')

    with pytest.raises(sw.StatwrightError, match=r'^Row 3 has "ü"\.$'):
        table.pieces().map(refuse).stored()


def test_an_empty_frame(spark):
    with pytest.raises(sw.StatwrightError, match="no data rows"):
        sw.describe(spark.range(0))


def test_another_master_is_refused(spark, write):
    with pytest.raises(sw.StatwrightError, match="already running"):
        sw.read(write("x\n1\n"), engine="spark", master="local[7]")


@pytest.mark.skipif("cluster" not in MASTER, reason="SPARK_TEST_MASTER names no local cluster")
def test_executors_are_processes_of_their_own(table):
    def java(_):
        import psutil

        return next(p.pid for p in psutil.Process().parents() if p.name() == "java")

    assert len(set(table.pieces([]).map(java).gather())) == 2
