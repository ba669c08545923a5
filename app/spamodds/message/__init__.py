"""Bytes or text to what a recipient sees."""

from spamodds.message.parts import Link, Message
from spamodds.message.reader import compose, parse, parse_all, warm_up
from spamodds.message.unicode import clean, clean_all

__all__ = ["Link", "Message", "clean", "clean_all", "compose", "parse", "parse_all", "warm_up"]
