"""Polars frames as Spark takes them."""

from typing import Any

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema


def as_arrow(frame: pl.DataFrame) -> pa.Table:
    """With labels as text."""
    plain = frame.cast({pl.Enum: pl.String}, strict=False)
    return plain.to_arrow(compat_level=pl.CompatLevel.oldest())


def spark_types(schema: pa.Schema) -> Any:
    """A time keeps its clock time, whatever the session's zone."""
    return from_arrow_schema(schema, prefer_timestamp_ntz=True)


def sent(frame: pl.DataFrame, session: SparkSession) -> DataFrame:
    """Rows that are in this process, as a Spark frame."""
    rows = as_arrow(frame)
    return session.createDataFrame(rows, spark_types(rows.schema))
