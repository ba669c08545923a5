"""Each command, beside the recipe's scripts for texts and bogofilter for mail."""

import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.corpora import Mail, as_folders, as_table
from benchmarks.inputs import MAIL, SMS
from benchmarks.peers import recipe
from benchmarks.processes import Command, Run, run
from benchmarks.product import SPAMODDS
from benchmarks.stage import LEAD, Measure, Stage
from benchmarks.table import Row

PYTHON = (sys.executable, "-m")


def _milliseconds(command: Command) -> Measure:
    return lambda: 1000 * run(command).seconds


def _verdicts(command: Command, count: int, stdin: bytes = b"") -> Run:
    done = run(command, stdin)
    if (printed := done.output.count(b"\n")) != count:
        raise RuntimeError(f"{command} printed {printed} verdicts for {count} messages")
    return done


def rows(stage: Stage) -> Iterator[Row]:
    usage, bare = _milliseconds([SPAMODDS, "--help"]), _milliseconds([sys.executable, "-c", ""])
    yield from stage.compare("`--help`", "ms", usage, "floor: Python starts", bare, None)
    yield from _texts(stage)
    yield from _one_mail(stage)
    yield from _bulk(stage, MAIL, stage.mails[MAIL], 30_000, both=True)
    yield from _bulk(stage, "present-day HTML mail", stage.mails["present-day HTML mail"], 3000)
    yield from _bulk(stage, "25 MB", [stage.large_mail], 20)
    yield from _tables(stage)


def _texts(stage: Stage) -> Iterator[Row]:
    shipped, trained = [SPAMODDS, "classify"], [SPAMODDS, "classify", "--model", stage.text_model]
    script = [*PYTHON, recipe.SCORING, stage.recipe_model]
    text = stage.texts[SMS][0]
    yield from stage.compare(
        "`classify`, one text",
        "ms",
        _milliseconds([*trained, "--text", text]),
        "recipe",
        _milliseconds([*script, text]),
        shipped=_milliseconds([*shipped, "--text", text]),
    )
    count = 10_000 if stage.bench.quick else 200_000
    lines = "".join(" ".join(text.split()) + "\n" for text in islice(cycle(stage.texts[SMS]), count)).encode()

    def rate(command: Command) -> Measure:
        return lambda: count / _verdicts(command, count, lines).seconds

    work = f"`classify --lines`, {count:,} {SMS}"
    yield from stage.compare(work, "texts/s", rate([*trained, "--lines"]), "recipe", rate(script), repeats=2)


def _one_mail(stage: Stage) -> Iterator[Row]:
    # No Python process starts as fast as bogofilter, so these have no target: such users want `spamc`.
    for name, path in (("one mail", stage.mails[MAIL][0]), ("one 25 MB mail", stage.large_mail)):
        ours = _milliseconds([SPAMODDS, "classify", "--model", stage.mail_model, path])

        def theirs(path: Path = path) -> float:
            return 1000 * stage.bogofilter.scan_one(path)[1].seconds

        yield from stage.compare(f"`classify`, {name}", "ms", ours, "bogofilter", theirs, None)


def _bulk(stage: Stage, name: str, sample: list[Path], count: int, both: bool = False) -> Iterator[Row]:
    count //= 10 if stage.bench.quick else 1
    repeated = (Mail(path, is_spam=False) for path in islice(cycle(sample), count))
    folder = as_folders(repeated, stage.bench.folder()) / "ham"
    paths = sorted(folder.iterdir())
    trained = [SPAMODDS, "classify", "--model", stage.mail_model]

    def rate(command: Command) -> Measure:
        return lambda: count / _verdicts([*command, folder], count).cpu_seconds

    first, *others = stage.compare(
        f"`classify`, a folder of {count:,}, {name}",
        "mails/CPU s",
        rate(trained),
        "bogofilter -b",
        lambda: count / stage.bogofilter.scan(paths)[1].cpu_seconds,
        LEAD,
        shipped=rate([SPAMODDS, "classify"]) if both else None,
        repeats=2,
    )
    start_up = min(run([*trained, stage.mails[MAIL][0]]).cpu_seconds for _ in range(2))
    yield from (first, Row("of which start-up", "%", 100 * start_up * first.ours / count), *others)


def _tables(stage: Stage) -> Iterator[Row]:
    folder = stage.bench.folder()
    texts = stage.bench.corpora.texts("sms-uci")
    table, script = as_table(texts, folder), [*PYTHON, recipe.TRAINING]
    yield from stage.compare(
        f"`train`, {len(texts):,} {SMS} (the peer does not calibrate or evaluate)",
        "ms",
        _milliseconds([SPAMODDS, "train", table, "--out", folder / "ours"]),
        "recipe",
        _milliseconds([*script, table, folder / "theirs"]),
    )
    yield from stage.compare(
        f"`evaluate`, five folds of {len(texts):,} {SMS}",
        "ms",
        _milliseconds([SPAMODDS, "evaluate", table, "--split", "stratified-kfold"]),
        "recipe",
        _milliseconds([*script, table]),
    )
