"""Bytes or text to what a recipient sees."""
