"""The words, tables and charts for each record of facts. Nothing here computes a statistic."""
