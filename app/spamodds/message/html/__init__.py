"""HTML to what a mail client shows of it: parsed, made into tokens, judged for sight and written out."""

from spamodds.message.html.pages import LEGIBLE, HtmlReader

__all__ = ["LEGIBLE", "HtmlReader"]
