"""Work on more values than fit in memory, written once for every place that holds them."""
