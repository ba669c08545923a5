"""Training: CPU a mail beside bogofilter and rspamd, two cores against one, and memory as the data grows.

Run as `python -m benchmarks.training --corpora FOLDER`.
Every figure is of the whole command, start-up included.
"""

import argparse
import mailbox
import os
import random
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks import bench as plumbing
from benchmarks.bench import Bench
from benchmarks.corpora import Mail, as_folders, label
from benchmarks.peers import rspamd
from benchmarks.peers.bogofilter import Bogofilter
from benchmarks.processes import Command, cpu_seconds, run, run_for_peak_mib
from benchmarks.product import SPAMODDS
from benchmarks.table import Row, print_table

MAIL = ("spamassassin", "enron-spam", "ccert-chinese", "blinux-list", "r-package-devel", "nazario-phishing")
WHOLE_MAIL = ("spamassassin", "nazario-phishing")
_RSPAMD_MAILS = 1000
_COPIES = 22


def _train(data: Path, *options: str | int | Path) -> Command:
    return [SPAMODDS, "train", data, "--out", data.with_suffix(".model"), *options]


def _mails(bench: Bench) -> list[Mail]:
    return [mail for name in MAIL[: 1 if bench.quick else None] for mail in bench.corpora.mails(name)]


def cpu(bench: Bench) -> Iterator[Row]:
    """One process on each side. Start-up and the fit cost the same for any larger number of mails.

    rspamd learns a random part, since its cost a mail is steady.
    """
    distinct = _mails(bench)
    with rspamd.serving() as peer:
        before = cpu_seconds(*peer.pids)
        peer.learn(random.Random(0).sample(distinct, _RSPAMD_MAILS))
        rspamds = (cpu_seconds(*peer.pids) - before) / _RSPAMD_MAILS * 1e6
    folder = as_folders(distinct, bench.folder())
    for copies in (1,) if bench.quick else (1, 4):
        mails = distinct * copies
        command = _train(folder, *[folder] * (copies - 1), "--jobs", 1, "--keep-duplicates")
        ours = run(command).cpu_seconds / len(mails) * 1e6
        bogofilters = Bogofilter(bench.folder()).learn(mails) / len(mails) * 1e6
        work = f"CPU a mail, training on {len(distinct):,}" + f" read {copies} times" * (copies > 1)
        yield Row(work, "µs", ours, "bogofilter", bogofilters, 1, lower_is_better=True)
        yield Row(work, "µs", ours, "rspamd", rspamds, 10, lower_is_better=True)


def _as_mbox(mails: list[Mail], path: Path) -> Path:
    with closing(mailbox.mbox(path)) as box:
        for mail in mails:
            box.add(mail.raw)
    return path


def cores(bench: Bench) -> Iterator[Row]:
    """Mail as it was received, read many times over. Start-up and saving take one core in either case."""
    mails, folder = [mail for name in WHOLE_MAIL for mail in bench.corpora.mails(name)], bench.folder()
    boxes: list[str | Path] = []
    for is_spam in (True, False):
        own = [mail for mail in mails if mail.is_spam == is_spam]
        boxes += [f"--{label(is_spam)}", _as_mbox(own, folder / label(is_spam))]
    copies = 2 if bench.quick else _COPIES
    command = [SPAMODDS, "train", *boxes * copies, "--keep-duplicates", "--out", folder / "model"]
    first, second = sorted(os.sched_getaffinity(0))[:2]
    two, one = (run(["taskset", "-c", cpus, *command]).seconds for cpus in (f"{first},{second}", first))
    work = f"Training on {len(mails) * copies:,} mails, two cores"
    yield Row(work, "s", two, "one core", one, 1.7, lower_is_better=True)


def _many_texts(bench: Bench, count: int) -> Path:
    """The SMS collection over and over, each row made distinct by a number."""
    texts = [
        f"{label(is_spam)}\t{' '.join(text.split())}" for text, is_spam in bench.corpora.texts("sms-uci")
    ]
    table = bench.folder() / "texts.tsv"
    with table.open("w", encoding="utf-8") as lines:
        lines.writelines(map("{} {:x}\n".format, cycle(texts), range(count)))
    return table


def memory(bench: Bench) -> Iterator[Row]:
    """The peaks of the command and of its workers are added up."""
    few = 50_000 if bench.quick else 1_000_000
    peaks, micros = [], []
    row = partial(Row, lower_is_better=True)
    for count in (few, 10 * few):
        table = _many_texts(bench, count)
        started = time.perf_counter()
        peaks.append(run_for_peak_mib(_train(table)))
        micros.append((time.perf_counter() - started) / count * 1e6)
        table.unlink()
        yield row(f"Peak memory, {count:,} texts", "MiB", peaks[-1], limit=1024)
        yield row(f"Time a text, {count:,} texts", "µs", micros[-1])
    yield row("The larger peak over the smaller", "", max(peaks) / min(peaks), limit=1.2)
    yield row("Time a text, ten times as many over the fewer", "", micros[1] / micros[0], limit=1.2)


def main() -> None:
    parts = {part.__name__: part for part in (cpu, cores, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run this part alone")
    with plumbing.start(parser) as bench:
        # No figure should include compiling the kernels.
        run(_train(as_folders(bench.corpora.mails(MAIL[0])[::20], bench.folder())))
        run(_train(_many_texts(bench, 1000)))
        print_table("Training", (row for name in bench.options.only or parts for row in parts[name](bench)))


if __name__ == "__main__":
    main()
