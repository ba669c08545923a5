"""Times every feature through every interface, beside the fastest peer, or else the floor."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from benchmarks.bench import start
from benchmarks.groups import commands, library, routes, start_up
from benchmarks.stage import Stage
from benchmarks.table import Row, print_table

GROUPS: dict[str, Callable[[Stage], Iterator[Row]]] = {
    "library": library.rows,
    "commands": commands.rows,
    "http": routes.rows,
    "start-up": start_up.rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS), help="the groups to run")
    with start(parser) as bench, ExitStack() as servers:
        stage = Stage(bench, servers)
        rows = []
        for name in bench.options.only:
            rows += print_table(f"Speed: {name}", GROUPS[name](stage))
    if missed := [row for row in rows if row.met is False]:
        print_table("Short of the target, worst first", sorted(missed, key=lambda row: row.margin))


if __name__ == "__main__":
    main()
