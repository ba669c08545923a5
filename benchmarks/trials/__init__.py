"""The trials of `benchmarks.operations`, each with its `rows`."""
