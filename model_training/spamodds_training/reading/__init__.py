"""Labelled messages to rows of features: sifted, extracted and sampled, a chunk at a time."""
