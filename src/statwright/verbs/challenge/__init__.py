"""How ``compare``, ``correlate``, ``regress`` and ``report`` put their conclusions on trial."""
