"""What a label cell means."""

import re
import unicodedata

_SPAM_WORDS = ["spam", "junk", "phishing", "smishing", "scam", "phishingemail"]
_HAM_WORDS = [
    "ham",
    "notspam",
    "nonspam",
    "nospam",
    "keinspam",
    "notjunk",
    "legit",
    "legitimate",
    "normal",
    "safeemail",
]
WORDS = dict.fromkeys(_SPAM_WORDS, True) | dict.fromkeys(_HAM_WORDS, False)
# Spreadsheets write true and false in the language of their menus.
_YES = ["1", "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar"]
_NO = ["0", "false", "f", "no", "n", "falsch", "faux", "falso", "onwaar"]
FLAGS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)

_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]*)?(?:[eE][+-]?[0-9]+)?")
_PUNCTUATION = re.compile(r"[\W_]+")
_LONGEST = 100
_LONGEST_OWN_LABEL = 30


def fold(cell: str) -> str:
    """A label or a column name without its styling: "Not-Spam " is "notspam", and "1.0" is "1"."""
    cell = unicodedata.normalize("NFKC", cell.strip()[:_LONGEST])
    if _NUMBER.fullmatch(cell):
        return f"{float(cell.replace(',', '.')):.15g}"
    return _PUNCTUATION.sub("", cell.casefold()) or cell


class Labels:
    """The usual labels, or the user's own labels for spam with all others as ham."""

    def __init__(self, spam_label: str | None) -> None:
        self.chosen = {fold(label) for label in (spam_label or "").split(",")} - {""}
        self.known = WORDS | FLAGS | dict.fromkeys(self.chosen, True)

    def meaning(self, cell: str) -> bool | None:
        """Whether the cell says spam; None if it is blank or unknown."""
        label = fold(cell)
        # A sentence in the label column is a broken row, not one more label for ham.
        if self.chosen and 0 < len(label) <= _LONGEST_OWN_LABEL:
            return label in self.chosen or WORDS.get(label, False)
        return self.known.get(label)
