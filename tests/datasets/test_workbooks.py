from datetime import UTC, datetime
from io import BytesIO
from zipfile import ZipFile

from openpyxl import Workbook

ROWS = [("label", "text"), ("ham", "Hello"), ("spam", "Win")]


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    out = BytesIO()
    book.save(out)
    return out.getvalue()


def test_cells_of_every_type(read):
    rows = [
        ("Export",),
        (),
        (None, "spam", "text", "date"),
        (None, True, 645, datetime(2024, 3, 15, 12)),
        (None, 0.0, "N/A", None, " spilled"),
    ]
    first, second = read(workbook(data=rows), text=3)
    assert (first.content, first.is_spam, first.date) == ("645", True, datetime(2024, 3, 15, 12, tzinfo=UTC))
    assert (second.content, second.is_spam, second.date) == ("N/A, spilled", False, None)
    assert second.source.endswith("data:5")


def test_every_visible_sheet_of_messages_is_read(read):
    content = workbook(
        notes=[("Read me",)], a=ROWS, totals=[("spam", 2), ("ham", 2)], hidden=ROWS, b=ROWS, c=[]
    )
    assert [e.source.rpartition("data")[2] for e in read(content)] == ["[a]:2", "[a]:3", "[b]:2", "[b]:3"]


def test_a_workbook_without_messages(refusal):
    assert "--label-column" in refusal(workbook(notes=[("Read", "me"), ("first", "please")]))


def test_damaged_workbooks(refusal):
    content = workbook(data=ROWS)
    part = ZipFile(BytesIO(content)).getinfo("xl/worksheets/sheet1.xml")
    flipped = bytearray(content)
    flipped[part.header_offset + 100] ^= 1
    for damaged in (content[:-100], content[:100], bytes(flipped), b"\xd0\xcf\x11\xe0" + bytes(600)):
        assert "damaged" in refusal(damaged)
