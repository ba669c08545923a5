from datetime import UTC, datetime

import pytest

NOON = datetime(2024, 3, 15, 12, tzinfo=UTC)


def table(*dates):
    return "label;text;date\n" + "".join(f"ham;Hello;{date}\n" for date in dates)


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-15 12:00",
        "2024-03-15T13:00:00+01:00",
        "2024/03/15 12:00:00",
        "Fri, 15 Mar 2024 07:00:00 -0500",
        "Fri, 15 Mar 2024 07:00:00 EST",
        "March 15, 2024 12:00 PM",
        "15.03.2024 12:00",
        "3/15/24 12:00",
        "1710504000",
        "1710504000000",
        "45366.5",
    ],
)
def test_dates_as_people_write_them(read, written):
    assert [example.date for example in read(table(written, ""))] == [NOON, None]


@pytest.mark.parametrize("other", ["15/03/2024", "03/15/2024"])
def test_another_row_settles_the_order_of_day_and_month(read, other):
    assert read(table("01/02/2024", other))[0].date.month == (2 if other.startswith("15") else 1)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("01/02/2024", "could have the day or the month first"),
        ("soon", "is not a date"),
        ("12:30", "is not a date"),
        ("2024-02-31", "is not a date"),
        ("15 Mar 2024 12:00 +9999", "is not a date"),
    ],
)
def test_a_bad_date_fails_only_in_a_column_that_the_user_named(read, refusal, written, cause):
    assert read(table(written))[0].date is None
    assert f"row 2: {written!r} {cause}" in refusal(table(written), date="date")
