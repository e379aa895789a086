"""Cells become numbers, dates, labels or missing values, judged on the whole column."""
