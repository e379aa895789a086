"""Findings for a report to share. Their messages quote cells, so each gets a sentence that cannot.

``{names}`` are the finding's columns, with which ``{has}`` and ``{is}`` agree. ``{rows}``,
``{cells}`` and ``{values}`` give its count.
"""

from collections.abc import Sequence
from dataclasses import replace

from statwright.analysis.audit.extremes import StrayValues
from statwright.core import words
from statwright.core.codes import Code
from statwright.core.findings import Finding
from statwright.methods.restating.arithmetic import BrokenRule
from statwright.reports.profile_text import is_year

_OF_READING: dict[Code, str] = {
    "absent_column": "Some of the files lack {names}, which leaves {rows} with a gap.",
    "ambiguous_dates": "The order of day and month is in doubt in {names}.",
    "ambiguous_numbers": "{names} {has} {cells} that can be read as more than one number.",
    "blank_rows": "Reading left out {rows} with nothing in any cell.",
    "bounds": "{names} {has} {cells} with a bound in place of a value.",
    "count_table": "The table seems to have a row for each combination, with its count.",
    "date_format": "Dates in {names} were read from a written form.",
    "empty_file": "A file has no rows.",
    "encoding": "The file's text is not UTF-8.",
    "footnotes": "Notes under the table were left out.",
    "header_rows": "A header of several rows was joined into one.",
    "hidden_columns": "The sheet hides some columns, which were read all the same.",
    "hidden_rows": "The sheet hides {rows}. Hidden rows were read like the others.",
    "infinite": "{names} {has} {cells} with an infinite number, which counts as missing.",
    "label_variants": "{names} {has} labels that may be spellings of one another.",
    "merged_cells": "The sheet has merged cells.",
    "missing_code": "{names} {has} {cells} with a code that was read as missing.",
    "missing_marker": "{names} {has} {cells} with a word or mark that may mean missing.",
    "mixed_types": "{names} {has} {cells} of another kind than the rest.",
    "mixed_units": "The numbers in {names} carry different units.",
    "no_header": "The first row is data, so the columns were given names.",
    "not_calculated": "Some formulas were never calculated, so their cells are missing.",
    "number_format": "Numbers in {names} were read from a written form.",
    "number_like_labels": "{names} {has} cells that look like numbers, and were read as labels.",
    "other_tables": "The file has further sheets or tables, which were not read.",
    "rating_scale": "The answers in {names} look like a rating scale.",
    "renamed": "A blank or repeated name was changed, which gave {names}.",
    "repeated_header": "Reading left out {rows} in which the header is repeated.",
    "second_table": "The file seems to hold a second table.",
    "section_headings": "Headings among the rows became a column.",
    "short_rows": "The file has {rows} with fewer cells than the header.",
    "stray_cells": "Reading left out {cells} far from the table.",
    "survey_design": "Some columns seem to hold a sample's weights, strata or clusters.",
    "title_rows": "Reading left out {rows} above the header.",
    "total_row": "The file has {rows} with totals of the others.",
    "unknown_fields": "Some records have fields that their schema lacks, which were left out.",
}
_OF_CHECKS: dict[Code, str] = {
    "broken_rule": "One of {names} follows from the others by arithmetic, but not in {rows}.",
    "constant": "{names} {has} the same value throughout.",
    "duplicate_keys": "{names} {is} repeated in {rows}, though each row should have its own.",
    "duplicate_rows": "The table has {rows} with the same values as an earlier one.",
    "empty_column": "{names} {has} no values.",
    "filtered": "Only the rows that meet a condition were used.",
    "heavy_missing": "Much of {names} is missing.",
    "identifier": "{names} {is} taken to name rows, and not to measure anything.",
    "outliers": "{names} {has} {values} far from the rest.",
    "redundant": "{names} say much the same thing.",
    "rows_dropped": "The figures leave out {rows} with a gap in {names}.",
    "suspect_code": "{names} {has} {cells} with a value that may be a code for missing.",
    "unit_mixup": "{names} {has} {values} that may be in another unit.",
    "censored": "A duration is cut short in some rows.",
    "clustered": "Rows with the same {names} belong together.",
    "survey_weights": "The rows stand for different numbers of the population.",
    "row_order": "The rows may follow one another in time, going by {names}.",
    "time_series": "The rows follow one another in time, by {names}.",
}
_OF_MODELS: dict[Code, str] = {
    "autocorrelated": "Each of the model's residuals resembles the one before.",
    "collinear": "The model cannot tell the terms of {names} apart, so one has no estimate.",
    "copies": "Copies of a row were kept on one side of each split.",
    "exact_fit": "The model fits every row exactly.",
    "few_clusters": "The errors rest on few clusters.",
    "few_events": "There are few events for each of the model's coefficients.",
    "few_values": "{names} {has} few values, which may be classes.",
    "imbalance": "The classes of {names} are very uneven in size.",
    "influential": "The model's fit leans heavily on {rows}.",
    "leak": "{names} may give the target away.",
    "leverage_one": "The model fits {rows} exactly, whatever the outcome there.",
    "many_levels": "{names} {has} so many labels that only the commonest are told apart.",
    "nearly_collinear": "The model can hardly tell the terms of {names} apart.",
    "no_better_than_baseline": "The model predicts no better than a plain guess.",
    "non_normal_residuals": "The model's residuals are far from normal.",
    "non_proportional_hazards": "The hazard ratio of {names} changes with time.",
    "non_proportional_odds": "The model's slopes differ from one threshold to the next.",
    "nonlinear": "The model misses a curve in {names}.",
    "not_converged": "The model's fit did not settle.",
    "overdispersion": "The counts vary more than the model allows.",
    "overfitting": "The model does far better on its training rows than on new ones.",
    "random_walk": "The model's errors wander without returning.",
    "rare_classes": "Some classes of {names} have very few rows.",
    "sampled": "This comes from a random sample of {rows}.",
    "separation": "For some rows, the outcome follows exactly from {names}.",
    "small_sample": "There are too few rows for a reliable result.",
    "strong_predictor": "The target all but follows from {names}, which the model still uses.",
    "text_left_out": "The model does not use the free text in {names}.",
    "unequal_slopes": "A slope differs among groups, and the model gives them one: see {names}.",
    "unequal_variance": "The spread of the model's residuals is not constant.",
}
SENTENCES = _OF_READING | _OF_CHECKS | _OF_MODELS
_OF_ANY_OTHER = (
    "The check named {code} found something in {names}. The full report has the details."
)


