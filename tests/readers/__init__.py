"""Reading. Expected values are those that each test writes, or follow by eye from its text."""

import io

import statwright as sw


def read(text, **options):
    return sw.read(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **options)


def cells(table):
    return table.to_polars().to_dict(as_series=False)


def one_column(values, name="x", separator=",", **options):
    """The table with these cells in one column, beside a column of labels."""
    rows = (f'g{separator}"{value}"\n' for value in values)
    return read(f"group{separator}{name}\n" + "".join(rows), **options)


def finding(table, code):
    (found,) = [finding for finding in table.findings if finding.code == code]
    return found
