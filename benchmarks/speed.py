"""Times every feature through every interface, beside the fastest peer, or else the floor."""

import argparse
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain

from benchmarks.bench import start
from benchmarks.feedback import intake, large_store
from benchmarks.groups import commands, library, mail_servers, routes, start_up
from benchmarks.stage import Stage
from benchmarks.table import Row, print_table

GROUPS: dict[str, Callable[[Stage], Iterator[Row]]] = {
    "library": library.rows,
    "commands": commands.rows,
    "http": routes.rows,
    "start-up": start_up.rows,
    "feedback": lambda stage: chain(intake.rows(stage.bench), large_store.rows(stage.bench)),
    "mail-servers": mail_servers.rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS), help="the groups to run")
    with start(parser) as bench, ExitStack() as servers:
        if "mail-servers" in bench.options.only and os.geteuid():
            parser.error("Postfix starts only as root; run this with sudo, or leave out mail-servers")
        stage = Stage(bench, servers)
        rows = []
        for name in bench.options.only:
            rows += print_table(f"Speed: {name}", GROUPS[name](stage))
    if missed := [row for row in rows if row.met is False]:
        print_table("Short of the target, worst first", sorted(missed, key=lambda row: row.margin))


if __name__ == "__main__":
    main()
