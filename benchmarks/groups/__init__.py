"""The groups of `benchmarks.speed`. Each has a function `rows`, from a `Stage` to its results."""
