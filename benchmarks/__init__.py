"""Measures spamodds beside its peers. Run each as `python -m benchmarks.NAME --corpora DIR`."""
