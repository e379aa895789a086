"""Where rows are held, in memory, on disk or on Spark: sort, group, join, sample and fold."""
