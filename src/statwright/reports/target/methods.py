"""The methods paragraph, and the commands that make the figures again."""

import platform
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.blocks import Block, Section, Text
from statwright.reports.target.associations import BINS
from statwright.reports.target.evidence import TargetEvidence
from statwright.table.table import Table

_STAND_IN = "data.csv"
# A report to share must not quote cells, as these reading options can.
_QUOTING = ("--query=", "--order=", "--na=", "--not-na=")
# These do not apply to the table once it is saved afresh.
_OF_THE_FILE = ("--sheet", "--query", "--separator", "--encoding", "--skip-rows", "--header-rows")
_MEASURES = (
    "Association was measured by Spearman's ρ for two ordered columns, by the correlation ratio of "
    "ranks for an ordered column and a category, and by Cramér's V for two categories, the last "
    f"two corrected for bias. An ordered column was also tried in {BINS} bins, to catch a relation "
    "that bends. Each was tested by its chi-square approximation on complete pairs, and Holm's "
    "method held the chance of any false finding to 5%."
)


def _versions() -> str:
    libraries = (
        f"NumPy {np.__version__}",
        f"SciPy {version('scipy')}",
        f"Polars {pl.__version__}",
        f"scikit-learn {version('scikit-learn')}",
    )
    tools = f"Python {platform.python_version()}, {', '.join(libraries)}"
    return f"Statwright {version('statwright')} ({tools})"


def paragraph(evidence: TargetEvidence, sums: Mapping[str, str], seed: int) -> str:
    table, target = evidence.table, evidence.target
    marks = words.listing(f"{name}: {digest}" for name, digest in sums.items())
    sentences = [
        f"We analysed {target} in {table.name}, which has {words.counted(table.n, 'row')}, "
        f"{evidence.n:,} of them with a value for it (SHA-256 of {marks}).",
        f"We tested {words.counted(len(evidence.associations), 'column')} against it"
        + f", having set aside {words.listing(evidence.leaked)} as restating it"
        * bool(evidence.leaked)
        + ".",
        _MEASURES,
        evidence.searched,
    ]
    if model := evidence.model.result:
        errors = "HC3" if model.values["errors"] == "hc3" else model.values["errors"]
        sentences.append(
            f"The adjusted model was a {model.values['family']} regression, "
            f"{model.values['formula']}, on {model.n:,} "
            f"complete rows with {errors} standard errors. Its terms were chosen from the same "
            "rows, so its p-values are descriptive.".replace("a ordinal", "an ordinal")
        )
    if learned := evidence.prediction.result:
        sentences.append(
            f"Prediction was assessed on {learned.values['n_sampled']:,} rows by nested "
            "cross-validation, "
            "with each model prepared, tuned and chosen without its test rows."
        )
    sentences.append(f"We used {_versions()}, with seed {seed}.")
    return " ".join(filter(None, sentences))


def _reading(evidence: TargetEvidence) -> list[str]:
    """The table's file and the options with which it was read, as the command takes them."""
    table = evidence.table
    paths = dict.fromkeys(table.source.paths)
    files = [path.name for path in paths if path.exists() and paths.keys().isdisjoint(path.parents)]
    flags = [f"--counts-in={table.counts_in}"] if table.counts_in else []
    for name, value in table.source.options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            given = {k: v if isinstance(v, str) else ",".join(v) for k, v in value.items()}
            flags += [f"{flag}={key}={text}" for key, text in given.items()]
        elif value is True:
            flags.append(flag)
        else:
            flags.append(f"{flag}={','.join(value) if isinstance(value, tuple) else value}")
    if not files:
        flags = [flag for flag in flags if not flag.startswith(_OF_THE_FILE)]
    return [re.sub(r"^-", "./-", ",".join(files) or _STAND_IN), *flags]


def _pair(table: Table, target: str, name: str) -> tuple[str, ...]:
    """The verb that looks into one association, and its arguments."""
    groups = [n for n in (name, target) if table.column(n).type == "category"]
    if not groups:
        return "correlate", "--method=spearman", name, target
    outcome = target if groups[0] == name else name
    if table.column(outcome).type == "date":
        return "plot", f"--by={groups[0]}", outcome
    return "compare", f"--by={groups[0]}", outcome


def commands(evidence: TargetEvidence, options: Sequence[str]) -> Iterator[dict[str, str]]:
    """``options`` are those of the report itself."""
    table, target, (file, *reading) = evidence.table, evidence.target, _reading(evidence)
    wanted = {"This whole page": ("report", f"--target={target}", *options)}
    wanted["The data problems"] = ("audit",)
    for profile in evidence.profiles:
        name = profile.association.column
        wanted[f"{target} and {name}, in full"] = _pair(table, target, name)
    for title, step in (
        ("The adjusted model", evidence.model),
        ("The prediction", evidence.prediction),
    ):
        if step.result is not None:
            wanted[title] = step.arguments
    if evidence.private:
        reading = [flag for flag in reading if not flag.startswith(_QUOTING)]
    for title, (verb, *arguments) in wanted.items():
        flags = [word for word in arguments if word.startswith("--")] + reading
        names = [word for word in arguments if not word.startswith("--")]
        dashed = any(name.startswith("-") for name in names)
        rest = [*flags, "--", *names] if dashed else [*names, *flags]
        yield {"figure": title, "command": shlex.join(["statwright", verb, file, *_spaced(rest)])}


def _spaced(arguments: Sequence[str]) -> Iterator[str]:
    """A flag stands apart from its value, unless the value would then look like a flag."""
    for word in arguments:
        flag, equals, value = word.partition("=")
        apart = equals and flag.startswith("--") and not value.startswith("-")
        yield from (flag, value) if apart else (word,)


def section(evidence: TargetEvidence, text: str, lines: Sequence[Mapping[str, str]]) -> Section:
    source = evidence.table.source
    where = "Run these in the folder that holds the data."
    if not any(path.is_file() for path in source.paths):
        where = f"To run these, first save the table as {_STAND_IN}."
    if evidence.private:
        where += " They omit reading options that could quote the data, and pool no rare labels."
    blocks: list[Block] = [Text(text), Text(where, "muted")]
    for line in lines:
        blocks += [Text(f"{line['figure']}:", "muted"), Text(line["command"], "formula")]
    return Section("Methods", tuple(blocks), anchor="methods", page_only=True)
