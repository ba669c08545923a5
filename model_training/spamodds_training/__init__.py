"""Offline work: reading labelled data, fitting models and measuring them."""
