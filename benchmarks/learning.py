"""Learning from corrections: how well, how fast and how safely.

Run it as `python -m benchmarks.learning --corpora DIR [PART]...`.
"""

import argparse
from itertools import chain

from benchmarks import bench
from benchmarks.feedback import crashes, intake, large_store, replay
from benchmarks.table import print_table

PARTS = {"replay": replay, "intake": intake, "large-store": large_store, "crashes": crashes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    with bench.start(parser) as started:
        if unknown := set(started.options.parts) - PARTS.keys():
            parser.error(f"no such part: {', '.join(unknown)}")
        rows = (PARTS[name].rows(started) for name in started.options.parts or PARTS)
        print_table("Learning from corrections", chain.from_iterable(rows))


if __name__ == "__main__":
    main()
