"""Reads spreadsheet workbooks."""

from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from spamodds.errors import DataError
from spamodds_training.datasets.example import Columns, Example
from spamodds_training.datasets.layout import NoTableError
from spamodds_training.datasets.table import Row, read_rows


def read_workbook(path: Path, name: str, columns: Columns) -> Iterator[Example]:
    """The examples on every visible sheet. Sheets of notes or totals are passed over."""
    refusals = []
    sheets = 0
    for sheet_name, rows in _sheets(path, name):
        sheets += 1
        try:
            yield from read_rows(rows, sheet_name, columns, ",")
        except NoTableError as refusal:
            refusals.append(refusal)
    if len(refusals) == sheets:
        raise (
            refusals[0]
            if refusals
            else DataError(f"{name}: has no visible sheet; unhide the one with the data")
        )


def _sheets(path: Path, name: str) -> Iterator[tuple[str, Iterator[Row]]]:
    try:
        # Given a path, calamine would go by the file's ending instead of its content.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            titles = [
                sheet.name
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            ]
            for title in titles:
                grid = workbook.get_sheet_by_name(title, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                rows = enumerate(([_text(cell) for cell in row] for row in grid), 1)
                yield (f"{name}[{title}]" if len(titles) > 1 else name), rows
    except CalamineError as error:
        raise DataError(
            f"{name}: the workbook is damaged or unreadable ({str(error)[:100]!r}); "
            "save it again without a password, or export it as CSV"
        ) from error


def _text(cell: object) -> str:
    # Workbooks store every number as a float: the message 645 must not become "645.0".
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
