"""Reports to JSON Lines and back. `spamodds train` reads the same lines."""

import codecs
from collections.abc import Generator, Iterable, Iterator
from typing import Literal, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from spamodds.errors import InputError
from spamodds.features import Kind
from spamodds.feedback.layers.calibration import Calibration
from spamodds.feedback.layers.layer import MAX_AMOUNT
from spamodds.feedback.lesson import Lesson
from spamodds.feedback.raw_mail import rebuild
from spamodds.feedback.reports import Report, decode
from spamodds.feedback.store import Store
from spamodds.message import Message


class _Details(BaseModel):
    """All that an import needs to give the same probabilities. It is nested, so that `train` passes it by."""

    model_config = ConfigDict(allow_inf_nan=False)

    user: str | None
    created: int = Field(ge=0, lt=1 << 62)
    amount: int = Field(ge=1, le=MAX_AMOUNT)
    calibration: Calibration | None
    read: Message | None


class _Line(BaseModel):
    label: Literal["spam", "ham"]
    text: str = ""
    report: _Details

    @model_validator(mode="after")
    def _check_calibration(self) -> Self:
        if self.report.calibration and not self.report.calibration.suits(
            "email" if self.report.read else "text"
        ):
            raise ValueError("the calibration does not suit the message")
        return self


def export(store: Store, kind: Kind | None = None, owner: str | None = None) -> Generator[bytes, None, None]:
    """One line for each report, oldest first, as the store stood at one moment."""
    with store.transaction() as log:
        for report in log.reports_after(0, owner):
            if kind in (None, report.kind):
                yield orjson.dumps(_line(report), default=tuple, option=orjson.OPT_APPEND_NEWLINE)


def read_export(lines: Iterable[bytes], name: str) -> Iterator[Lesson]:
    for number, text in enumerate(lines, 1):
        try:
            if text.strip():
                yield _lesson(_Line.model_validate_json(text.removeprefix(codecs.BOM_UTF8)))
        except ValidationError as error:
            raise InputError(f"{name}, row {number}: {_cause(error)}") from None
        except InputError as error:
            raise InputError(f"{name}, row {number}: {error}") from None


def _cause(error: ValidationError) -> str:
    """The first fault, without the value, which may be a message's text."""
    faults = {".".join(map(str, fault["loc"])): fault["msg"] for fault in error.errors()}
    if "report" in faults:
        return "is not a line of `spamodds export`; give other data to `learn`"
    field, fault = next(iter(faults.items()))
    return f"{field or 'the line'} is not as `spamodds export` wrote it ({fault})"


def _line(report: Report) -> dict[str, object]:
    message = decode(report.content)
    details = {
        "id": report.id,
        "user": report.owner or None,
        "created": report.created,
        "amount": report.amount,
        "calibration": report.calibration and Calibration.parse(report.calibration),
        "read": message if isinstance(message, Message) else None,
    }
    content = {"text": message} if isinstance(message, str) else {"email": rebuild(message)}
    return {"label": "spam" if report.spam else "ham", **content, "report": details}


def _lesson(line: _Line) -> Lesson:
    details = line.report
    report, features = Lesson.of(details.read or line.text, line.label, details.user)
    calibration = details.calibration.text() if details.calibration else None
    return Lesson(
        report._replace(amount=details.amount, calibration=calibration, created=details.created), features
    )