def without_examples(findings: Sequence[Finding]) -> list[Finding]:
    return [replace(one, message=_sentence(one), rows=(), evidence=None) for one in findings]


def _sentence(finding: Finding) -> str:
    n_columns = len(finding.columns) or 1
    fields = {
        f"{noun}s": words.counted(finding.count, noun) if finding.count else f"some {noun}s"
        for noun in ("row", "cell", "value")
    }
    fields |= {"has": words.agree(n_columns, "has", "have"), "code": finding.code}
    fields |= {"is": words.agree(n_columns, "is", "are")}
    fields |= {"names": words.listing(finding.columns) or "the table"}
    sentence = SENTENCES.get(finding.code, _OF_ANY_OTHER).format_map(fields)
    return sentence if finding.columns else words.capital(sentence)


def in_brief(finding: Finding) -> str:
    """As an opening tells it."""
    found, name = finding.evidence, words.listing(finding.columns)
    if isinstance(found, BrokenRule):
        return f"{found.rule.in_words}, but not in {words.counted(found.count, 'row')}."
    if isinstance(found, StrayValues) and finding.code == "suspect_code" and found.values:
        codes = words.listing(map(words.as_written, found.values), last="or")
        return f"{name} is {codes} in {words.counted(found.n, 'row')}, which may mean missing."
    if isinstance(found, StrayValues) and finding.code == "outliers":
        said = words.as_written if is_year(name, found.rest.max) else words.number
        end = (
            f"up to {said(found.above.max)}"
            if found.above.n
            else f"down to {said(found.below.min)}"
        )
        rest = f"{said(found.rest.min)} to {said(found.rest.max)}"
        return (
            f"{name} has {words.counted(found.n, 'far value')}, {end}, where the rest are {rest}."
        )
    return without_examples([finding])[0].message
