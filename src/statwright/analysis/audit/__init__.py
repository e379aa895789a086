"""What is wrong with a table: the audit, the checks that users add to it, and outliers."""
