"""Reads a table's date column."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

_YEAR_LAST = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)\b(.*)")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\.\d+|(?:\d{3}){0,3})")
_SPREADSHEET_DAYS = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_WHOLE_DATE = re.compile(r"\d{4}[./-]\d\d?[./-]\d|\d.*\b\d{4}\b|\d[ -][A-Za-z]{3}[ -]\d\d")
_US_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_MONTHS = 12


class Dates:
    """Parses dates, with the order of day and month taken from a sample of the column."""

    def __init__(self, sample: Iterable[str]) -> None:
        dates = [date for cell in sample if (date := _YEAR_LAST.match(cell.strip()))]
        day_first = any(int(date[1]) > _MONTHS or date[2] == "." for date in dates)
        month_first = any(int(date[3]) > _MONTHS for date in dates)
        self._day_first = day_first if day_first != month_first else None

    def parse(self, cell: str) -> datetime | None:
        """The date, or None for a blank cell. Raises ValueError with the cause."""
        cell = cell.strip()
        if not cell:
            return None
        if unix_time := _UNIX_TIME.fullmatch(cell):
            return datetime.fromtimestamp(int(unix_time[1]), UTC)
        if _SPREADSHEET_DAYS.fullmatch(cell):
            return _SPREADSHEET_EPOCH + timedelta(days=float(cell.replace(",", ".")))
        try:
            date = datetime.fromisoformat(cell)
        except ValueError:
            date = self._parse_written(cell)
        return date if date.tzinfo else date.replace(tzinfo=UTC)

    def _parse_written(self, cell: str) -> datetime:
        if date := _YEAR_LAST.match(cell):
            if self._day_first is None:
                raise ValueError("could have the day or the month first")
            # dateutil would swap the two without a word.
            if int(date[3 if self._day_first else 1]) > _MONTHS:
                raise ValueError("has day and month in another order than the rows above")
        # dateutil would also complete a partial date from today's.
        if date or _WHOLE_DATE.search(cell):
            from dateutil import parser  # slow to import

            with suppress(ValueError, OverflowError):
                day_first = bool(date and self._day_first)
                return parser.parse(cell, dayfirst=day_first, tzinfos=_zone_offset).astimezone(UTC)
        raise ValueError("is not a date")


def _zone_offset(name: str | None, offset: int | None) -> int:
    return _US_ZONES.get(name or "", 0) * 3600 if offset is None else offset
