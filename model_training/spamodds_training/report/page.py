"""Fills the report's template. It escapes every value, so message text stays text."""

import os
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from spamodds.atomic import write_atomically
from spamodds_training.measuring.results import Evaluation
from spamodds_training.report import charts, findings, tables


def render(evaluations: Sequence[Evaluation]) -> bytes:
    """The first in full, and any others beside it."""
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = environment.get_template("page.html").render(
        evaluations=evaluations,
        evaluation=evaluations[0],
        figures=evaluations[0].figures,
        tables=tables,
        charts=charts,
        findings=findings,
    )
    return page.encode(errors="replace")


def write_report(evaluations: Evaluation | Sequence[Evaluation], path: str | os.PathLike[str]) -> None:
    write_atomically(
        Path(path), render([evaluations] if isinstance(evaluations, Evaluation) else evaluations)
    )
