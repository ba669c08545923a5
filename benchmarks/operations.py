"""Holds the server to its targets under load, faults and fuzzing. Everything stays on loopback."""

import argparse
import sys

from benchmarks.bench import start
from benchmarks.table import print_table
from benchmarks.trials import failover, flood, fuzzing, latency, memory, soak

TRIALS = {
    "soak": soak.rows,
    "latency": latency.rows,
    "memory": memory.rows,
    "flood": flood.rows,
    "past-limit": flood.past_limit,
    "failover": failover.rows,
    "schemathesis": fuzzing.schemathesis,
    "atheris": fuzzing.atheris,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=list(TRIALS), help="the trials to run")
    with start(parser) as bench:
        names = bench.options.only
        rows = print_table("Operations", (row for name in names for row in TRIALS[name](bench)))
    sys.exit(any(row.met is False for row in rows))


if __name__ == "__main__":
    main()
